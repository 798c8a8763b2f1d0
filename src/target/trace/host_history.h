/*
 * One process's host memory between censuses. A census is exact but rare. Between two of them there
 * are readings of the process's status, whose high-water mark shows a peak that no reading caught.
 * The time from one reading to the next counts as the most that the process is known to have had
 * in it, so that what is unknown errs upwards.
 */
#ifndef TARGET_TRACE_HOST_HISTORY_H
#define TARGET_TRACE_HOST_HISTORY_H

#include "target/trace/census.h"
#include "target/trace/host_timeline.h"

struct host_reading {
    uint64_t time_ns;
    struct trace_usage usage;
    /* The most that traced allocations had in ordinary memory since the last reading. */
    uint64_t peak_backed_bytes;
    /* For a child of fork: the most that it can have copied or added since. */
    uint64_t faulted_bytes;
};

/* What is known exactly of a process at one time. */
struct host_baseline {
    struct trace_usage usage;
    struct page_counts own;
    uint64_t inherited_bytes;
    /* Of its traced allocations, whether those are its own pages or shared ones. */
    uint64_t traced_bytes;
    /* Of those that are mapped and not yet resident. */
    uint64_t untouched_bytes;
};

/* Zero is empty. */
struct host_history {
    struct host_baseline baseline;
    /* Since the baseline, whose own reading is the first. */
    ARRAY_OF(struct host_reading) readings;
};

/* Starts an empty history. What a child of fork has at first is still its parent's. */
bool host_history_begin(struct host_history *history, const struct host_reading *reading,
                        bool forked, struct rtfit_error *error);
bool host_history_read(struct host_history *history, const struct host_reading *reading,
                       struct rtfit_error *error);

/* These move what has been read into the timeline. The reading is the census's own. */
bool host_history_census(struct host_history *history, const struct host_reading *reading,
                         const struct host_baseline *counted, struct host_timeline *timeline,
                         struct rtfit_error *error);
/* With `has_heir`, a child that it forked lives on with its pages. Leaves the history empty. */
bool host_history_end(struct host_history *history, uint64_t time_ns, bool has_heir,
                      struct host_timeline *timeline, struct rtfit_error *error);

#endif
