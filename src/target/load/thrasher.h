/* The neighbour of `record --beside`, which keeps evicting the program's lines from the cache. */
#ifndef TARGET_LOAD_THRASHER_H
#define TARGET_LOAD_THRASHER_H

#include "target/counter/counter.h"
#include "target/cpus.h"

/* Zero is one that was never started, which may be checked and stopped. */
struct thrasher {
    /* 0 under the cache model, where it shrinks the counter's cache instead. */
    pid_t pid;
    /* For the recording's `beside`. */
    char description[sizeof(struct cpu_list_text) + 64];
};

/* On the CPUs that the program does not have. It returns once the traffic is at full rate. */
bool thrasher_start(struct thrasher *thrasher, struct counter *counter,
                    const struct placement *placement, struct rtfit_error *error);
/* Fails where it is no longer running. */
bool thrasher_check(const struct thrasher *thrasher, struct rtfit_error *error);
void thrasher_stop(struct thrasher *thrasher);

#endif
