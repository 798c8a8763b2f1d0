/*
 * Finds the host pages behind a buffer of a driver that runs on the CPU, such as PoCL or lavapipe,
 * so that they are not counted a second time as heap. Such drivers take them with an aligned
 * allocation, either inside the call or when the buffer is first used.
 */
#ifndef HOOKS_BACKING_H
#define HOOKS_BACKING_H

#include "inject/hooks/call.h"

/* Call before the real function, and backing_report once the allocation has been reported. */
void backing_begin(void);
void backing_report(const struct call *call);

/* From now on, aligned allocations by the object that holds `address` may be buffers' pages. */
void backing_watch_driver(const void *address);

/* Tells of a successful aligned allocation by the code at `caller`. */
void backing_note(const void *block, size_t bytes, const void *caller);

#endif
