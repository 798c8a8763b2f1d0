/* Launch gating for CUDA (target/gate/gate.h). */
#ifndef GPU_RUNTIME_GATING_H
#define GPU_RUNTIME_GATING_H

#include "inject/gpu-runtime/call.h"

/* Where there is a gate, makes what the stream is given next wait for it. */
void gating_hold(const char *name, uint64_t threads, CUstream stream);

#endif
