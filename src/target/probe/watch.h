/* Waits for a worker, and ends one that stalls or fills memory. */
#ifndef TARGET_PROBE_WATCH_H
#define TARGET_PROBE_WATCH_H

#include <sys/types.h>

#include "target/probe/channel.h"

struct watched_worker {
    pid_t pid;
    /* The reading end of its stdout and stderr, which does not block. */
    int output;
    const struct channel *channel;
    uint64_t cap_bytes;
    /* For its start, and for each call. */
    uint64_t timeout_ns;
};

/*
 * The worker is gone on return. True where it ended its trial, well or badly; else the error says
 * what became of it, and quotes the last thing that it printed.
 */
bool watch_worker(const struct watched_worker *worker, struct rtfit_error *error);

#endif
