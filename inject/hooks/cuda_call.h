/* What the hooks of CUDA's driver API have in common. */
#ifndef HOOKS_CUDA_CALL_H
#define HOOKS_CUDA_CALL_H

#include "inject/hooks/hook.h"
#include "target/api/cuda.h"

#define INTERCEPT_CUDA(...) INTERCEPT(API_CUDA, CUresult, CUDA_ERROR_NOT_INITIALIZED, __VA_ARGS__)

/* Whether the process has ever had a context. */
bool cuda_has_made_context(void);
/* False where the thread has no context. */
bool cuda_current(CUcontext *context, CUdevice *device);
/* Sets the record's device and owner from the thread's context, if the call is traced. */
void cuda_locate(struct call *call);

/*
 * These end the call and return `result`. They report only a success, or for an allocation a lack
 * of memory. The caller reads the function's out-parameters only on success too.
 */
CUresult cuda_allocated(struct call *call, CUresult result, enum memory_kind kind, uint64_t address,
                        uint64_t bytes);
CUresult cuda_finish(struct call *call, CUresult result, enum trace_type type, uint64_t address);

#endif
