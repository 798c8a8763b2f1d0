/*
 * The one run of a recording that has the traffic tool in it. Its times mean nothing, so each
 * launch of a timed run takes the counts of the same launch here: the nth of the same kernel.
 */
#ifndef TARGET_GPU_COUNTED_RUN_H
#define TARGET_GPU_COUNTED_RUN_H

#include "base/map.h"
#include "recording/gpu.h"
#include "target/gpu/session.h"
#include "target/launch.h"

#define NO_LAUNCH SIZE_MAX

/* One launch call: a kernel, or a whole graph. */
struct counted_launch {
    struct gpu_traffic traffic;
    /* As in struct gpu_launch, or NULL for none. */
    char *uncounted;
    /* Its instrumented kernels whose results have not been read. */
    size_t awaited_results;
    /* Its call has returned, and it has not been seen to end. */
    bool running;
    /* The next of the same kernel. */
    size_t next;
};

struct counted_kernel {
    char *name;
    size_t first;
    size_t last;
};

/* Zero is empty. */
struct counted_run {
    struct gpu_session session;
    ARRAY_OF(struct counted_launch) launches;
    ARRAY_OF(struct counted_kernel) kernels;
    /* From a process and its call's number to a launch. */
    struct map calls;
    /* What may have gone uncounted, each followed by "; ". */
    char gaps[512];
};

/* Runs the program. Fails where it does, or launches nothing. */
bool counted_run_make(const struct invocation *invocation, bool any_status, struct counted_run *run,
                      struct rtfit_error *error);
/* NULL where there is none of this name. */
struct counted_kernel *counted_run_find(const struct counted_run *run, const char *kernel);
/* Stores the traffic of each buffer, in the recording's open run. */
bool counted_run_store_buffers(const struct counted_run *run, struct recording *recording,
                               struct rtfit_error *error);
void counted_run_release(struct counted_run *run);

#endif
