/*
 * Lets a program report its own allocator's events to `rtfit record`. There is nothing to link
 * (but -ldl before glibc 2.34), and outside rtfit each call is a load and a branch.
 *
 *     rtfit_trace_alloc(RTFIT_TRACE_DEVICE, 0, address, bytes);   after allocating
 *     rtfit_trace_free(address);                                  before freeing
 *
 * An address is any number that no other live block of the process has. Any thread may call these.
 */
#ifndef RTFIT_TRACE_H
#define RTFIT_TRACE_H

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum rtfit_trace_memory {
    /* Memory that rtfit cannot otherwise see, such as an NPU's. It adds to the total. */
    RTFIT_TRACE_DEVICE = 1,
    /* A piece of memory that is counted already: the process's own, or a traced buffer. */
    RTFIT_TRACE_SUBALLOCATED = 2,
};

/* What the hooks export. `memory` is 0 for a free. Programs use the two functions at the end. */
typedef void rtfit_trace_reporter(uint32_t memory, uint32_t device, uint64_t address,
                                  uint64_t bytes);

static inline rtfit_trace_reporter *rtfit_trace_find_reporter(void)
{
    static rtfit_trace_reporter *reporter;
    static int has_looked;

    if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
        /* A weak reference would be settled at link time in a program that is not a PIE. */
        union {
            void *object;
            rtfit_trace_reporter *function;
        } found = {getenv("RTFIT_TRACE") ? dlsym(NULL, "rtfit_trace_report") : NULL};

        __atomic_store_n(&reporter, found.function, __ATOMIC_RELAXED);
        __atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
    }
    return __atomic_load_n(&reporter, __ATOMIC_RELAXED);
}

/* `device` tells several accelerators apart, from 0 to 65535. */
static inline void rtfit_trace_alloc(enum rtfit_trace_memory memory, uint32_t device,
                                     uint64_t address, uint64_t bytes)
{
    rtfit_trace_reporter *report = rtfit_trace_find_reporter();

    if (report)
        report(memory, device, address, bytes);
}

static inline void rtfit_trace_free(uint64_t address)
{
    rtfit_trace_reporter *report = rtfit_trace_find_reporter();

    if (report)
        report(0, 0, address, 0);
}

#endif
