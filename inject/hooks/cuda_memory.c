/* CUDA's device, managed, pinned and registered memory. */
#include "inject/hooks/cuda_call.h"
#include "inject/hooks/cuda_gauge.h"

static CUresult trace_alloc(__typeof__(cuMemAlloc_v2) *real, CUdeviceptr *address, size_t bytes)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(address, bytes);

    return cuda_allocated(&call, result, MEMORY_DEVICE, result ? 0 : *address, bytes);
}
INTERCEPT_CUDA(cuMemAlloc_v2, trace_alloc, (CUdeviceptr * address, size_t bytes), (address, bytes));

static CUresult trace_pitched(__typeof__(cuMemAllocPitch_v2) *real, CUdeviceptr *address,
                              size_t *pitch, size_t width_bytes, size_t height,
                              unsigned element_bytes)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(address, pitch, width_bytes, height, element_bytes);

    return cuda_allocated(&call, result, MEMORY_DEVICE, result ? 0 : *address,
                          total_bytes(result ? width_bytes : *pitch, height));
}
INTERCEPT_CUDA(cuMemAllocPitch_v2, trace_pitched,
               (CUdeviceptr * address, size_t *pitch, size_t width_bytes, size_t height,
                unsigned element_bytes),
               (address, pitch, width_bytes, height, element_bytes));

static CUresult trace_managed(__typeof__(cuMemAllocManaged) *real, CUdeviceptr *address,
                              size_t bytes, unsigned flags)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(address, bytes, flags);

    call.record.flags = TRACE_ADDRESSABLE;
    return cuda_allocated(&call, result, MEMORY_MANAGED, result ? 0 : *address, bytes);
}
INTERCEPT_CUDA(cuMemAllocManaged, trace_managed,
               (CUdeviceptr * address, size_t bytes, unsigned flags), (address, bytes, flags));

static CUresult trace_free(__typeof__(cuMemFree_v2) *real, CUdeviceptr address)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_finish(&call, real(address), TRACE_FREED, address);
}
INTERCEPT_CUDA(cuMemFree_v2, trace_free, (CUdeviceptr address), (address));

/* Returns the resident size, where it is worth comparing afterwards, or NOT_RECORDED. */
static uint64_t begin_pinned(struct call *call, size_t bytes)
{
    call_begin(call, API_CUDA);
    call_expect_pages(call, bytes);
    return call->takes_pages ? own_resident_bytes() : NOT_RECORDED;
}

/* Some drivers' pinned pages are part of the process's resident size, and some are not. */
static CUresult finish_pinned(struct call *call, CUresult result, void *const *address,
                              size_t bytes, uint64_t resident_bytes)
{
    call->record.flags = TRACE_ADDRESSABLE;
    if (resident_bytes != NOT_RECORDED &&
        excess_u64(own_resident_bytes(), resident_bytes) >= bytes - bytes / 8)
        call->record.flags |= TRACE_IN_HEAP;
    return cuda_allocated(call, result, MEMORY_PINNED, result ? 0 : (uintptr_t)*address, bytes);
}

static CUresult trace_alloc_host(__typeof__(cuMemAllocHost_v2) *real, void **address, size_t bytes)
{
    struct call call;
    uint64_t resident_bytes = begin_pinned(&call, bytes);

    return finish_pinned(&call, real(address, bytes), address, bytes, resident_bytes);
}
INTERCEPT_CUDA(cuMemAllocHost_v2, trace_alloc_host, (void **address, size_t bytes),
               (address, bytes));

static CUresult trace_host_alloc(__typeof__(cuMemHostAlloc) *real, void **address, size_t bytes,
                                 unsigned flags)
{
    struct call call;
    uint64_t resident_bytes = begin_pinned(&call, bytes);

    return finish_pinned(&call, real(address, bytes, flags), address, bytes, resident_bytes);
}
INTERCEPT_CUDA(cuMemHostAlloc, trace_host_alloc, (void **address, size_t bytes, unsigned flags),
               (address, bytes, flags));

static CUresult trace_register(__typeof__(cuMemHostRegister_v2) *real, void *address, size_t bytes,
                               unsigned flags)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_allocated(&call, real(address, bytes, flags), MEMORY_REGISTERED, (uintptr_t)address,
                          bytes);
}
INTERCEPT_CUDA(cuMemHostRegister_v2, trace_register, (void *address, size_t bytes, unsigned flags),
               (address, bytes, flags));

static CUresult trace_free_host(__typeof__(cuMemFreeHost) *real, void *address)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_finish(&call, real(address), TRACE_FREED, (uintptr_t)address);
}
INTERCEPT_CUDA(cuMemFreeHost, trace_free_host, (void *address), (address));
INTERCEPT_CUDA(cuMemHostUnregister, trace_free_host, (void *address), (address));
