/* The runtime's own calls of the driver, which neither the hooks nor a tool see. */
#ifndef GPU_RUNTIME_DRIVER_H
#define GPU_RUNTIME_DRIVER_H

#include "base/error.h"
#include "inject/hooks/layer.h"
#include "target/api/cuda_launch.h"

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuGetErrorName) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxGetState) \
    X(cuCtxGetCurrent) X(cuCtxGetDevice) X(cuCtxPushCurrent_v2) X(cuCtxPopCurrent_v2) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal_v2) \
    X(cuLibraryGetGlobal) X(cuLibraryGetManaged) \
    X(cuKernelGetFunction) X(cuKernelGetLibrary) X(cuKernelGetName) \
    X(cuFuncGetModule) X(cuFuncGetName) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuLinkCreate_v2) X(cuLinkAddData_v2) X(cuLinkComplete) X(cuLinkDestroy) \
    X(cuMemAlloc_v2) X(cuMemFree_v2) X(cuMemHostAlloc) X(cuMemFreeHost) \
    X(cuMemHostGetDevicePointer_v2) \
    X(cuMemcpyHtoDAsync_v2) X(cuMemcpyDtoHAsync_v2) X(cuMemcpyDtoDAsync_v2) \
    X(cuLaunchKernel) X(cuLaunchHostFunc) X(cuStreamCreate) X(cuStreamDestroy_v2) \
    X(cuStreamSynchronize) X(cuStreamIsCapturing) X(cuThreadExchangeStreamCaptureMode) \
    X(cuEventCreate) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) \
    X(cuEventElapsedTime) X(cuEventDestroy_v2) \
    X(cuGraphClone) X(cuGraphDestroy) X(cuGraphGetNodes) X(cuGraphNodeGetType) \
    X(cuGraphNodeFindInClone) X(cuGraphChildGraphNodeGetGraph) \
    X(cuGraphKernelNodeGetParams_v2) X(cuGraphKernelNodeSetParams_v2) \
    X(cuGraphInstantiateWithFlags) X(cuGraphExecDestroy)
/* clang-format on */

#define DRIVER_MEMBER(name) __typeof__(name) *(name);

/* NULL for what this driver lacks. */
struct driver {
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
};

extern struct driver driver;
extern struct layer_host host;

/* The result of a call. */
#define DRIVER(name, ...) (driver.name ? driver.name(__VA_ARGS__) : CUDA_ERROR_NOT_SUPPORTED)
/* Whether a call succeeds. */
#define DRIVER_OK(error, name, ...) driver_check(DRIVER(name, __VA_ARGS__), #name, error)

/*
 * Finds every function now, because a look-up under the runtime's lock could deadlock with a
 * library's constructor. The driver then stays loaded. False where the process has none.
 */
bool driver_open(const struct layer_host *lent);
/* NULL where it has no such function. */
void *driver_find(const char *symbol);

bool driver_check(CUresult result, const char *call, struct rtfit_error *error);

#endif
