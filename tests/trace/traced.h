/* Records a command, with the stand-in CUDA driver on its path, and reads back what was recorded.
 */
#ifndef TRACE_TRACED_H
#define TRACE_TRACED_H

#include "base/array.h"
#include "recording/memory.h"
#include "support/test.h"

#define MIB (UINT64_C(1) << 20)

/* Lives until the next command is traced. */
struct trace {
    /* Of `rtfit record`, with the program's own output in it. */
    struct outcome outcome;
    struct recording *recording;
    ARRAY_OF(struct allocation_event) events;
    /* The row of host memory with the highest total, and the highest of each column. */
    uint64_t host_peak_bytes;
    struct host_memory host_highest;
    size_t host_rows;
    /* A line for each gap. */
    char gaps[8192];
    uint64_t lost_events;
};

/* `options` are those of `rtfit record`. */
const struct trace *trace_with(const char *options, const char *format, ...) PRINTF_LIKE(2);
/* With the default options. The command must succeed and leave no gap. */
const struct trace *trace_cleanly(const char *format, ...) PRINTF_LIKE(1);

/* Reads a recording's first run into the trace, which takes the recording over. */
const struct trace *trace_of_recording(struct recording *recording);

/* The events of one API, a line each: "made device 4096", "freed pinned 100", "trimmed ...". */
const char *trace_summary(const struct trace *trace, enum allocation_api api);
size_t trace_count(const struct trace *trace, enum allocation_action action, uint64_t bytes);
/* The first allocation of this size. The test fails where there is none. */
const struct allocation_event *trace_made(const struct trace *trace, uint64_t bytes);
/* The event's stack. It lives until the next call. */
const char *trace_stack(const struct trace *trace, const struct allocation_event *event);

#endif
