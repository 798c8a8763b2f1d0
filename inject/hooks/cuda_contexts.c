/* What CUDA's contexts cost, and their end, which frees all that was allocated in them. */
#include "inject/hooks/cuda_call.h"
#include "inject/hooks/cuda_gauge.h"

/* Each device's primary context, from when its cost is reported until its end is. */
static _Atomic(CUcontext) primary_contexts[CUDA_DEVICE_LIMIT];
static _Atomic bool has_made_context;

bool cuda_has_made_context(void)
{
    return has_made_context;
}

/* Returns the gauge's reading. */
static uint64_t begin(struct call *call, CUdevice device)
{
    call_begin(call, API_CUDA);
    call->record.kind = MEMORY_CONTEXT;
    call->record.device = (uint16_t)device;
    return call->traced ? cuda_gauge(device, NULL) : NOT_RECORDED;
}

static CUresult finish(struct call *call, CUresult result, const CUcontext *context,
                       uint64_t before)
{
    struct trace_record *record = &call->record;

    if (call->traced && result == CUDA_SUCCESS) {
        has_made_context = true;
        record->owner = (uintptr_t)*context;
        cuda_gauge_charge(record, before, cuda_gauge(record->device, *context));
        /* No context is free, so a gauge that did not move was disturbed. */
        if (record->bytes == 0)
            record->bytes = NOT_RECORDED;
    }
    return cuda_finish(call, result, TRACE_MADE, record->owner ^ TRACE_CONTEXT_TAG);
}

static CUresult trace_create_v2(__typeof__(cuCtxCreate_v2) *real, CUcontext *context,
                                unsigned flags, CUdevice device)
{
    struct call call;
    uint64_t before = begin(&call, device);

    return finish(&call, real(context, flags, device), context, before);
}
INTERCEPT_CUDA(cuCtxCreate_v2, trace_create_v2,
               (CUcontext * context, unsigned flags, CUdevice device), (context, flags, device));

static CUresult trace_create_v3(__typeof__(cuCtxCreate_v3) *real, CUcontext *context,
                                CUexecAffinityParam *affinities, int count, unsigned flags,
                                CUdevice device)
{
    struct call call;
    uint64_t before = begin(&call, device);

    return finish(&call, real(context, affinities, count, flags, device), context, before);
}
INTERCEPT_CUDA(cuCtxCreate_v3, trace_create_v3,
               (CUcontext * context, CUexecAffinityParam *affinities, int count, unsigned flags,
                CUdevice device),
               (context, affinities, count, flags, device));

static CUresult trace_create_v4(__typeof__(cuCtxCreate_v4) *real, CUcontext *context,
                                CUctxCreateParams *parameters, unsigned flags, CUdevice device)
{
    struct call call;
    uint64_t before = begin(&call, device);

    return finish(&call, real(context, parameters, flags, device), context, before);
}
INTERCEPT_CUDA(cuCtxCreate_v4, trace_create_v4,
               (CUcontext * context, CUctxCreateParams *parameters, unsigned flags,
                CUdevice device),
               (context, parameters, flags, device));

static CUresult trace_destroy(__typeof__(cuCtxDestroy_v2) *real, CUcontext context)
{
    struct call call;

    call_begin(&call, API_CUDA);
    call.record.owner = (uintptr_t)context;
    return cuda_finish(&call, real(context), TRACE_OWNER_ENDED, 0);
}
INTERCEPT_CUDA(cuCtxDestroy_v2, trace_destroy, (CUcontext context), (context));

static bool primary_is_active(CUdevice device)
{
    __typeof__(cuDevicePrimaryCtxGetState) *get_state = IMPORT(cuDevicePrimaryCtxGetState);
    unsigned flags;
    int active;

    return !get_state || get_state(device, &flags, &active) != CUDA_SUCCESS || active;
}

static CUresult trace_retain(__typeof__(cuDevicePrimaryCtxRetain) *real, CUcontext *context,
                             CUdevice device)
{
    _Atomic(CUcontext) *primary = &primary_contexts[(unsigned)device % CUDA_DEVICE_LIMIT];
    struct call call;

    if (primary_is_active(device))
        return real(context, device);
    uint64_t before = begin(&call, device);
    CUresult result = real(context, device);

    /* Two threads may both have found it inactive. */
    if (call.traced && result == CUDA_SUCCESS && !atomic_exchange(primary, *context))
        return finish(&call, result, context, before);
    call_end(&call);
    return result;
}
INTERCEPT_CUDA(cuDevicePrimaryCtxRetain, trace_retain, (CUcontext * context, CUdevice device),
               (context, device));

static CUresult trace_release(__typeof__(cuDevicePrimaryCtxRelease) *real, CUdevice device)
{
    _Atomic(CUcontext) *primary = &primary_contexts[(unsigned)device % CUDA_DEVICE_LIMIT];
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(device);

    if (call.traced && result == CUDA_SUCCESS && !primary_is_active(device))
        call.record.owner = (uintptr_t)atomic_exchange(primary, NULL);
    if (call.record.owner)
        call_report(&call, TRACE_OWNER_ENDED, 0);
    call_end(&call);
    return result;
}
INTERCEPT_CUDA(cuDevicePrimaryCtxRelease, trace_release, (CUdevice device), (device));
INTERCEPT_CUDA(cuDevicePrimaryCtxRelease_v2, trace_release, (CUdevice device), (device));
INTERCEPT_CUDA(cuDevicePrimaryCtxReset, trace_release, (CUdevice device), (device));
INTERCEPT_CUDA(cuDevicePrimaryCtxReset_v2, trace_release, (CUdevice device), (device));

/* A larger stack or heap for kernels adds to the context. A smaller one is not taken off. */
static CUresult trace_limit(__typeof__(cuCtxSetLimit) *real, CUlimit limit, size_t value)
{
    static _Atomic uint64_t serial;
    struct call call;
    struct trace_record *record = &call.record;

    call_begin(&call, API_CUDA);
    cuda_locate(&call);
    uint64_t before = record->owner ? cuda_gauge(record->device, NULL) : NOT_RECORDED;
    CUresult result = real(limit, value);
    uint64_t after = record->owner ? cuda_gauge(record->device, NULL) : 0;

    record->kind = MEMORY_CONTEXT;
    if (record->owner)
        cuda_gauge_charge(record, before, after);
    return cuda_finish(&call, result, TRACE_MADE, after > before ? ++serial ^ TRACE_LIMIT_TAG : 0);
}
INTERCEPT_CUDA(cuCtxSetLimit, trace_limit, (CUlimit limit, size_t value), (limit, value));
