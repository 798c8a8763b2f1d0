/* The program's allocations, for tools to attribute addresses to. */
#ifndef GPU_RUNTIME_BUFFERS_H
#define GPU_RUNTIME_BUFFERS_H

#include "inject/gpu-runtime/call.h"

/* One that is freed while a launch is in flight is still found, until this is called. */
void buffers_drop_freed(void);
void buffers_forget_context(CUcontext context);

call_handler on_allocate, on_allocate_pitched, on_map, on_free;

#endif
