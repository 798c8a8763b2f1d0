/* Runs with the exact time of every event, and a regulator simulated event by event. */
#ifndef BANDWIDTH_BEHAVIOURS_H
#define BANDWIDTH_BEHAVIOURS_H

#include "bandwidth/envelope.h"
#include "bandwidth/supply.h"

#define MAX_EVENTS 4096

struct event {
    uint64_t time_ns;
    enum channel channel;
    /* It comes just before `time_ns`, not just after: that decides its sample and its period. */
    bool early;
};

/* Events are in order. */
struct behaviour {
    uint64_t length_ns;
    size_t count;
    struct event events[MAX_EVENTS];
};

/* The run starts `phase_ns` into a period, of whose budgets `spent` are gone already. */
uint64_t simulate(const struct behaviour *behaviour, const struct supply *supply, uint64_t phase_ns,
                  uint64_t spent);

/* Quiet stretches and dense bursts of reads and writes. */
void make_bursty(uint64_t *seed, uint64_t length_ns, struct behaviour *behaviour);

/* Samples at intervals of `shortest_ns` to `longest_ns`. The caller frees the items. */
struct samples sample_behaviour(uint64_t *seed, const struct behaviour *behaviour,
                                uint64_t shortest_ns, uint64_t longest_ns);

#endif
