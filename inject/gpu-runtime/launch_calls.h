/* The calls that launch one kernel. */
#ifndef GPU_RUNTIME_LAUNCH_CALLS_H
#define GPU_RUNTIME_LAUNCH_CALLS_H

#include "inject/gpu-runtime/call.h"

call_handler on_launch, on_extended_launch, on_old_launch;

#endif
