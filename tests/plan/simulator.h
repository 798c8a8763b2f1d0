/* Runs a world's tasks together under budgets, one event at a time. */
#ifndef PLAN_SIMULATOR_H
#define PLAN_SIMULATOR_H

#include "plan/world.h"

struct enforced {
    /* Reads and writes in each period. */
    uint64_t events[WORLD_CPUS][2];
    /* For reads and writes. The clock is such that a rate is transfers in each tick. */
    uint64_t qos_rate[2];
    uint64_t qos_burst[2];
    uint64_t gate_bytes_per_s;
    uint64_t gate_bucket_bytes;
    /* The larger goes first, and of two alike the one that has been ready for longer. */
    uint64_t priorities[WORLD_TASKS];
};

/*
 * One history of `ticks`, with releases and runs chosen by `seed`. It raises each task's `longest`
 * to the ticks that any of its jobs took, or had taken when the history ended.
 */
void simulate_world(const struct world *world, const struct enforced *enforced, uint64_t *seed,
                    unsigned ticks, unsigned longest[WORLD_TASKS]);

#endif
