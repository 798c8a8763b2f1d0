/* Devices and contexts. */
#include <stdio.h>
#include <stdlib.h>

#include "standin.h"

#define CONTEXT_LIMIT 64
#define STACK_LIMIT 8

/* The first are the devices' primary contexts. */
static struct cuda_context contexts[CONTEXT_LIMIT];
static _Atomic size_t context_count = DEVICE_COUNT;
static _Thread_local CUcontext stack[STACK_LIMIT];
static _Thread_local size_t top;

static bool is_device(CUdevice device)
{
    return device >= 0 && device < DEVICE_COUNT;
}

CUcontext current_context(void)
{
    return stack[top] && stack[top]->active ? stack[top] : NULL;
}

CUresult cuInit(unsigned flags)
{
    log_call("cuInit", 0, __builtin_return_address(0));
    return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = (int)settings.version;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    static const char *const names[] = {
        [CUDA_ERROR_INVALID_VALUE] = "CUDA_ERROR_INVALID_VALUE",
        [CUDA_ERROR_OUT_OF_MEMORY] = "CUDA_ERROR_OUT_OF_MEMORY",
        [CUDA_ERROR_INVALID_IMAGE] = "CUDA_ERROR_INVALID_IMAGE",
        [CUDA_ERROR_NO_BINARY_FOR_GPU] = "CUDA_ERROR_NO_BINARY_FOR_GPU",
        [CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES] = "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
        [CUDA_ERROR_LAUNCH_FAILED] = "CUDA_ERROR_LAUNCH_FAILED",
    };

    *name = error <= CUDA_ERROR_LAUNCH_FAILED && names[error] ? names[error] : "CUDA_ERROR_UNKNOWN";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICE_COUNT;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return is_device(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, (size_t)size, "Stand-in %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = (int)settings.claimed_sm / 10;
    else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = (int)settings.claimed_sm % 10;
    else
        *value = attribute == CU_DEVICE_ATTRIBUTE_INTEGRATED ? (int)settings.integrated : 1;
    return is_device(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult context_charge(CUcontext context, int64_t bytes)
{
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (!allocator_charge(context->device, bytes))
        return CUDA_ERROR_OUT_OF_MEMORY;
    context->held_bytes += (uint64_t)bytes;
    return CUDA_SUCCESS;
}

static CUresult activate(CUcontext context, CUdevice device)
{
    context->device = device;
    CUresult result = context_charge(context, (int64_t)settings.context_bytes);

    context->active = result == CUDA_SUCCESS;
    return result;
}

static CUresult deactivate(CUcontext context)
{
    device_forget_context(context);
    allocator_drop_context(context);
    context->active = false;
    return context_charge(context, -(int64_t)context->held_bytes);
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    if (top + 1 == STACK_LIMIT)
        return CUDA_ERROR_INVALID_VALUE;
    stack[++top] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    if (context)
        *context = stack[top];
    stack[top] = NULL;
    top -= top > 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    stack[top] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = stack[top];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    if (!current_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    *device = current_context()->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    size_t index = context_count++;

    (void)flags;
    if (!is_device(device) || index >= CONTEXT_LIMIT)
        return CUDA_ERROR_INVALID_DEVICE;
    *context = &contexts[index];
    CUresult result = activate(*context, device);

    return result == CUDA_SUCCESS ? cuCtxPushCurrent_v2(*context) : result;
}

/* Stands for the driver's private ways to make a context, which the hooks cannot know. */
__attribute__((visibility("default"),
               alias("cuCtxCreate_v2"))) __typeof__(cuCtxCreate_v2) standin_create_context;

CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *affinities, int count,
                        unsigned flags, CUdevice device)
{
    return affinities || count ? CUDA_ERROR_NOT_SUPPORTED : cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                        CUdevice device)
{
    (void)parameters;
    return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
    if (stack[top] == context)
        cuCtxPopCurrent_v2(NULL);
    return deactivate(context);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    (void)limit;
    return context_charge(current_context(), (int64_t)value);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    if (!is_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    *context = &contexts[device];
    contexts[device].retained++;
    return contexts[device].active ? CUDA_SUCCESS : activate(*context, device);
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    if (!is_device(device) || contexts[device].retained == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    return --contexts[device].retained > 0 ? CUDA_SUCCESS : deactivate(&contexts[device]);
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    return is_device(device) ? deactivate(&contexts[device]) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    if (!is_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    *flags = 0;
    *active = contexts[device].active;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    *mode = settings.lazy ? CU_MODULE_LAZY_LOADING : CU_MODULE_EAGER_LOADING;
    return CUDA_SUCCESS;
}
