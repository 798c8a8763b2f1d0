#include "target/jobs/watcher.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "recording/run_flags.h"
#include "target/helper_path.h"
#include "target/jobs/function_symbols.h"
#include "target/jobs/function_tracer.h"
#include "target/jobs/pairing.h"
#include "target/priority.h"

/* With the log's size, this allows 800,000 jobs a second. */
#define READ_EVERY_MS 5

bool job_options_store(const struct job_options *options, struct recording *recording,
                       struct rtfit_error *error)
{
    return (!options->function ||
            recording_set_text(recording, PROPERTY_JOB_FUNCTION, options->function, error)) &&
           (options->warmup_jobs == 0 ||
            recording_set_number(recording, PROPERTY_WARMUP_JOBS, options->warmup_jobs, error));
}

struct job_options job_options_of(const struct recording *recording)
{
    uint64_t warmup_jobs = recording_number(recording, PROPERTY_WARMUP_JOBS);

    return (struct job_options){recording_text(recording, PROPERTY_JOB_FUNCTION),
                                warmup_jobs == NOT_RECORDED ? 0 : warmup_jobs};
}

static void *read_markers(void *argument)
{
    struct job_watcher *watcher = argument;
    struct pollfd stop = {watcher->stop_fd, POLLIN, 0};

    priority_raise_above_tasks();
    while (!watcher->has_failed && poll(&stop, 1, READ_EVERY_MS) <= 0)
        watcher->has_failed = !marker_log_read(&watcher->log, false, &watcher->failure);
    return NULL;
}

static void stop_reading(struct job_watcher *watcher)
{
    if (!watcher->is_reading)
        return;
    eventfd_write(watcher->stop_fd, 1);
    pthread_join(watcher->reader, NULL);
    close(watcher->stop_fd);
    watcher->is_reading = false;
}

static bool start_watching(void *context, pid_t pid, struct rtfit_error *error)
{
    struct job_watcher *watcher = context;

    watcher->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (watcher->stop_fd < 0)
        return FAIL_ERRNO(error, "cannot make an eventfd");
    int cause = pthread_create(&watcher->reader, NULL, read_markers, watcher);

    if (cause != 0) {
        close(watcher->stop_fd);
        error_set(error, cause, "cannot start the thread that reads job markers");
        return false;
    }
    watcher->is_reading = true;
    return !watcher->options.function || watcher->emulated ||
           function_tracer_start(watcher->log.shared, pid, &watcher->tracer, error);
}

/* An rtfit that runs this one has set it too. */
static void remove_variable(struct word_list *environment, const char *prefix)
{
    for (size_t i = environment->count; i-- > 0;) {
        if (!text_starts_with(environment->items[i], prefix))
            continue;
        free(environment->items[i]);
        environment->items[i] = environment->items[--environment->count];
        environment->items[environment->count] = NULL;
    }
}

/* QEMU takes a second plug-in from the environment, which the program's children inherit. */
static bool add_plugin(const struct job_watcher *watcher, struct word_list *environment,
                       struct rtfit_error *error)
{
    char plugin[PATH_MAX];

    remove_variable(environment, "QEMU_PLUGIN=");
    return helper_path("job-function.so", plugin, error) &&
           word_list_add(environment, error, "QEMU_PLUGIN=file=%s,segment=%d", plugin,
                         watcher->log.segment);
}

bool job_watcher_open(struct job_watcher *watcher, const struct job_options *options, bool emulated,
                      struct launch *launch, struct rtfit_error *error)
{
    const char *function = options->function;

    *watcher = (struct job_watcher){*options, emulated};
    text_copy(watcher->program_path, sizeof(watcher->program_path), launch->path);
    if (!marker_log_open(&watcher->log, error))
        return false;
    struct job_news *news = &watcher->log.shared->news;

