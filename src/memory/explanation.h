/* Why one run reserves what it does: the peak by cause, class and call site; leaks; late calls. */
#ifndef MEMORY_EXPLANATION_H
#define MEMORY_EXPLANATION_H

#include "memory/pool_map.h"

struct site_tally {
    /* The recording's id, or 0 for calls whose site was not recorded. */
    uint64_t site;
    uint64_t count;
    uint64_t requested_bytes;
    /* What it is ranked by. At the peak, its blocks' sizes. */
    uint64_t weight;
    /* Left NULL for the caller to fill. explanation_release frees it. */
    char *stack;
};

struct site_ranking {
    /* Of all sites. */
    uint64_t count;
    uint64_t requested_bytes;
    /* The heaviest first. */
    struct site_tally *sites;
    size_t site_count;
};

struct explanation {
    /* When the most was reserved. That is the sum of the next five. */
    uint64_t time_ns;
    uint64_t requested_bytes;
    uint64_t rounding_bytes;
    /* In the tails of pools, and in empty ones. */
    uint64_t unused_bytes;
    /* In holes between blocks. */
    uint64_t fragmentation_bytes;
    uint64_t context_bytes;
    /* Then too, by model_class_of's index. */
    struct class_usage classes[MODEL_MAX_CLASSES + 1];
    struct pool_map pools;

    /* By the workload's index. */
    struct group_replay *groups;
    struct site_ranking at_peak;
    struct site_ranking leaks;
    struct site_ranking after_startup;
};

/*
 * `peaks` are replay_worst's for this workload and model. Each ranking keeps `max_sites`.
 * Release the explanation whether or not this succeeds.
 */
bool explain(const struct memory_workload *workload, const struct allocator_model *model,
             const struct replay_peaks *peaks, uint64_t startup_ns, size_t max_sites,
             struct explanation *explanation, struct rtfit_error *error);
void explanation_release(struct explanation *explanation);

uint64_t class_fragmentation_bytes(const struct class_usage *usage);

#endif
