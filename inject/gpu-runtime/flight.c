#include "inject/gpu-runtime/flight.h"

#include <pthread.h>
#include <signal.h>

#include "base/number.h"
#include "base/units.h"
#include "inject/gpu-runtime/buffers.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"

/* A launch call waits this long for its own kernel, so that results mostly precede what follows. */
#define OWN_WAIT_NS NS_PER_S
#define SHORTEST_PAUSE_NS (20 * NS_PER_US)
#define LONGEST_PAUSE_NS NS_PER_MS
#define RECORDS_IN_A_TURN 256

static struct flight {
    /* NULL while none is in flight. */
    struct batch *batch;
    /* Tells one flight from the next. */
    uintptr_t number;
    /* Passed once the results have arrived. NULL until the launch call has returned. */
    CUevent end;
    uint64_t start_ns;
    uint64_t wait_ns;
    bool overdue;
} flight;

static bool is_in_flight(uintptr_t number)
{
    return flight.batch && flight.number == number;
}

static uint64_t age_ns(void)
{
    return clock_now_ns() - flight.start_ns;
}

/* Short kernels are met promptly, and long ones cost little polling. */
static void pause_for_device(void)
{
    runtime_pause(min_u64(SHORTEST_PAUSE_NS + age_ns() / 16, LONGEST_PAUSE_NS));
}

static const char *kernel_in_flight(void)
{
    const struct batch *batch = flight.batch;

    return batch->count == 1 ? batch->launches[0].seen.demangled_name : "a graph";
}

static void end_flight(void)
{
    batch_end(flight.batch);
    flight.batch = NULL;
    buffers_drop_freed();
}

static void end_in_failure(struct rtfit_error *error)
{
    if (flight.batch->channel)
        channel_stop(flight.batch->channel, NULL);
    error_prefix(error, "it ran patched, and it or earlier work failed, so it has no results");
    batch_refuse(flight.batch, error->message);
    end_flight();
}

static void end_if_done(void)
{
    struct rtfit_error error;
    CUcontext popped;
    bool pushed = DRIVER(cuCtxPushCurrent_v2, flight.batch->context->handle) == CUDA_SUCCESS;
    CUresult result = DRIVER(cuEventQuery, flight.end);

    if (result != CUDA_ERROR_NOT_READY)
        DRIVER(cuEventDestroy_v2, flight.end);
    if (result == CUDA_SUCCESS) {
        batch_take_results(flight.batch);
        end_flight();
    } else if (result != CUDA_ERROR_NOT_READY) {
        driver_check(result, "cuEventQuery", &error);
        end_in_failure(&error);
    }
    if (pushed)
        DRIVER(cuCtxPopCurrent_v2, &popped);
}

static bool read_records(struct channel *channel)
{
    unsigned count = 0;

    while (channel && count < RECORDS_IN_A_TURN && channel_read(channel))
        count++;
    return count > 0;
}

static void *watch(void *number)
{
    runtime_adopt_thread();
    capture_mode_relax();
    runtime_lock();
    while (is_in_flight((uintptr_t)number)) {
        if (read_records(flight.batch->channel)) {
            if (runtime_is_wanted())
                runtime_pause(SHORTEST_PAUSE_NS);
            continue;
        }
        if (flight.end)
            end_if_done();
        if (flight.batch && flight.batch->channel)
            runtime_pause(SHORTEST_PAUSE_NS);
        else if (flight.batch)
            pause_for_device();
    }
    runtime_unlock();
    return NULL;
}

