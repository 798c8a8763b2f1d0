#include "target/probe/watch.h"

#include <ctype.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/units.h"

#define CHECK_EVERY_MS 10
/* Resident memory that is not held against the cap: code, a driver's state and the channel. */
#define ALLOWANCE_BYTES (UINT64_C(512) << 20)

struct watch {
    const struct watched_worker *worker;
    bool output_ended;
    char last_line[200];
    size_t line_length;
    uint64_t steps_seen;
    uint64_t last_step_ns;
};

static void keep_last_line(struct watch *watch, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n') {
            watch->line_length = 0;
        } else if (watch->line_length + 1 < sizeof(watch->last_line)) {
            watch->last_line[watch->line_length++] = iscntrl((uint8_t)text[i]) ? ' ' : text[i];
            watch->last_line[watch->line_length] = '\0';
        }
    }
}

/* Returns when the worker prints or ends, or when it is time for a check. */
static void wait_a_little(struct watch *watch)
{
    struct pollfd output = {.fd = watch->worker->output, .events = POLLIN};
    char text[65536];

    if (watch->output_ended) {
        usleep(50);
    } else if (poll(&output, 1, CHECK_EVERY_MS) > 0) {
        ssize_t size = read(output.fd, text, sizeof(text));

        watch->output_ended = size == 0;
        keep_last_line(watch, text, size > 0 ? (size_t)size : 0);
    }
}

static bool check_progress(struct watch *watch, struct rtfit_error *error)
{
    const struct channel *channel = watch->worker->channel;
    uint64_t steps = channel->opened + channel->trial.calls_made;
    uint64_t now_ns = clock_now_ns();

    if (steps != watch->steps_seen) {
        watch->steps_seen = steps;
        watch->last_step_ns = now_ns;
    }
    if (now_ns - watch->last_step_ns <= watch->worker->timeout_ns)
        return true;
    return FAIL(error, "the allocator hung: no answer within the --timeout of %s",
                format_duration(watch->worker->timeout_ns).text);
}

/* The worker checks what the allocator admits to. This catches what it takes and does not say. */
static bool check_memory(const struct watched_worker *worker, struct rtfit_error *error)
{
    char line[160];

    if (!file_read_line(line, sizeof(line), "/proc/%d/statm", worker->pid))
        return true;
    uint64_t resident_pages = strtoull(line + strcspn(line, " "), NULL, 10);
    uint64_t resident_bytes = resident_pages * (uint64_t)getpagesize();

    if (excess_u64(resident_bytes, ALLOWANCE_BYTES) <= worker->cap_bytes)
        return true;
    return FAIL(error, "the allocator filled %s of memory, far over the --memory-cap",
                format_bytes(resident_bytes).text);
}

static bool check_ending(const struct channel *channel, int status, struct rtfit_error *error)
{
    if (WIFSIGNALED(status))
        return FAIL(error, "the allocator crashed (%s)", strsignal(WTERMSIG(status)));
    if (channel->trial.ending == TRIAL_UNFINISHED)
        return FAIL(error, "the allocator ended the process with status %d", WEXITSTATUS(status));
    return true;
}

static bool wait_for_end(struct watch *watch, struct rtfit_error *error)
{
    const struct watched_worker *worker = watch->worker;
    int status;

    for (;;) {
        wait_a_little(watch);
        pid_t ended = waitpid(worker->pid, &status, WNOHANG);

        if (ended < 0)
            return FAIL_ERRNO(error, "cannot wait for the worker");
        if (ended > 0)
            return check_ending(worker->channel, status, error);
        if (!check_progress(watch, error) || !check_memory(worker, error))
            break;
    }
    kill(worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    return false;
}

static void append_place(const struct channel *channel, struct rtfit_error *error)
{
    if (channel->opened)
        error_append(error, " at call %s", format_count(channel->trial.calls_made + 1).text);
    else
        error_append(error, " while starting");
}

bool watch_worker(const struct watched_worker *worker, struct rtfit_error *error)
{
    struct watch watch = {.worker = worker, .last_step_ns = clock_now_ns()};

    if (wait_for_end(&watch, error))
        return true;
    append_place(worker->channel, error);
    wait_a_little(&watch);
    if (watch.last_line[0] != '\0')
        error_append(error, "; it last printed \"%s\"", watch.last_line);
    return false;
}
