#include "target/apply/tool.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "target/program.h"

#define TIME_LIMIT_NS (20 * NS_PER_S)

static int spawn(char *const *words, int output_fd, pid_t *pid)
{
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, output_fd, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int result = posix_spawn(pid, words[0], &streams, &attributes, words, environ);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    return result;
}

static bool await(const char *name, pid_t pid, struct rtfit_error *error)
{
    struct timespec pause = ns_to_timespec(NS_PER_MS);
    uint64_t deadline_ns = clock_now_ns() + TIME_LIMIT_NS;
    int status;

    while (clock_now_ns() < deadline_ns) {
        pid_t ended = waitpid(pid, &status, WNOHANG);

        if (ended == pid)
            return check_exit_status(name, status, error);
        if (ended < 0)
            return FAIL_ERRNO(error, "cannot wait for %s", name);
        nanosleep(&pause, NULL);
    }
    kill(-pid, SIGKILL);
    waitpid(pid, &status, 0);
    return FAIL(error, "%s did not end within %s", name, format_duration(TIME_LIMIT_NS).text);
}

bool tool_run(char *const *words, struct tool_run *run, struct rtfit_error *error)
{
    int fd = memfd_create("output", MFD_CLOEXEC);
    pid_t pid;

    *run = (struct tool_run){0};
    if (fd < 0)
        return FAIL_ERRNO(error, "cannot make a file in memory");
    /* If rtfit inherited SIG_IGN, the status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    errno = spawn(words, fd, &pid);
    run->started = errno == 0;
    bool ok =
        run->started ? await(words[0], pid, error) : FAIL_ERRNO(error, "cannot run %s", words[0]);

    if (pread(fd, run->output, sizeof(run->output) - 1, 0) > 0 && !ok)
        error_append(error, ", and said: %.300s", text_trim(run->output));
    close(fd);
    return ok;
}
