#include "memory/timeline.h"

#include <stdlib.h>
#include <string.h>

/* Draws a figure that holds from each change until the next. */
struct pen {
    struct memory_timeline *timeline;
    struct memory_column held;
    size_t column;
    uint64_t calls;
};

static const struct memory_column unknown = {NOT_RECORDED, NOT_RECORDED, NOT_RECORDED};

void memory_column_raise(struct memory_column *column, struct memory_column to)
{
    column->requested_bytes = max_recorded(column->requested_bytes, to.requested_bytes);
    column->reserved_bytes = max_recorded(column->reserved_bytes, to.reserved_bytes);
    column->host_bytes = max_recorded(column->host_bytes, to.host_bytes);
}

static void change_at(struct pen *pen, uint64_t position, struct memory_column to)
{
    struct memory_timeline *timeline = pen->timeline;
    size_t column = min_u64(position / timeline->column_width, timeline->column_count - 1);

    while (pen->column < column)
        memory_column_raise(&timeline->columns[++pen->column], pen->held);
    memory_column_raise(&timeline->columns[column], to);
    pen->held = to;
}

static bool add_call(const struct footprint_call *call, void *context, struct rtfit_error *error)
{
    struct pen *pen = context;

    (void)error;
    change_at(pen, pen->timeline->by_call ? pen->calls++ : call->step->time_ns,
              (struct memory_column){call->requested_bytes, call->reserved_bytes, NOT_RECORDED});
    return true;
}

static bool add_host_sample(const struct host_memory *sample, void *context,
                            struct rtfit_error *error)
{
    struct memory_column column = unknown;

    (void)error;
    column.host_bytes = host_total_bytes(sample);
    change_at(context, sample->time_ns, column);
    return true;
}

static bool add_host_memory(struct memory_timeline *timeline, struct recording *recording,
                            struct rtfit_error *error)
{
    for (size_t i = 0; i < recording_run_count(recording); i++) {
        const struct run_info *run = recording_run(recording, i);
        struct pen pen = {timeline, unknown};

        if (!recording_each_host_memory(recording, run->id, add_host_sample, &pen, error))
            return false;
        change_at(&pen, max_recorded(run->wall_ns, 0), unknown);
    }
    return true;
}

static uint64_t longest_run_ns(const struct footprint *footprint)
{
    uint64_t longest_ns = footprint->workload.last_time_ns;

    for (size_t i = 0; i < footprint->request.recording_count; i++) {
        const struct recording *recording = footprint->request.recordings[i];

        for (size_t run = 0; run < recording_run_count(recording); run++)
            longest_ns = max_recorded(longest_ns, recording_run(recording, run)->wall_ns);
    }
    return longest_ns;
}

bool memory_timeline_make(const struct footprint *footprint, size_t max_columns,
                          struct memory_timeline *timeline, struct rtfit_error *error)
{
    uint64_t steps = footprint->workload.steps.count;
    struct pen pen = {timeline, {0, 0, NOT_RECORDED}};

    *timeline = (struct memory_timeline){steps > 0 && footprint->workload.last_time_ns == 0};
    timeline->length = max_u64(timeline->by_call ? steps : longest_run_ns(footprint), 1);
    timeline->column_width = divide_up(timeline->length, max_columns);
    timeline->column_count = divide_up(timeline->length, timeline->column_width);
    timeline->columns = malloc(timeline->column_count * sizeof(*timeline->columns));
    if (!timeline->columns)
        return FAIL_NO_MEMORY(error);
    memset(timeline->columns, 0xff, timeline->column_count * sizeof(*timeline->columns));
    if (steps > 0)
        timeline->columns[0] = pen.held;
    if (!footprint_each_call(footprint, add_call, &pen, error))
        return false;
    for (size_t i = 0; !timeline->by_call && i < footprint->request.recording_count; i++) {
        if (!add_host_memory(timeline, footprint->request.recordings[i], error))
            return false;
    }
    return true;
}
