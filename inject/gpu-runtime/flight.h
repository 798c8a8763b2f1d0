/*
 * The one batch of a process whose patched code may be running. A thread reads its records and
 * ends it. The program is held up only for a bounded time, because the kernel may be waiting for
 * it: for a flag that the host sets, or for a later launch.
 *
 * Every function here is called with the runtime's lock, and those that wait let go of it.
 */
#ifndef GPU_RUNTIME_FLIGHT_H
#define GPU_RUNTIME_FLIGHT_H

#include "inject/gpu-runtime/batch.h"

/* Waits until none is in flight, or the one that is has had its time. */
void flight_wait(void);
/* Waits, without a limit, until none runs code of this source, as the driver does to unload it. */
void flight_wait_for_source(const struct source *source);
bool flight_is_running(void);
/* Where one is in flight, refuses the launches of another and returns true. */
bool flight_turns_away(struct batch *batch);

/*
 * Makes the program's call with `patched` for one of its arguments, while none is in flight, and
 * takes the batch. Where this fails, nothing has run and the batch stays the caller's.
 */
bool flight_start(struct batch *batch, const struct call *call, size_t argument, void *patched,
                  struct rtfit_error *error);

/* Ends the one in this context, or with NULL in any, with no results. It touches no GPU memory. */
void flight_abandon(CUcontext context, const char *event);
/* For a child of fork. */
void flight_forget(void);

#endif
