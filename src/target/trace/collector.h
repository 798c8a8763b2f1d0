/* What runs beside the program: it spools the hooks' records, and its own about host memory. */
#ifndef TARGET_TRACE_COLLECTOR_H
#define TARGET_TRACE_COLLECTOR_H

#include <pthread.h>

#include "target/trace/census.h"
#include "target/trace/pace.h"
#include "target/trace/ring.h"
#include "target/trace/spool.h"
#include "target/trace/watch_list.h"

/* Start with zeros, an open ring and spool, and `samples_host`. */
struct collector {
    struct ring ring;
    struct spool spool;
    bool samples_host;

    pthread_t thread;
    bool running;
    _Atomic bool stopping;
    bool failed;
    struct rtfit_error error;

    struct watch_list watched;
    struct census census;
    bool uses_gpu;
    /* When a GPU buffer was last freed. What was read before then may include its pages. */
    uint64_t freed_ns;
    /* How many times a process has started or left. A census is void if this moves under it. */
    uint64_t tree_changes;
    unsigned void_censuses;

    uint64_t start_ns;
    uint64_t glance_ns;
    uint64_t next_glance_ns;
    struct pace pace;
};

bool collector_start(struct collector *collector, pid_t keeper, struct rtfit_error *error);
/* Once every writer has gone: ends the thread and takes the last records. */
bool collector_stop(struct collector *collector, struct rtfit_error *error);
/* At any stage. Closes the ring and the spool too. */
void collector_free(struct collector *collector);

#endif
