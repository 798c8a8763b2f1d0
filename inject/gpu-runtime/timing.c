#include "inject/gpu-runtime/timing.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "inject/gpu-runtime/batch.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"

/* The times of this many launches are fetched together, to keep that out of most of them. */
#define COLLECT_EVERY 64

struct pending {
    const char *name;
    uint64_t call_number;
    uint64_t threads;
    uint64_t queue;
    uint64_t queued_ns;
    const struct context *context;
    CUevent start;
    CUevent end;
    struct pending *next;
};

static struct pending *oldest;
static struct pending **after_newest = &oldest;

static bool elapsed(CUevent from, CUevent to, uint64_t *ns, struct rtfit_error *error)
{
    float milliseconds = 0;

    if (!DRIVER_OK(error, cuEventElapsedTime, &milliseconds, from, to))
        return false;
    *ns = milliseconds > 0 ? (uint64_t)((double)milliseconds * NS_PER_MS) : 0;
    return true;
}

/* `failure` is NULL where both events were recorded. */
static void conclude(struct pending *launch, const char *failure)
{
    struct gpu_entry entry = {GPU_ENTRY_TIMED,        launch->call_number,
                              .kernel = launch->name, .threads = launch->threads,
                              .queue = launch->queue, .queued_ns = launch->queued_ns};
    struct rtfit_error error;

    if (!failure && DRIVER_OK(&error, cuEventSynchronize, launch->end) &&
        elapsed(launch->context->epoch, launch->start, &entry.start_ns, &error) &&
        elapsed(launch->start, launch->end, &entry.end_ns, &error)) {
        entry.start_ns += launch->context->epoch_ns;
        entry.end_ns += entry.start_ns;
    } else {
        entry.kind = GPU_ENTRY_UNPATCHED;
        entry.text = failure ? failure : error.message;
    }
    journal_add(&entry);
    if (launch->start)
        DRIVER(cuEventDestroy_v2, launch->start);
    if (launch->end)
        DRIVER(cuEventDestroy_v2, launch->end);
}

static bool oldest_has_ended(void)
{
    return DRIVER(cuEventQuery, oldest->end) != CUDA_ERROR_NOT_READY;
}

static struct pending *take_oldest(void)
{
    struct pending *launch = oldest;

    oldest = launch->next;
    if (!oldest)
        after_newest = &oldest;
    return launch;
}

static void collect(void)
{
    if (!oldest)
        return;
    CUstreamCaptureMode mode = capture_mode_relax();

    while (oldest && oldest_has_ended()) {
        struct pending *launch = take_oldest();

        conclude(launch, NULL);
        free(launch);
    }
    capture_mode_restore(mode);
}

/* A kernel may be meant to run until its process ends, so each is given a limited time. */
void timing_collect_all(void)
{
    uint64_t since_ns = clock_now_ns();

    for (collect(); oldest && clock_now_ns() - since_ns < runtime.settings.choices.wait_ns;) {
        uint64_t awaited = oldest->call_number;

        runtime_pause(NS_PER_MS);
        collect();
        if (oldest && oldest->call_number != awaited)
            since_ns = clock_now_ns();
    }
    while (oldest) {
        struct pending *launch = take_oldest();

        journal_add(&(struct gpu_entry){GPU_ENTRY_UNPATCHED, launch->call_number,
                                        .kernel = launch->name,
                                        .text = "it, or a launch before it, was not seen to end"});
        free(launch);
    }
}

/* Ties the device's clock to the host's, by waiting once for each context. */
static bool set_epoch(struct context *context, CUstream stream, struct rtfit_error *error)
{
    CUevent event = NULL;

    if (context->epoch)
        return true;
    CUstreamCaptureMode mode = capture_mode_relax();
    bool ok = DRIVER_OK(error, cuEventCreate, &event, 0) &&
              DRIVER_OK(error, cuEventRecord, event, stream) &&
              DRIVER_OK(error, cuEventSynchronize, event);

    context->epoch_ns = clock_now_ns();
    context->epoch = ok ? event : NULL;
    capture_mode_restore(mode);
    return ok;
}

static bool keep(const struct pending *launch, struct rtfit_error *error)
{
    struct pending *kept = malloc(sizeof(*kept));

    if (!kept)
        return FAIL_NO_MEMORY(error);
    *kept = *launch;
    *after_newest = kept;
    after_newest = &kept->next;
    return true;
}

/* The default streams have the same handles in every context, and one in every thread. */
static uint64_t queue_of(CUstream stream)
{
    if (stream == (CUstream)CU_STREAM_PER_THREAD)
        return (uintptr_t)context_current_handle() ^ (uint64_t)gettid() << 32;
    return (uintptr_t)stream < CU_STREAM_PER_THREAD ? (uintptr_t)context_current_handle()
                                                    : (uintptr_t)stream;
}

CUresult timing_launch(const struct call *call, const char *name, uint64_t threads, CUstream stream)
{
    if (runtime_only_gates())
        return call_pass_on(call);
    struct pending launch = {name, launch_number_call(), threads, queue_of(stream), clock_now_ns()};
    struct context *context = NULL;
    struct rtfit_error error;
    bool ok = context_current(&context, &error) && set_epoch(context, stream, &error) &&
              DRIVER_OK(&error, cuEventCreate, &launch.start, 0) &&
              DRIVER_OK(&error, cuEventCreate, &launch.end, 0) &&
              DRIVER_OK(&error, cuEventRecord, launch.start, stream);
    CUresult result = call_pass_on(call);

    launch.context = context;
    if (!(ok && driver_check(result, call->entry->name, &error) &&
          DRIVER_OK(&error, cuEventRecord, launch.end, stream) && keep(&launch, &error)))
        conclude(&launch, error.message);
    if (launch.call_number % COLLECT_EVERY == COLLECT_EVERY - 1)
        collect();
    return result;
}
