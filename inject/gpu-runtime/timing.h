/* Timing launches of the original code, with a pair of events for each and no waiting. */
#ifndef GPU_RUNTIME_TIMING_H
#define GPU_RUNTIME_TIMING_H

#include "inject/gpu-runtime/call.h"

/* Passes the launch on. `name` must live as long as the process. */
CUresult timing_launch(const struct call *call, const char *name, uint64_t threads,
                       CUstream stream);
/* Waits for the launches whose times are not yet in the journal. */
void timing_collect_all(void);

#endif
