#include "inject/gpu-runtime/contexts.h"

#include <stdlib.h>

#include "inject/gpu-runtime/buffers.h"
#include "inject/gpu-runtime/flight.h"
#include "inject/gpu-runtime/runtime.h"
#include "inject/gpu-runtime/sources.h"
#include "inject/gpu-runtime/timing.h"

static struct context *contexts;

static struct context *find(CUcontext handle)
{
    struct context *context = contexts;

    while (context && context->handle != handle)
        context = context->next;
    return context;
}

static struct context *find_or_add(CUcontext handle)
{
    struct context *context = find(handle);

    if (context)
        return context;
    context = calloc(1, sizeof(*context));
    if (!context)
        return NULL;
    *context = (struct context){.handle = handle, .next = contexts};
    contexts = context;
    if (runtime.file.tool.context_start)
        runtime.file.tool.context_start(handle);
    return context;
}

static void forget(struct context *context)
{
    struct context **link = &contexts;

    flight_abandon(context->handle, "its context ended");
    if (runtime.file.tool.context_end)
        runtime.file.tool.context_end(context->handle);
    sources_forget_context(context->handle);
    buffers_forget_context(context->handle);
    while (*link != context)
        link = &(*link)->next;
    *link = context->next;
    free(context);
}

CUcontext context_current_handle(void)
{
    CUcontext handle = NULL;

    return DRIVER(cuCtxGetCurrent, &handle) == CUDA_SUCCESS ? handle : NULL;
}

static bool learn_architecture(struct context *context, struct rtfit_error *error)
{
    int major = 0;
    int minor = 0;
    bool ok = DRIVER_OK(error, cuCtxGetDevice, &context->device) &&
              DRIVER_OK(error, cuDeviceGetAttribute, &major,
                        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, context->device) &&
              DRIVER_OK(error, cuDeviceGetAttribute, &minor,
                        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, context->device);

    context->sm = ok ? (unsigned)(10 * major + minor) : 0;
    return ok;
}

bool context_current(struct context **context, struct rtfit_error *error)
{
    CUcontext handle = context_current_handle();

    if (!handle)
        return FAIL(error, "the thread that launched it has no current context");
    *context = find_or_add(handle);
    if (!*context)
        return FAIL_NO_MEMORY(error);
    return (*context)->sm || learn_architecture(*context, error);
}

void contexts_say_ended(void)
{
    for (struct context *each = contexts; each && runtime.file.tool.context_end; each = each->next)
        runtime.file.tool.context_end(each->handle);
}

CUresult on_context_create(struct call *call)
{
    CUresult result = call_pass_on(call);

    if (result == CUDA_SUCCESS)
        find_or_add(*(CUcontext *)call_pointer(call, 0));
    return result;
}

CUresult on_primary_retain(struct call *call)
{
    CUresult result = call_pass_on(call);
    struct context *context = result ? NULL : find_or_add(*(CUcontext *)call_pointer(call, 0));

    if (context) {
        context->primary = true;
        context->device = (CUdevice)call->seen.arguments[1];
    }
    return result;
}

/* The lock is kept, so that no other thread is given the same handle before it is forgotten. */
static CUresult invoke_ending(const struct call *call)
{
    timing_collect_all();
    flight_wait();
    return call_invoke(call);
}

CUresult on_context_destroy(struct call *call)
{
    CUresult result = invoke_ending(call);
    struct context *context = find(call_pointer(call, 0));

    if (result == CUDA_SUCCESS && context)
        forget(context);
    return result;
}

static struct context *find_primary(CUdevice device)
{
    struct context *context = contexts;

    while (context && !(context->primary && context->device == device))
        context = context->next;
    return context;
}

CUresult on_primary_release(struct call *call)
{
    CUdevice device = (CUdevice)call->seen.arguments[0];
    unsigned flags;
    int active = 0;

    CUresult result = invoke_ending(call);
    struct context *context = find_primary(device);

    if (result == CUDA_SUCCESS && context &&
        DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &active) == CUDA_SUCCESS && !active)
        forget(context);
    return result;
}

/* The handle outlives a reset, and may be used again with no further call. */
CUresult on_primary_reset(struct call *call)
{
    CUresult result = invoke_ending(call);
    struct context *context = find_primary((CUdevice)call->seen.arguments[0]);

    if (result != CUDA_SUCCESS || !context)
        return result;
    struct context kept = {context->handle, context->device};

    forget(context);
    context = find_or_add(kept.handle);
    if (context) {
        context->primary = true;
        context->device = kept.device;
    }
    return result;
}
