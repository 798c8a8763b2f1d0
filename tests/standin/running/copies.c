/* Copies and fills. As with the driver, one to or from pageable memory is done with it on return.
 */
#include "running.h"

enum side {
    HOST,
    DEVICE,
};

/* Where the host keeps these bytes. NULL unless they are all in one allocation. */
static uint8_t *contents_at(uint64_t address, size_t bytes)
{
    struct extent extent;

    if (!contents_find(address, NULL, &extent) || address - extent.address + bytes > extent.bytes)
        return NULL;
    return extent.contents + (address - extent.address);
}

static CUresult copy(uint64_t to, enum side to_side, uint64_t from, enum side from_side,
                     size_t bytes, CUstream stream)
{
    struct work work = {.type = CU_GRAPH_NODE_TYPE_MEMCPY,
                        .context = current_context(),
                        .to = contents_at(to, bytes),
                        .from = contents_at(from, bytes),
                        .bytes = bytes};
    bool to_pageable = !work.to;

    if (bytes == 0)
        return CUDA_SUCCESS;
    if ((!work.to && to_side == DEVICE) || (!work.from && from_side == DEVICE))
        return refuse(CUDA_ERROR_INVALID_VALUE, "a copy of %zu bytes is out of bounds", bytes);
    if (!work.from) {
        work.data = must_copy((const void *)(uintptr_t)from, bytes);
        work.data_bytes = bytes;
    }
    if (to_pageable)
        work.to = (uint8_t *)(uintptr_t)to;
    CUresult result = stream_submit(stream, &work);

    return result == CUDA_SUCCESS && to_pageable && !stream_capture(stream)
               ? cuStreamSynchronize(stream)
               : result;
}

static CUresult fill(CUdeviceptr address, const void *value, size_t value_bytes, size_t count,
                     CUstream stream)
{
    struct work work = {.type = CU_GRAPH_NODE_TYPE_MEMSET,
                        .context = current_context(),
                        .data_bytes = value_bytes,
                        .to = contents_at(address, value_bytes * count),
                        .bytes = value_bytes * count};

    if (!work.to)
        return refuse(CUDA_ERROR_INVALID_VALUE, "a fill of %zu bytes is out of bounds", work.bytes);
    work.data = must_copy(value, value_bytes);
    return stream_submit(stream, &work);
}

static CUresult finished(CUresult result)
{
    return result == CUDA_SUCCESS ? cuStreamSynchronize(NULL) : result;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return copy(to, HOST, from, HOST, bytes, stream);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    return copy(to, DEVICE, (uintptr_t)from, HOST, bytes, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return copy((uintptr_t)to, HOST, from, DEVICE, bytes, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    return copy(to, DEVICE, from, DEVICE, bytes, stream);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    return finished(cuMemcpyAsync(to, from, bytes, NULL));
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes)
{
    return finished(cuMemcpyHtoDAsync_v2(to, from, bytes, NULL));
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes)
{
    return finished(cuMemcpyDtoHAsync_v2(to, from, bytes, NULL));
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    return cuMemcpyDtoDAsync_v2(to, from, bytes, NULL);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream)
{
    return fill(address, &value, sizeof(value), bytes, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream)
{
    return fill(address, &value, sizeof(value), count, stream);
}

CUresult cuMemsetD8_v2(CUdeviceptr address, unsigned char value, size_t bytes)
{
    return cuMemsetD8Async(address, value, bytes, NULL);
}

CUresult cuMemsetD32_v2(CUdeviceptr address, unsigned value, size_t count)
{
    return cuMemsetD32Async(address, value, count, NULL);
}
