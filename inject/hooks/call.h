/* One intercepted call, from before the real function runs until its events have been written. */
#ifndef HOOKS_CALL_H
#define HOOKS_CALL_H

#include "inject/hooks/emit.h"

struct call {
    /* The hook fills in what it knows. */
    struct trace_record record;
    /*
     * False with no tracer, and inside another call of the same API: that is a loader or a layer
     * passing the program's call on.
     */
    bool traced;
};

void call_begin(struct call *call, enum allocation_api api);
/* Writes the record as an event of `type`, with the program's stack, if the call is traced. */
void call_report(struct call *call, enum trace_type type, uint64_t address);
void call_end(const struct call *call);

/* Whether this thread is between call_begin and call_end for `api`. */
bool call_in_progress(enum allocation_api api);

/* The size of `count` things. One that overflows, and so was refused, is as large as can be. */
static inline uint64_t total_bytes(uint64_t count, uint64_t each_bytes)
{
    uint64_t bytes;

    return checked_multiply(count, each_bytes, &bytes) ? bytes : UINT64_MAX;
}

#endif
