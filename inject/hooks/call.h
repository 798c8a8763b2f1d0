/* One intercepted call, from before the real function runs until its events have been written. */
#ifndef HOOKS_CALL_H
#define HOOKS_CALL_H

#include "inject/hooks/emit.h"

/* The size from which a buffer's pages are worth some trouble to keep out of host memory. */
#define LARGE_BUFFER_BYTES (1 << 20)

struct call {
    /* The hook fills in what it knows. */
    struct trace_record record;
    /*
     * False with no tracer, and inside another call of the same API: that is a loader or a layer
     * passing the program's call on.
     */
    bool traced;
    bool takes_pages;
};

void call_begin(struct call *call, enum allocation_api api);
/* Says, before the real function runs, that it may fill this much of the process's memory. */
void call_expect_pages(struct call *call, uint64_t bytes);
/* Writes the record as an event of `type`, with the program's stack, if the call is traced. */
void call_report(struct call *call, enum trace_type type, uint64_t address);
void call_end(const struct call *call);

/* Says that the pages of a buffer which has been reported freed are about to go. */
void call_expect_release(uint64_t bytes);

/* A child has its parent's libraries, whose calls have reached the hooks if the parent's did. */
void call_after_fork(void);

/* Whether this thread is between call_begin and call_end for `api`. */
bool call_in_progress(enum allocation_api api);

/* The size of `count` things. One that overflows, and so was refused, is as large as can be. */
static inline uint64_t total_bytes(uint64_t count, uint64_t each_bytes)
{
    uint64_t bytes;

    return checked_multiply(count, each_bytes, &bytes) ? bytes : UINT64_MAX;
}

#endif
