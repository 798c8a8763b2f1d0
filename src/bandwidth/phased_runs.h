/* The accelerator's side of each run of a workload, for phased.c. */
#ifndef BANDWIDTH_PHASED_RUNS_H
#define BANDWIDTH_PHASED_RUNS_H

#include "bandwidth/gate_stall.h"
#include "bandwidth/phased.h"

struct phased_run {
    /* The workload's, or one for each stretch of a counter's samples that has traffic. */
    struct commands commands;
    /* Under a gate, one for each command. Else NULL. */
    uint64_t *charges;
    uint64_t debt_bytes;
    /* One queue has all the commands, so nothing changes their order. */
    bool in_order;
    uint64_t phases;
    uint64_t busy_ns;
};

/* Zero is empty. */
struct phased_runs {
    struct phased_run *items;
    /* The accelerator's traffic in each, in events of `event_bytes`. */
    struct samples *samples;
    size_t count;
    uint64_t event_bytes;
};

/* Release the runs whether or not this succeeds. */
bool phased_runs_make(const struct workload *workload, const struct limiter *limiter,
                      const struct charges *charges, struct phased_runs *runs,
                      struct phased_profile *profile, struct rtfit_error *error);
void phased_runs_release(struct phased_runs *runs);

#endif
