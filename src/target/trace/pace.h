/*
 * When to look at the tree's memory, so that looking takes a small share of the run's time. A
 * glance at each process's status is cheap and frequent. A census of every page is dear, and gets
 * more time where only it can keep pages from being counted twice.
 */
#ifndef TARGET_TRACE_PACE_H
#define TARGET_TRACE_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* What a glance saw. */
struct tree_size {
    /* The sum of the processes' resident sizes, and the largest of them. */
    uint64_t resident_bytes;
    uint64_t largest_bytes;
    /* How many times a process has started or left. */
    uint64_t changes;
    bool uses_gpu;
};

/* Zero is the start of a run. Times are since then, and costs are CPU time. */
struct pace {
    uint64_t spent_ns;
    uint64_t census_ns;
    struct tree_size at_census;
};

uint64_t pace_next_glance_ns(const struct tree_size *size, uint64_t now_ns, uint64_t cost_ns);
bool pace_census_is_due(const struct pace *pace, const struct tree_size *size, uint64_t now_ns);
/* A census that was not `kept` costs the same, and is due again. */
void pace_note_census(struct pace *pace, const struct tree_size *size, uint64_t now_ns,
                      uint64_t cost_ns, bool kept);

#endif
