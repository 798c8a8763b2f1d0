#include "inject/hooks/cuda_call.h"

#include "inject/hooks/cuda_gauge.h"

bool cuda_current(CUcontext *context, CUdevice *device)
{
    __typeof__(cuCtxGetCurrent) *get_context = IMPORT(cuCtxGetCurrent);
    __typeof__(cuCtxGetDevice) *get_device = IMPORT(cuCtxGetDevice);

    return get_context && get_device && get_context(context) == CUDA_SUCCESS && *context &&
           get_device(device) == CUDA_SUCCESS;
}

void cuda_locate(struct call *call)
{
    CUcontext context;
    CUdevice device;

    if (call->traced && cuda_current(&context, &device)) {
        call->record.owner = (uintptr_t)context;
        call->record.device = (uint16_t)device;
    }
}

CUresult cuda_finish(struct call *call, CUresult result, enum trace_type type, uint64_t address)
{
    /* A request for no bytes may succeed and give nothing, and nothing may be freed. */
    bool is_nothing = address == 0 && (type == TRACE_MADE || type == TRACE_FREED);

    if (result == CUDA_SUCCESS && !is_nothing)
        call_report(call, type, address);
    call_end(call);
    return result;
}

CUresult cuda_allocated(struct call *call, CUresult result, enum memory_kind kind, uint64_t address,
                        uint64_t bytes)
{
    struct trace_record *record = &call->record;

    cuda_locate(call);
    record->kind = (uint8_t)kind;
    record->bytes = bytes;
    if (result == CUDA_SUCCESS && record->owner && kind != MEMORY_PINNED &&
        kind != MEMORY_REGISTERED)
        record->observed_bytes = cuda_observe(record->device);
    /* A pool belongs to its device, and outlives the context. */
    if (kind == MEMORY_STREAM_ORDERED)
        record->owner = 0;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        call_report(call, TRACE_REFUSED, 0);
    return cuda_finish(call, result, TRACE_MADE, address);
}