    launch->prepared = start_watching;
    launch->watcher = watcher;
    remove_variable(&launch->environment, RTFIT_JOB_VARIABLE "=");
    if (!function)
        return word_list_add(&launch->environment, error, "%s", watcher->log.variable);
    if (!*function || strlen(function) >= sizeof(news->name))
        return FAIL(error, "--job-function: give a name of 1 to %zu characters",
                    sizeof(news->name) - 1);
    text_copy(news->name, sizeof(news->name), function);
    return !emulated || add_plugin(watcher, &launch->environment, error);
}

bool job_watcher_finish(struct job_watcher *watcher, uint64_t start_ns, uint64_t wall_ns,
                        struct rtfit_error *error)
{
    struct job_news *news = &watcher->log.shared->news;

    stop_reading(watcher);
    if (news->has_failed)
        return FAIL(error, "%.*s", (int)sizeof(news->error.message), news->error.message);
    if (watcher->has_failed)
        return FAIL(error, "%s", watcher->failure.message);
    if (!marker_log_read(&watcher->log, true, error) ||
        !pair_markers(&watcher->log.markers, start_ns, max_u64(wall_ns, 1), &watcher->jobs, error))
        return false;
    flag_warmup_jobs(&watcher->jobs, watcher->options.warmup_jobs);
    if (!jobs_summarise(&watcher->jobs, &watcher->summary, error))
        return false;
    watcher->summary.run_flags |= watcher->log.lost > 0 ? RUN_MARKERS_LOST : 0;
    return true;
}

static bool explain_no_call(const struct job_watcher *watcher, struct rtfit_error *error)
{
    const char *function = watcher->options.function;
    const char *program = watcher->program_path;

    if (watcher->log.shared->news.is_found)
        return FAIL(error,
                    "the job function %s was never called; check the program's input, and that "
                    "the compiler did not inline the calls",
                    function);
    if (file_is_stripped(program))
        return FAIL(error,
                    "%s is stripped, and neither it nor its libraries export a function %s; "
                    "record a copy that has its symbols, or name a library's function",
                    program, function);
    return FAIL(error,
                "neither %s nor what it loaded or started has a function %s; check the name with "
                "nm -C, since a function that is inlined everywhere has none",
                program, function);
}

bool job_watcher_check(const struct job_watcher *watcher, struct rtfit_error *error)
{
    if (watcher->summary.count > 0)
        return true;
    if (watcher->jobs.count > 0)
        return FAIL(error,
                    "a run had no job after its %" PRIu64 " for warming up; lower "
                    "--warmup-jobs",
                    watcher->options.warmup_jobs);
    if (watcher->options.function)
        return explain_no_call(watcher, error);
    return watcher->options.warmup_jobs == 0 ||
           FAIL(error,
                "--warmup-jobs needs jobs, and %s marked none; mark them with "
                "<rtfit/job.h>, or give --job-function",
                watcher->program_path);
}

bool job_watcher_check_measured(const struct job_watcher *watcher, uint64_t *warned_flags,
                                struct rtfit_error *error)
{
    if (!job_watcher_check(watcher, error))
        return false;
    if (watcher->summary.count == 0)
        return FAIL(error,
                    "the recording has jobs and %s marked none; run the program that was "
                    "recorded",
                    watcher->program_path);
    if (watcher->log.lost > 0)
        return FAIL(error,
                    "%" PRIu64 " job markers of %s were lost, so its jobs cannot be "
                    "verified; mark fewer, longer jobs",
                    watcher->log.lost, watcher->program_path);
    for (const struct run_flag_description *flag = run_flag_descriptions; flag->name; flag++) {
        if (watcher->summary.run_flags & flag->flag & ~*warned_flags)
            log_warning("%s: %s: these runs %s", watcher->program_path, flag->name, flag->warning);
    }
    *warned_flags |= watcher->summary.run_flags;
    return true;
}

void job_watcher_close(struct job_watcher *watcher)
{
    function_tracer_close(watcher->tracer);
    stop_reading(watcher);
    marker_log_close(&watcher->log);
    free(watcher->jobs.items);
    *watcher = (struct job_watcher){0};
}
