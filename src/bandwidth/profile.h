/*
 * A workload's traffic over time, in a fixed number of columns however long its runs are. Each
 * column keeps its extremes, so a burst of one sample is as high here as in the recording.
 */
#ifndef BANDWIDTH_PROFILE_H
#define BANDWIDTH_PROFILE_H

#include "bandwidth/workload.h"

#define PROFILE_COLUMNS 500
#define PROFILE_MAX_RUNS 10

struct channel_profile {
    /* The most events that any run can have had by a column's end, and the fewest by its start. */
    uint64_t upper[PROFILE_COLUMNS];
    uint64_t lower[PROFILE_COLUMNS];
    /* Events a second: of the busiest sample that touches the column, and of all runs in it. */
    uint64_t peak_rate[PROFILE_COLUMNS];
    uint64_t mean_rate[PROFILE_COLUMNS];
    /* The events of each shown run by a column's end. NOT_RECORDED once the run is over. */
    uint64_t runs[PROFILE_MAX_RUNS][PROFILE_COLUMNS];
    /* The busiest sample of all, and its start. */
    uint64_t highest_rate;
    uint64_t highest_at_ns;
};

struct traffic_profile {
    uint64_t length_ns;
    uint64_t column_ns;
    /* Those that some run reaches. */
    size_t column_count;
    /* With more runs than these, the longest and others spread over the order of recording. */
    size_t shown_runs;
    struct channel_profile channels[CHANNELS];
};

/* A run's count at a time, with each sample's events spread evenly over it. */
double likely_events_by(const struct samples *run, enum channel channel, uint64_t time_ns);

/* The workload has a run. */
void traffic_profile_make(const struct workload *workload, struct traffic_profile *profile);

#endif