/* It starts before the launch call, which may itself not return until the kernel has ended. */
static bool start_watching(struct rtfit_error *error)
{
    pthread_t thread;
    sigset_t all;
    sigset_t before;

    /* The program's signals are for its own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&thread, NULL, watch, (void *)flight.number);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0)
        error_set(error, cause, "cannot start the thread that reads its results");
    else
        pthread_detach(thread);
    return cause == 0;
}

/* A kernel that has outlasted the whole wait once does not hold the program up like that again. */
static uint64_t wait_for(const struct batch *batch)
{
    uint64_t wait_ns = runtime.settings.choices.wait_ns;

    for (size_t i = 0; i < batch->count; i++) {
        if (batch->launches[i].handle.name->outlasts_wait)
            return min_u64(wait_ns, OWN_WAIT_NS);
    }
    return wait_ns;
}

static void follow(CUevent end)
{
    struct batch *batch = flight.batch;
    uintptr_t number = flight.number;
    struct rtfit_error error;

    if (!batch_queue_results(batch, &error) ||
        !DRIVER_OK(&error, cuEventRecord, end, batch->stream)) {
        DRIVER(cuEventDestroy_v2, end);
        end_in_failure(&error);
        return;
    }
    flight.end = end;
    while (is_in_flight(number) && age_ns() < min_u64(flight.wait_ns, OWN_WAIT_NS))
        pause_for_device();
    if (is_in_flight(number))
        journal_add(&(struct gpu_entry){GPU_ENTRY_RUNNING, batch->launches[0].seen.call_number,
                                        .in_graph = batch->launches[0].seen.in_graph,
                                        .kernel = batch->launches[0].seen.name});
}

bool flight_start(struct batch *batch, const struct call *call, size_t argument, void *patched,
                  struct rtfit_error *error)
{
    CUevent end = NULL;

    if (!batch_arm(batch, error) || !DRIVER_OK(error, cuEventCreate, &end, CU_EVENT_DISABLE_TIMING))
        return false;
    flight = (struct flight){batch, flight.number + 1, NULL, clock_now_ns(), wait_for(batch)};
    if (start_watching(error) &&
        driver_check(call_pass_on_with(call, argument, patched), call->entry->name, error)) {
        follow(end);
        return true;
    }
    flight.batch = NULL;
    DRIVER(cuEventDestroy_v2, end);
    return FAIL_AT(error, "the driver did not launch the patched code");
}

static void note_overdue(void)
{
    bool known = false;

    flight.overdue = true;
    for (size_t i = 0; i < flight.batch->count; i++) {
        known |= flight.batch->launches[i].handle.name->outlasts_wait;
        flight.batch->launches[i].handle.name->outlasts_wait = true;
    }
    if (!known)
        fprintf(stderr, "rtfit: warning: %s is still running after %s, so the program goes on\n",
                kernel_in_flight(), format_duration(flight.wait_ns).text);
}

void flight_wait(void)
{
    while (flight.batch && age_ns() < flight.wait_ns)
        pause_for_device();
    /* The program may have seen it end before the thread has. */
    if (flight.batch && flight.end) {
        CUstreamCaptureMode mode = capture_mode_relax();

        end_if_done();
        capture_mode_restore(mode);
    }
    if (flight.batch && !flight.overdue)
        note_overdue();
}

static bool runs_source(const struct source *source)
{
    for (size_t i = 0; flight.batch && i < flight.batch->count; i++) {
        if (flight.batch->launches[i].handle.source == source)
            return true;
    }
    return false;
}

void flight_wait_for_source(const struct source *source)
{
    while (runs_source(source))
        pause_for_device();
}

bool flight_is_running(void)
{
    return flight.batch;
}

bool flight_turns_away(struct batch *batch)
{
    struct rtfit_error reason;

    if (!flight.batch)
        return false;
    error_set(&reason, 0,
              "an instrumented launch of %.200s had not ended in time, and one runs at once. If "
              "that is slow, raise --wait; if it waits for the program, --exclude it",
              kernel_in_flight());
    batch_refuse(batch, reason.message);
    return true;
}

void flight_abandon(CUcontext context, const char *event)
{
    struct rtfit_error reason;

    if (!flight.batch || (context && flight.batch->context->handle != context))
        return;
    /* The thread that is in the launch call still has the batch. */
    if (!flight.end) {
        journal_gap("%s during a launch of %s", event, kernel_in_flight());
        return;
    }
    error_set(&reason, 0, "it was still running patched when %s, so it has no results", event);
    batch_refuse(flight.batch, reason.message);
    end_flight();
}

void flight_forget(void)
{
    flight.batch = NULL;
}
