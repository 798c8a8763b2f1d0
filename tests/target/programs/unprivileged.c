/*
 * Runs a command as an ordinary user of a stock Debian kernel: with no real-time priority, and with
 * every perf event denied, as perf_event_paranoid=3 has it. With --perf, that is left to the
 * kernel.
 */
#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

static int deny_perf_events(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof(steps) / sizeof(steps[0]), steps};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int argc, char **argv)
{
    const struct rlimit none = {0, 0};
    int keeps_perf = argc > 1 && strcmp(argv[1], "--perf") == 0;
    char **command = argv + 1 + keeps_perf;

    if (*command && setrlimit(RLIMIT_RTPRIO, &none) == 0 &&
        (geteuid() != 0 ||
         (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0)) &&
        (keeps_perf || deny_perf_events() == 0))
        execvp(*command, command);
    perror("unprivileged");
    return 98;
}
