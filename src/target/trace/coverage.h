/* The evidence on whether the hooks saw all that a process did, and the gaps where they did not. */
#ifndef TARGET_TRACE_COVERAGE_H
#define TARGET_TRACE_COVERAGE_H

#include "target/trace/gaps.h"
#include "target/trace/usage.h"

/* Zero is a process of which nothing is known. */
struct coverage {
    char name[PROCESS_NAME_BYTES];
    /* It has reported its start, and its exit or exec. */
    bool hooked;
    bool left;
    /* A bit for each API. */
    unsigned loaded_apis;
    unsigned reached_apis;
    /* A device whose own memory it maps. */
    char device[64];
};

/* For a process that has ended. `samples_host` says whether its host memory was being followed. */
bool coverage_find_gaps(const struct coverage *coverage, bool samples_host, struct gaps *gaps,
                        struct rtfit_error *error);

/* For a program that never reported its start. `name` is empty for the one that was recorded. */
bool coverage_add_untraced(const char *name, struct gaps *gaps, struct rtfit_error *error);

#endif
