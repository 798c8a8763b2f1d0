#include "target/program.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/number.h"
#include "target/interrupt.h"
#include "target/process_tree.h"

#define END_STEP_MS 100
#define POLITE_STEPS 10
/* Past this, what is left cannot be killed by us: it is in the kernel, or it is another user's. */
#define END_STEPS 50

static bool read_news(struct program *program, struct rtfit_error *error)
{
    char news;

    if (TEMP_FAILURE_RETRY(read(program->news_fd, &news, 1)) != 1)
        return FAIL(error, "the process that rtfit keeps between itself and %s was killed",
                    program->name);
    program->first_exited = news != KEEPER_STARTED;
    program->finished = news == KEEPER_FINISHED;
    return true;
}

static bool start_keeper(const struct launch *launch, struct program *program,
                         struct rtfit_error *error)
{
    int news[2] = {-1, -1};
    int gate[2] = {-1, -1};
    bool ok = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, news) == 0 &&
              socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) == 0 &&
              (program->keeper = fork()) >= 0;

    if (ok && program->keeper == 0) {
        close(news[0]);
        close(gate[0]);
        keeper_main(launch, program->report, news[1], gate[1]);
    }
    if (!ok)
        error_set(error, errno, "cannot create a process for %s", program->name);
    program->news_fd = news[0];
    program->gate_fd = gate[0];
    close(news[1]);
    close(gate[1]);
    return ok;
}

/* The keeper gives repeated runs nothing in place of a pipe, and the user must hear of it. */
static void warn_of_unread_input(void)
{
    static bool warned;
    int waiting_bytes = 0;

    if (warned || isatty(STDIN_FILENO) || ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) != 0 ||
        waiting_bytes == 0)
        return;
    log_warning("the runs get no standard input, since a pipe could feed only the first; "
                "redirect it from a file, which each run then reads");
    warned = true;
}

/* Until it is there, it is still doing rtfit's work, which must not be counted. */
static bool wait_until_at_gate(const struct program *program, struct rtfit_error *error)
{
    char ready;

    return TEMP_FAILURE_RETRY(read(program->gate_fd, &ready, 1)) == 1 ||
           FAIL(error, "%s was killed before it could start", program->name);
}

bool program_prepare(const struct launch *launch, struct program *program,
                     struct rtfit_error *error)
{
    void *shared = mmap(NULL, sizeof(*program->report), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (shared == MAP_FAILED)
        return FAIL_NO_MEMORY(error);
    *program = (struct program){
        .name = launch->invocation.words[0],
        .report = shared,
        .input_offset = launch->invocation.repeated ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1,
    };
    if (launch->invocation.repeated && program->input_offset < 0)
        warn_of_unread_input();
    return start_keeper(launch, program, error) && read_news(program, error) &&
           program_check_started(program, error) && wait_until_at_gate(program, error) &&
           (!launch->prepared || launch->prepared(launch->watcher, program->report->pid, error));
}

bool program_release(struct program *program, struct rtfit_error *error)
{
    program->start_ns = clock_now_ns();
    return send(program->gate_fd, "", 1, MSG_NOSIGNAL) == 1 ||
           FAIL(error, "%s was killed before it could start", program->name);
}

bool program_wait(struct program *program, uint64_t deadline_ns, struct rtfit_error *error)
{
    struct pollfd waits[] = {{program->news_fd, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
    struct timespec timeout = ns_to_timespec(excess_u64(deadline_ns, clock_now_ns()));

    if (ppoll(waits, COUNT_OF(waits), deadline_ns == NO_DEADLINE ? NULL : &timeout, NULL) < 0)
        return errno == EINTR || FAIL_ERRNO(error, "cannot wait for %s", program->name);
    if (!waits[0].revents)
        return true;
    if (!read_news(program, error))
        return false;
    if (!program->finished && !interrupt_signal())
        log_note("%s has exited; waiting for the processes that it left running", program->name);
    return true;
}

bool program_run_to_end(struct program *program, struct rtfit_error *error)
{
    bool ok = program_release(program, error);

    while (ok && !program->finished && !interrupt_signal())
        ok = program_wait(program, NO_DEADLINE, error);
    return ok;
}

static void signal_tree(const struct program *program, int signal)
{
    struct process_list tree = {0};
    struct rtfit_error ignored;

    process_tree_list(program->keeper, &tree, &ignored);
    for (size_t i = 0; i < tree.count; i++)
        kill(tree.items[i], signal);
    free(tree.items);
}

bool program_run_forwarding(struct program *program, struct rtfit_error *error)
{
    bool from_terminal;

    if (!program_release(program, error))
        return false;
    while (!program->finished) {
        if (!program_wait(program, NO_DEADLINE, error))
            return false;
        for (int signal; (signal = interrupt_take(&from_terminal));) {
            if (!from_terminal)
                program_signal(program, signal);
        }
    }
    return true;
}

void program_signal(struct program *program, int signal)
{
    if (program->first_exited)
        signal_tree(program, signal);
    else
        kill(program->report->pid, signal);
}

bool program_check_started(const struct program *program, struct rtfit_error *error)
{
    int cause = program->report->start_error;

    if (cause == 0)
        return true;
    error_set(error, cause, "cannot start %s", program->name);
    if (cause == ENOEXEC)
        error_append(error, "; a script needs a #! line, and a program for another architecture "
                            "needs --event model");
    if (cause == ENOENT)
        error_append(error, "; the interpreter or dynamic linker that it names is missing");
    return false;
}

bool check_exit_status(const char *name, int wait_status, struct rtfit_error *error)
{
    if (WIFSIGNALED(wait_status))
        return FAIL(error, "%s was killed by signal %d (%s)", name, WTERMSIG(wait_status),
                    strsignal(WTERMSIG(wait_status)));
    return WEXITSTATUS(wait_status) == 0 ||
           FAIL(error, "%s exited with status %d", name, WEXITSTATUS(wait_status));
}

static void end_tree(struct program *program)
{
    struct pollfd news = {program->news_fd, POLLIN, 0};
    struct rtfit_error ignored;

    signal_tree(program, SIGTERM);
    signal_tree(program, SIGCONT);
    for (int step = 0; step < END_STEPS && !program->finished; step++) {
        if (step >= POLITE_STEPS)
            signal_tree(program, SIGKILL);
        if (poll(&news, 1, END_STEP_MS) > 0 && !read_news(program, &ignored))
            return;
    }
}

void program_close(struct program *program)
{
    if (!program->report)
        return;
    close(program->gate_fd);
    if (program->keeper > 0 && !program->finished)
        end_tree(program);
    close(program->news_fd);
    if (program->keeper > 0)
        TEMP_FAILURE_RETRY(waitpid(program->keeper, NULL, 0));
    if (program->input_offset >= 0)
        lseek(STDIN_FILENO, program->input_offset, SEEK_SET);
    munmap(program->report, sizeof(*program->report));
    *program = (struct program){0};
}
