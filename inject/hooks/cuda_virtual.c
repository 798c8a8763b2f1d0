/* CUDA's memory for mapping by hand. It lasts until it is both released and unmapped. */
#include "inject/hooks/cuda_call.h"
#include "inject/hooks/cuda_gauge.h"

static CUresult trace_create(__typeof__(cuMemCreate) *real, CUmemGenericAllocationHandle *handle,
                             size_t bytes, const CUmemAllocationProp *properties,
                             unsigned long long flags)
{
    struct call call;
    CUcontext context;
    CUdevice device;

    call_begin(&call, API_CUDA);
    CUresult result = real(handle, bytes, properties, flags);

    call.record.kind = MEMORY_VIRTUAL;
    call.record.bytes = bytes;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        call_report(&call, TRACE_REFUSED, 0);
    if (result == CUDA_SUCCESS && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE) {
        call.record.device = (uint16_t)properties->location.id;
        if (call.traced && cuda_current(&context, &device) && device == properties->location.id)
            call.record.observed_bytes = cuda_observe(device);
    }
    return cuda_finish(&call, result, TRACE_MADE, result ? 0 : *handle ^ TRACE_PHYSICAL_TAG);
}
INTERCEPT_CUDA(cuMemCreate, trace_create,
               (CUmemGenericAllocationHandle * handle, size_t bytes,
                const CUmemAllocationProp *properties, unsigned long long flags),
               (handle, bytes, properties, flags));

static CUresult trace_retain(__typeof__(cuMemRetainAllocationHandle) *real,
                             CUmemGenericAllocationHandle *handle, void *address)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(handle, address);

    return cuda_finish(&call, result, TRACE_RETAINED, result ? 0 : *handle ^ TRACE_PHYSICAL_TAG);
}
INTERCEPT_CUDA(cuMemRetainAllocationHandle, trace_retain,
               (CUmemGenericAllocationHandle * handle, void *address), (handle, address));

static CUresult trace_release(__typeof__(cuMemRelease) *real, CUmemGenericAllocationHandle handle)
{
    struct call call;

    call_begin(&call, API_CUDA);
    call.record.kind = MEMORY_VIRTUAL;
    return cuda_finish(&call, real(handle), TRACE_FREED, handle ^ TRACE_PHYSICAL_TAG);
}
INTERCEPT_CUDA(cuMemRelease, trace_release, (CUmemGenericAllocationHandle handle), (handle));

static CUresult trace_map(__typeof__(cuMemMap) *real, CUdeviceptr address, size_t bytes,
                          size_t offset, CUmemGenericAllocationHandle handle,
                          unsigned long long flags)
{
    struct call call;

    call_begin(&call, API_CUDA);
    call.record.owner = handle ^ TRACE_PHYSICAL_TAG;
    return cuda_finish(&call, real(address, bytes, offset, handle, flags), TRACE_MAPPED, address);
}
INTERCEPT_CUDA(cuMemMap, trace_map,
               (CUdeviceptr address, size_t bytes, size_t offset,
                CUmemGenericAllocationHandle handle, unsigned long long flags),
               (address, bytes, offset, handle, flags));

static CUresult trace_unmap(__typeof__(cuMemUnmap) *real, CUdeviceptr address, size_t bytes)
{
    struct call call;

    call_begin(&call, API_CUDA);
    call.record.bytes = bytes;
    return cuda_finish(&call, real(address, bytes), TRACE_UNMAPPED, address);
}
INTERCEPT_CUDA(cuMemUnmap, trace_unmap, (CUdeviceptr address, size_t bytes), (address, bytes));
