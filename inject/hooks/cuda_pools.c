/* CUDA's stream-ordered memory. Its events take the time of the call, not of the stream. */
#include "inject/hooks/cuda_call.h"

/* In the _ptsz functions no stream means the thread's own. */
static CUstream own_by_default(CUstream stream)
{
    return stream ? stream : (CUstream)CU_STREAM_PER_THREAD;
}

static void begin(struct call *call, CUstream stream)
{
    call_begin(call, API_CUDA);
    call->record.stream = (uintptr_t)stream;
}

static CUresult trace_alloc(__typeof__(cuMemAllocAsync) *real, CUdeviceptr *address, size_t bytes,
                            CUstream stream, CUstream meant)
{
    struct call call;

    begin(&call, meant);
    CUresult result = real(address, bytes, stream);

    return cuda_allocated(&call, result, MEMORY_STREAM_ORDERED, result ? 0 : *address, bytes);
}
INTERCEPT_CUDA(cuMemAllocAsync, trace_alloc, (CUdeviceptr * address, size_t bytes, CUstream stream),
               (address, bytes, stream, stream));
INTERCEPT_CUDA(cuMemAllocAsync_ptsz, trace_alloc,
               (CUdeviceptr * address, size_t bytes, CUstream stream),
               (address, bytes, stream, own_by_default(stream)));

static CUresult trace_from_pool(__typeof__(cuMemAllocFromPoolAsync) *real, CUdeviceptr *address,
                                size_t bytes, CUmemoryPool pool, CUstream stream, CUstream meant)
{
    struct call call;

    begin(&call, meant);
    CUresult result = real(address, bytes, pool, stream);

    return cuda_allocated(&call, result, MEMORY_STREAM_ORDERED, result ? 0 : *address, bytes);
}
INTERCEPT_CUDA(cuMemAllocFromPoolAsync, trace_from_pool,
               (CUdeviceptr * address, size_t bytes, CUmemoryPool pool, CUstream stream),
               (address, bytes, pool, stream, stream));
INTERCEPT_CUDA(cuMemAllocFromPoolAsync_ptsz, trace_from_pool,
               (CUdeviceptr * address, size_t bytes, CUmemoryPool pool, CUstream stream),
               (address, bytes, pool, stream, own_by_default(stream)));

static CUresult trace_free(__typeof__(cuMemFreeAsync) *real, CUdeviceptr address, CUstream stream,
                           CUstream meant)
{
    struct call call;

    begin(&call, meant);
    return cuda_finish(&call, real(address, stream), TRACE_FREED, address);
}
INTERCEPT_CUDA(cuMemFreeAsync, trace_free, (CUdeviceptr address, CUstream stream),
               (address, stream, stream));
INTERCEPT_CUDA(cuMemFreeAsync_ptsz, trace_free, (CUdeviceptr address, CUstream stream),
               (address, stream, own_by_default(stream)));

/* A trim that keeps something is left out, since a replay would give back every empty pool. */
static CUresult trace_trim(__typeof__(cuMemPoolTrimTo) *real, CUmemoryPool pool, size_t kept_bytes)
{
    struct call call;

    if (kept_bytes > 0)
        return real(pool, kept_bytes);
    call_begin(&call, API_CUDA);
    cuda_locate(&call);
    call.record.kind = MEMORY_STREAM_ORDERED;
    return cuda_finish(&call, real(pool, kept_bytes), TRACE_TRIMMED, 0);
}
INTERCEPT_CUDA(cuMemPoolTrimTo, trace_trim, (CUmemoryPool pool, size_t kept_bytes),
               (pool, kept_bytes));
