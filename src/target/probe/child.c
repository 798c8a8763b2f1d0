#include "target/probe/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "target/helper_path.h"
#include "target/probe/watch.h"

#define PRELOAD "LD_PRELOAD="
#define NOTE_EVERY_NS (10 * NS_PER_S)

/* Our own environment, with `library`, if any, as the only preload. */
static bool make_environment(struct child *child, const char *library, struct rtfit_error *error)
{
    for (char **setting = environ; *setting; setting++) {
        bool replaced = library && text_starts_with(*setting, PRELOAD);

        if (!replaced && !ARRAY_PUSH(&child->environment, *setting, error))
            return false;
    }
    if (library) {
        if (strpbrk(library, " :"))
            return FAIL(error, "a library with a space or a colon in its path cannot be preloaded");
        if (asprintf(&child->preload, PRELOAD "%s", library) < 0) {
            child->preload = NULL;
            return FAIL_NO_MEMORY(error);
        }
        if (!ARRAY_PUSH(&child->environment, child->preload, error))
            return false;
    }
    return ARRAY_PUSH(&child->environment, NULL, error);
}

bool child_open(struct child *child, const char *subject_text, uint64_t timeout_ns,
                struct rtfit_error *error)
{
    const char *argument;

    *child = (struct child){
        .subject_text = subject_text, .timeout_ns = timeout_ns, .last_note_ns = clock_now_ns()};
    /* Where whoever started us ignores this signal, a worker's exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    return subject_find(subject_text, &child->subject, &argument, error) &&
           helper_path(WORKER_NAME, child->worker_path, error) &&
           make_environment(child, child->subject == &malloc_subject ? argument : NULL, error);
}

void child_close(struct child *child)
{
    free(child->environment.items);
    free(child->preload);
}

static bool spawn_worker(struct child *child, int channel_fd, int output_fd, pid_t *pid,
                         struct rtfit_error *error)
{
    char *arguments[] = {child->worker_path, (char *)child->subject_text, NULL};
    posix_spawn_file_actions_t actions;

    if (posix_spawn_file_actions_init(&actions) != 0)
        return FAIL_NO_MEMORY(error);
    if (posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, channel_fd, CHANNEL_FD) != 0)
        errno = ENOMEM;
    else
        errno = posix_spawn(pid, arguments[0], &actions, NULL, arguments, child->environment.items);
    bool started = errno == 0 || FAIL_ERRNO(error, "cannot start %s", child->worker_path);

    posix_spawn_file_actions_destroy(&actions);
    return started;
}

static bool run_worker(struct child *child, const struct channel *channel, int channel_fd,
                       struct rtfit_error *error)
{
    struct watched_worker worker = {
        .channel = channel, .cap_bytes = channel->trial.cap_bytes, .timeout_ns = child->timeout_ns};
    int output[2];

    if (pipe2(output, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot make a pipe");
    bool started = spawn_worker(child, channel_fd, output[1], &worker.pid, error);

    close(output[1]);
    worker.output = output[0];
    bool ended = started && watch_worker(&worker, error);

    close(output[0]);
    return ended;
}

/* Takes only results, and checks them: a stray write by the subject may have hit the channel. */
static bool read_results(struct child *child, struct channel *channel, struct trial *trial,
                         struct trial_call *calls, struct rtfit_error *error)
{
    if (channel->trial.calls_made > trial->call_count)
        return FAIL(error, "the allocator overwrote memory that is not its own");
    trial->initial_bytes = channel->trial.initial_bytes;
    trial->calls_made = channel->trial.calls_made;
    trial->ending = channel->trial.ending;
    for (uint64_t i = 0; i < trial->calls_made; i++) {
        calls[i].address = channel->calls[i].address;
        calls[i].reserved_bytes = channel->calls[i].reserved_bytes;
    }
    child->facts = channel->facts;
    child->facts.name[sizeof(child->facts.name) - 1] = '\0';
    child->facts.gauge[sizeof(child->facts.gauge) - 1] = '\0';
    child->facts.unseen[sizeof(child->facts.unseen) - 1] = '\0';
    if (trial->ending == TRIAL_FINISHED)
        return true;
    return FAIL(error, "%.*s", (int)sizeof(error->message), channel->error.message);
}

/* A descriptor above those that the worker is given, so that setting them up cannot replace it. */
static int make_shared_file(size_t size)
{
    int low_fd = memfd_create("rtfit-probe", MFD_CLOEXEC);

    if (low_fd < 0)
        return -1;
    int fd =
        ftruncate(low_fd, (off_t)size) == 0 ? fcntl(low_fd, F_DUPFD_CLOEXEC, CHANNEL_FD + 1) : -1;

    close(low_fd);
    return fd;
}

/* A driver can take a second to start, and so a probe of it minutes. */
static void note_progress(struct child *child)
{
    child->trial_count++;
    if (clock_now_ns() - child->last_note_ns < NOTE_EVERY_NS)
        return;
    child->last_note_ns = clock_now_ns();
    log_note("at trial %s; most allocators take from 100 to 500",
             format_count(child->trial_count).text);
}

static bool run_trial(void *context, struct trial *trial, struct trial_call *calls,
                      struct rtfit_error *error)
{
    size_t size = sizeof(struct channel) + trial->call_count * sizeof(*calls);
    int fd = make_shared_file(size);

    if (fd < 0)
        return FAIL_ERRNO(error, "cannot make memory to share with the worker");
    struct channel *channel = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    bool ok = channel != MAP_FAILED || FAIL_ERRNO(error, "cannot map the worker's memory");

    if (ok) {
        channel->trial = *trial;
        for (uint64_t i = 0; i < trial->call_count; i++)
            channel->calls[i] = calls[i];
        ok = run_worker(context, channel, fd, error) &&
             read_results(context, channel, trial, calls, error);
        munmap(channel, size);
    }
    close(fd);
    note_progress(context);
    return ok;
}

struct closed_box child_box(struct child *child)
{
    return (struct closed_box){.run = run_trial, .context = child};
}
