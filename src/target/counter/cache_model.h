/*
 * The memory that rtfit shares with the cache model (inject/cache-model) in every process of a run.
 * The cache itself is here too, so that processes evict each other's lines as they would in one.
 */
#ifndef TARGET_COUNTER_CACHE_MODEL_H
#define TARGET_COUNTER_CACHE_MODEL_H

#include <sched.h>
#include <stdatomic.h>

#include "bandwidth/budget.h"
#include "target/counter/emulator.h"

/* The same in every process, for hardware breakpoints, and below 2^39 for small ARM kernels. */
#define CACHE_MODEL_ADDRESS UINT64_C(0x1000000000)
#define MISSES_PER_TICK 64
/* What shmat returns when it fails. */
#define NOT_ATTACHED ((void *)-1)

struct cache_geometry {
    uint64_t size_bytes;
    uint64_t ways;
    uint64_t line_bytes;
};

struct cache_model_cpu {
    /* Misses and write-backs of the threads that ran on this CPU. */
    _Alignas(64) _Atomic uint64_t events[CHANNELS];
    /* From this count on, each event stores to `alarm`. */
    _Atomic uint64_t alarm_at[CHANNELS];
};

struct cache_model {
    /* Stores to these make the model a perf counter: a breakpoint event counts them. */
    volatile uint64_t tick;
    volatile uint64_t alarm;

    struct cache_geometry geometry;
    struct emulator emulator;
    /* How many have started: lines of different address spaces never match. */
    _Atomic uint64_t address_spaces;
    /* Programs that were started outside the model. */
    _Atomic uint64_t escaped;
    /* One more than the highest CPU that can be counted. */
    uint64_t cpu_count;
    struct cache_model_cpu cpus[CPU_SETSIZE];
    /* `ways` for each set, the most recently used first. 0 is empty. */
    _Atomic uint64_t lines[];
};

#endif
