#include "target/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "target/interrupt.h"
#include "target/process_tree.h"

#define STATUS_NEVER_STARTED 125
#define RESUME_PASSES 3

static void redirect_to_null(int fd, int mode)
{
    int null = open("/dev/null", mode);

    if (null >= 0 && null != fd) {
        dup2(null, fd);
        close(null);
    }
}

static void set_streams(const struct invocation *invocation)
{
    if (invocation->output == OUTPUT_DISCARDED)
        redirect_to_null(STDOUT_FILENO, O_WRONLY);
    if (invocation->output == OUTPUT_TO_STDERR)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    /* A pipe would feed the first run only. */
    if (invocation->repeated && lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 && !isatty(STDIN_FILENO))
        redirect_to_null(STDIN_FILENO, O_RDONLY);
}

static _Noreturn void become_program(const struct launch *launch, struct keeper_report *report,
                                     int gate_fd, const sigset_t *mask)
{
    char *const no_variables[] = {NULL};
    char go;

    /* The kernel's own promise, for when the keeper is killed together with rtfit. */
    prctl(PR_SET_PDEATHSIG, SIGCONT);
    set_streams(&launch->invocation);
    interrupts_restore();
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (send(gate_fd, "", 1, MSG_NOSIGNAL) != 1 || TEMP_FAILURE_RETRY(read(gate_fd, &go, 1)) != 1)
        _exit(STATUS_NEVER_STARTED);
    if (launch->function) {
        launch->function(launch->context);
        _exit(0);
    }
    execve(launch->path, launch->words.items,
           launch->environment.items ? launch->environment.items : no_variables);
    report->start_error = errno;
    _exit(STATUS_NEVER_STARTED);
}

static void tell(int news_fd, enum keeper_news news)
{
    char byte = (char)news;

    send(news_fd, &byte, 1, MSG_NOSIGNAL);
}

static void read_schedstat(struct keeper_report *report)
{
    char line[128];
    char *rest;

    if (!file_read_line(line, sizeof(line), "/proc/%d/schedstat", report->pid))
        return;
    report->thread_cpu_ns = strtoull(line, &rest, 10);
    report->thread_waiting_ns = strtoull(rest, NULL, 10);
}

/* Reaps the children that have ended. False once there is no child left. */
static bool reap(struct keeper_report *report, bool *program_ended)
{
    for (;;) {
        siginfo_t ended = {0};

        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return false;
        if (ended.si_pid == 0)
            return true;
        bool is_program = ended.si_pid == report->pid && !*program_ended;

        report->end_ns = clock_now_ns();
        if (is_program)
            read_schedstat(report);
        waitpid(ended.si_pid, is_program ? &report->wait_status : NULL, __WALL);
        *program_ended |= is_program;
    }
}

/* Several passes, since a listing can miss a process whose parent exits meanwhile. */
static void resume_tree(const struct keeper_report *report)
{
    struct process_list tree = {0};
    struct rtfit_error ignored;

    for (int pass = 0; pass < RESUME_PASSES; pass++) {
        process_tree_list(getpid(), &tree, &ignored);
        for (size_t i = 0; i < tree.count; i++)
            kill(tree.items[i], report->ends_with_rtfit ? SIGKILL : SIGCONT);
    }
    if (report->regulated && tree.count > 0)
        log_warning("rtfit has ended before the program, which now runs with no budget");
    free(tree.items);
}

static uint64_t timeval_to_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

static void watch(struct keeper_report *report, int news_fd, int children_fd)
{
    struct pollfd waits[] = {{children_fd, POLLIN, 0}, {news_fd, POLLIN, 0}};
    bool program_ended = false;
    bool told_waiting = false;
    struct rusage usage;

    while (reap(report, &program_ended)) {
        struct signalfd_siginfo signal;

        if (program_ended && !told_waiting)
            tell(news_fd, KEEPER_WAITING);
        told_waiting = program_ended;
        poll(waits, COUNT_OF(waits), -1);
        /* rtfit never writes, so this is its end. */
        if (waits[1].revents) {
            resume_tree(report);
            return;
        }
        while (read(children_fd, &signal, sizeof(signal)) > 0)
            continue;
    }
    getrusage(RUSAGE_CHILDREN, &usage);
    report->cpu_ns = timeval_to_ns(usage.ru_utime) + timeval_to_ns(usage.ru_stime);
    tell(news_fd, KEEPER_FINISHED);
}

void keeper_main(const struct launch *launch, struct keeper_report *report, int news_fd,
                 int gate_fd)
{
    sigset_t signals;
    sigset_t inherited;

    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, &inherited);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* Not "rtfit", so that killing rtfit by name spares it. */
    prctl(PR_SET_NAME, "rt-keeper");

    int children_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t pid = children_fd < 0 ? -1 : fork();

    if (pid == 0) {
        close(news_fd);
        become_program(launch, report, gate_fd, &inherited);
    }
    const cpu_set_t *cpus = launch->invocation.cpus;

    if (pid < 0 || (cpus && sched_setaffinity(pid, sizeof(cpu_set_t), cpus) != 0))
        report->start_error = errno;
    report->pid = pid;
    report->thread_cpu_ns = NOT_RECORDED;
    close(gate_fd);
    setpgid(0, 0);
    tell(news_fd, KEEPER_STARTED);
    watch(report, news_fd, children_fd);
    _exit(0);
}
