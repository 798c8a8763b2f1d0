/* Threads that make traffic at a known rate, each on a CPU and in a buffer of its own. */
#ifndef TARGET_LOAD_GENERATOR_H
#define TARGET_LOAD_GENERATOR_H

#include <pthread.h>

#include "target/load/buffer.h"

/* Each figure is for one thread, and 0 is no limit. */
struct load_order {
    enum load_pattern pattern;
    uint64_t bytes_per_s;
    uint64_t total_bytes;
    uint64_t duration_ns;
};

/* Of the walk alone, after the buffer was set up. */
struct load_result {
    uint64_t lines;
    uint64_t wall_ns;
    uint64_t cpu_ns;
};

struct generator {
    /* -1 leaves the thread wherever the process may run. */
    int cpu;
    struct load_buffer buffer;
    /* NULL to publish nothing. */
    struct published_load *published;
    struct load_order order;
    struct load_result result;
    _Atomic bool stopping;
    bool started;
    pthread_t thread;
};

/* Zero is none, which may be closed. */
struct generators {
    struct generator *items;
    size_t count;
};

/* One for each of `cpus`, or with NULL one that is not pinned. Close them either way. */
bool generators_open(struct generators *generators, const cpu_set_t *cpus, uint64_t buffer_bytes,
                     struct published_load *published, struct rtfit_error *error);
/* Stops any that run. */
void generators_close(struct generators *generators);

/* The first start sets up the buffer. An interrupt ends any order. */
bool generator_start(struct generator *generator, struct load_order order,
                     struct rtfit_error *error);
/* Each leaves `result`, and does nothing to one that was not started. */
void generator_wait(struct generator *generator);
void generator_stop(struct generator *generator);

uint64_t load_bytes_per_s(const struct load_result *result);

#endif
