/* The allocation calls. Arrays, and memory for mapping by hand, only get a handle. */
#include "standin.h"

#define PITCH_BYTES 512

static uint64_t release_threshold;
static _Atomic uint64_t last_handle;
static _Atomic uint64_t last_mapped;

static CUresult take(enum heap heap, CUdeviceptr *address, size_t bytes)
{
    uint64_t taken;
    CUresult result =
        address ? allocator_take(heap, current_context(), bytes, &taken) : CUDA_ERROR_INVALID_VALUE;

    if (result != CUDA_SUCCESS)
        return result;
    device_note_memory(heap, taken, bytes);
    *address = taken;
    return CUDA_SUCCESS;
}

static CUresult give_back(uint64_t address)
{
    device_forget_memory(address);
    return allocator_give_back(address);
}

static CUresult check(bool valid)
{
    if (!current_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    if (!current_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    *total_bytes = settings.total_bytes;
    *free_bytes = settings.total_bytes - allocator_used_bytes(current_context()->device);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    return take(HEAP_DEVICE, address, bytes);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width_bytes, size_t height,
                            unsigned element_bytes)
{
    (void)element_bytes;
    *pitch = (width_bytes + PITCH_BYTES - 1) / PITCH_BYTES * PITCH_BYTES;
    return take(HEAP_DEVICE, address, *pitch * height);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags)
{
    return flags ? take(HEAP_MANAGED, address, bytes) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    return give_back(address);
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes)
{
    CUdeviceptr taken;
    CUresult result = take(HEAP_PINNED, &taken, bytes);

    if (result == CUDA_SUCCESS)
        *address = (void *)(uintptr_t)taken;
    return result;
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags)
{
    (void)flags;
    return cuMemAllocHost_v2(address, bytes);
}

CUresult cuMemFreeHost(void *address)
{
    return give_back((uintptr_t)address);
}

CUresult cuMemHostRegister_v2(void *address, size_t bytes, unsigned flags)
{
    (void)flags;
    device_note_memory(HEAP_PINNED, (uintptr_t)address, bytes);
    return check(address && bytes);
}

CUresult cuMemHostUnregister(void *address)
{
    device_forget_memory((uintptr_t)address);
    return check(address);
}

CUresult cuCtxSynchronize(void)
{
    CUresult result = device_finish();

    allocator_trim(release_threshold);
    return result == CUDA_SUCCESS ? check(true) : result;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream)
{
    (void)stream;
    return take(HEAP_ORDERED, address, bytes);
}

CUresult cuMemAllocAsync_ptsz(CUdeviceptr *address, size_t bytes, CUstream stream)
{
    return cuMemAllocAsync(address, bytes, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream)
{
    return pool ? cuMemAllocAsync(address, bytes, stream) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    (void)stream;
    return give_back(address);
}

CUresult cuMemFreeAsync_ptsz(CUdeviceptr address, CUstream stream)
{
    return cuMemFreeAsync(address, stream);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device)
{
    (void)device;
    *pool = (CUmemoryPool)&release_threshold;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    if (!pool || attribute != CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)
        return CUDA_ERROR_NOT_SUPPORTED;
    *(uint64_t *)value = allocator_ordered_bytes();
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    if (!pool || attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        return CUDA_ERROR_NOT_SUPPORTED;
    release_threshold = *(const uint64_t *)value;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes)
{
    allocator_trim(kept_bytes);
    return check(pool);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    static _Thread_local CUstreamCaptureMode current;
    CUstreamCaptureMode previous = current;

    current = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *parameters)
{
    (void)graph;
    (void)parameters;
    *node = (CUgraphNode)(uintptr_t)++last_handle;
    return check(after || count == 0);
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                           const CUgraphEdgeData *edges, size_t count,
                           CUgraphNodeParams *parameters)
{
    return edges || !parameters ? CUDA_ERROR_INVALID_VALUE
                                : cuGraphAddMemAllocNode(node, graph, after, count, NULL);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
                     const CUmemAllocationProp *properties, unsigned long long flags)
{
    *handle = ++last_handle;
    return check(bytes && properties && !flags);
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    last_mapped = handle;
    return check(address && bytes && !offset && !flags);
}

/* It knows only the latest mapping. */
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address)
{
    *handle = last_mapped;
    return check(address);
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes)
{
    return check(address && bytes);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    return check(handle);
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    *array = (CUarray)(uintptr_t)++last_handle;
    return check(shape);
}

CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    *array = (CUarray)(uintptr_t)++last_handle;
    return check(shape);
}

CUresult cuArrayDestroy(CUarray array)
{
    return check(array);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned levels)
{
    *array = (CUmipmappedArray)(uintptr_t)++last_handle;
    return check(shape && levels);
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array)
{
    return check(array);
}
