#include "trace/traced.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct trace current;

static bool keep_event(const struct allocation_event *event, void *context,
                       struct rtfit_error *error)
{
    (void)context;
    if (current.events.count > 0)
        assert_true(event->time_ns >= current.events.items[current.events.count - 1].time_ns);
    return ARRAY_PUSH(&current.events, *event, error);
}

static bool keep_host_row(const struct host_memory *row, void *context, struct rtfit_error *error)
{
    struct host_memory *highest = &current.host_highest;

    (void)context;
    (void)error;
    current.host_rows++;
    current.host_peak_bytes = max_u64(
        current.host_peak_bytes, row->heap_bytes + row->stack_bytes + row->library_bytes +
                                     row->shared_bytes + row->dma_buf_bytes + row->other_bytes);
    highest->heap_bytes = max_u64(highest->heap_bytes, row->heap_bytes);
    highest->stack_bytes = max_u64(highest->stack_bytes, row->stack_bytes);
    highest->library_bytes = max_u64(highest->library_bytes, row->library_bytes);
    highest->shared_bytes = max_u64(highest->shared_bytes, row->shared_bytes);
    highest->dma_buf_bytes = max_u64(highest->dma_buf_bytes, row->dma_buf_bytes);
    highest->traced_bytes = max_u64(highest->traced_bytes, row->traced_bytes);
    return true;
}

static bool keep_gap(const struct memory_gap *gap, void *context, struct rtfit_error *error)
{
    size_t used = strlen(current.gaps);

    (void)context;
    (void)error;
    snprintf(current.gaps + used, sizeof(current.gaps) - used, "%s\n", gap->reason);
    if (gap->lost_events != NOT_RECORDED)
        current.lost_events += gap->lost_events;
    return true;
}

const struct trace *trace_of_recording(struct recording *recording)
{
    struct rtfit_error error;

    recording_close(current.recording);
    free(current.events.items);
    current = (struct trace){.recording = recording};
    assert_ok(recording_each_allocation(recording, 1, keep_event, NULL, &error), error);
    assert_ok(recording_each_host_memory(recording, 1, keep_host_row, NULL, &error), error);
    assert_ok(recording_each_gap(recording, 1, keep_gap, NULL, &error), error);
    return &current;
}

static const struct trace *record(const char *options, const char *format, va_list arguments)
{
    struct recording *recording;
    struct rtfit_error error;
    char command[2048];

    vsnprintf(command, sizeof(command), format, arguments);
    struct outcome outcome = run_command(
        "rm -f traced.rtfit; LD_LIBRARY_PATH=\"$PROGRAMS/standin\" rtfit record --event "
        "none --warmup 0 --show-output -o traced.rtfit %s -- %s",
        options, command);

    if (!recording_open("traced.rtfit", &recording, &error))
        test_fail("%s left no recording:\n%s%s", command, outcome.out, outcome.err);
    trace_of_recording(recording);
    current.outcome = outcome;
    return &current;
}

const struct trace *trace_with(const char *options, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    record(options, format, arguments);
    va_end(arguments);
    return &current;
}

const struct trace *trace_cleanly(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    record("", format, arguments);
    va_end(arguments);
    if (current.outcome.status != 0 || current.gaps[0])
        test_fail("status %d:\n%s%s", current.outcome.status, current.outcome.err, current.gaps);
    return &current;
}

size_t trace_count(const struct trace *trace, enum allocation_action action, uint64_t bytes)
{
    size_t count = 0;

    for (size_t i = 0; i < trace->events.count; i++)
        count += trace->events.items[i].action == action && trace->events.items[i].bytes == bytes;
    return count;
}

const char *trace_summary(const struct trace *trace, enum allocation_api api)
{
    static const char *const actions[] = {"", "made", "freed", "refused", "trimmed"};
    static char summary[8192];
    size_t used = 0;

    summary[0] = '\0';
    for (size_t i = 0; i < trace->events.count && used < sizeof(summary); i++) {
        const struct allocation_event *event = &trace->events.items[i];

        if (event->api == api)
            used += (size_t)snprintf(summary + used, sizeof(summary) - used, "%s %s %" PRIu64 "\n",
                                     actions[event->action], memory_kind_name(event->kind),
                                     event->bytes);
    }
    return summary;
}

const struct allocation_event *trace_made(const struct trace *trace, uint64_t bytes)
{
    for (size_t i = 0; i < trace->events.count; i++) {
        if (trace->events.items[i].action == ALLOCATION_MADE &&
            trace->events.items[i].bytes == bytes)
            return &trace->events.items[i];
    }
    test_fail("no allocation of %" PRIu64 " bytes was recorded", bytes);
}

const char *trace_stack(const struct trace *trace, const struct allocation_event *event)
{
    static char *stack;
    struct rtfit_error error;

    free(stack);
    assert_ok(recording_site(trace->recording, event->site, &stack, &error), error);
    assert_non_null(stack);
    return stack;
}
