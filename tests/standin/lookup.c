/* cuGetProcAddress, which gives the newest form of a function that the caller's version knows. */
#include <string.h>

#include "standin.h"

/* A name's later forms come after its earlier ones. */
static const struct entry entries[] = {
    ENTRY(cuArray3DCreate_v2, 3020),
    ENTRY(cuArrayCreate_v2, 3020),
    ENTRY(cuArrayDestroy, 0),
    ENTRY(cuCtxCreate_v2, 3020),
    ENTRY(cuCtxCreate_v3, 11040),
    ENTRY(cuCtxCreate_v4, 12050),
    ENTRY(cuCtxDestroy_v2, 4000),
    ENTRY(cuCtxGetCurrent, 0),
    ENTRY(cuCtxGetDevice, 0),
    ENTRY(cuCtxPopCurrent_v2, 4000),
    ENTRY(cuCtxPushCurrent_v2, 4000),
    ENTRY(cuCtxSetCurrent, 0),
    ENTRY(cuCtxSetLimit, 0),
    ENTRY(cuCtxSynchronize, 0),
    ENTRY(cuDeviceGet, 0),
    ENTRY(cuDeviceGetAttribute, 0),
    ENTRY(cuDeviceGetCount, 0),
    ENTRY(cuDeviceGetDefaultMemPool, 0),
    ENTRY(cuDeviceGetName, 0),
    ENTRY(cuDevicePrimaryCtxGetState, 0),
    ENTRY(cuDevicePrimaryCtxRelease_v2, 11000),
    ENTRY(cuDevicePrimaryCtxReset_v2, 11000),
    ENTRY(cuDevicePrimaryCtxRetain, 0),
    ENTRY(cuDriverGetVersion, 0),
    ENTRY(cuGetErrorName, 0),
    ENTRY(cuGetProcAddress, 0),
    ENTRY(cuGetProcAddress_v2, 12000),
    ENTRY(cuGraphAddMemAllocNode, 0),
    ENTRY(cuGraphAddNode_v2, 12030),
    ENTRY(cuInit, 0),
    ENTRY(cuLibraryLoadData, 0),
    ENTRY(cuLibraryUnload, 0),
    ENTRY(cuMemAllocAsync, 0),
    ENTRY(cuMemAllocAsync_ptsz, 0),
    ENTRY(cuMemAllocFromPoolAsync, 0),
    ENTRY(cuMemAllocHost_v2, 3020),
    ENTRY(cuMemAllocManaged, 0),
    ENTRY(cuMemAllocPitch_v2, 3020),
    ENTRY(cuMemAlloc_v2, 3020),
    ENTRY(cuMemCreate, 0),
    ENTRY(cuMemFreeAsync, 0),
    ENTRY(cuMemFreeAsync_ptsz, 0),
    ENTRY(cuMemFreeHost, 0),
    ENTRY(cuMemFree_v2, 3020),
    ENTRY(cuMemGetInfo_v2, 3020),
    ENTRY(cuMemHostAlloc, 0),
    ENTRY(cuMemHostRegister_v2, 6050),
    ENTRY(cuMemHostUnregister, 0),
    ENTRY(cuMemMap, 0),
    ENTRY(cuMemPoolGetAttribute, 0),
    ENTRY(cuMemPoolSetAttribute, 0),
    ENTRY(cuMemPoolTrimTo, 0),
    ENTRY(cuMemRelease, 0),
    ENTRY(cuMemRetainAllocationHandle, 0),
    ENTRY(cuMemUnmap, 0),
    ENTRY(cuMemsetD8_v2, 3020),
    ENTRY(cuMipmappedArrayCreate, 0),
    ENTRY(cuMipmappedArrayDestroy, 0),
    ENTRY(cuModuleGetLoadingMode, 0),
    ENTRY(cuModuleLoadData, 0),
    ENTRY(cuModuleUnload, 0),
    ENTRY(cuStreamSynchronize, 0),
    ENTRY(cuThreadExchangeStreamCaptureMode, 0),
};

static bool answers(const struct entry *entry, const char *name, int version, uint64_t flags)
{
    if (strncmp(entry->symbol, name, strlen(name)) != 0 || version < entry->since)
        return false;
    const char *suffix = entry->symbol + strlen(name);

    if (strstr(suffix, "_ptsz"))
        return flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    return suffix[0] == '\0' || suffix[0] == '_';
}

static void *look_up(const char *name, int version, uint64_t flags)
{
    void *function = NULL;

    for (size_t i = 0; i < sizeof(entries) / sizeof(entries[0]); i++) {
        if (answers(&entries[i], name, version, flags))
            function = entries[i].function;
    }
    for (const struct entry *entry = device_entries; entry->symbol; entry++) {
        if (answers(entry, name, version, flags))
            function = entry->function;
    }
    return function;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    log_call(name, version, __builtin_return_address(0));
    *function = look_up(name, version, flags);
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    log_call(name, version, __builtin_return_address(0));
    *function = look_up(name, version, flags);
    if (status)
        *status = *function == NULL;
    return CUDA_SUCCESS;
}
