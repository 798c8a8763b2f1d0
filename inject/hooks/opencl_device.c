#include "inject/hooks/opencl_device.h"

#include "inject/hooks/backing.h"
#include "inject/hooks/loader.h"

#define DEVICE_LIMIT 64

/* The device that this thread used last. */
static THREAD_LOCAL struct {
    cl_device_id id;
    uint16_t number;
    bool is_cpu;
} known;

/* Its place in its own platform. Listing the others would start drivers that were not in use. */
static uint16_t device_number(cl_device_id device)
{
    __typeof__(clGetDeviceInfo) *get_info = IMPORT(clGetDeviceInfo);
    __typeof__(clGetDeviceIDs) *list = IMPORT(clGetDeviceIDs);
    cl_platform_id platform;
    cl_device_id devices[DEVICE_LIMIT];
    cl_uint count;

    if (!get_info || !list ||
        get_info(device, CL_DEVICE_PLATFORM, sizeof(void *), &platform, NULL) != CL_SUCCESS ||
        list(platform, CL_DEVICE_TYPE_ALL, DEVICE_LIMIT, devices, &count) != CL_SUCCESS)
        return 0;
    for (uint16_t i = 0; i < count && i < DEVICE_LIMIT; i++) {
        if (devices[i] == device)
            return i;
    }
    return 0;
}

static bool is_cpu(cl_device_id device)
{
    __typeof__(clGetDeviceInfo) *get_info = IMPORT(clGetDeviceInfo);
    cl_ulong type;

    return get_info && get_info(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL) == CL_SUCCESS &&
           (type & CL_DEVICE_TYPE_CPU);
}

static void learn_device(cl_device_id device)
{
    known.id = device;
    known.number = device_number(device);
    known.is_cpu = is_cpu(device);
    /* An installable driver's objects begin with the address of its table of functions. */
    if (known.is_cpu)
        backing_watch_driver(*(const void *const *)device);
}

void opencl_describe_device(cl_context context, struct trace_record *record)
{
    __typeof__(clGetContextInfo) *get_info = IMPORT(clGetContextInfo);
    cl_device_id devices[DEVICE_LIMIT];

    if (!get_info ||
        get_info(context, CL_CONTEXT_DEVICES, sizeof(devices), devices, NULL) != CL_SUCCESS)
        return;
    if (devices[0] != known.id)
        learn_device(devices[0]);
    record->device = known.number;
    if (known.is_cpu)
        record->flags |= TRACE_IN_HEAP;
}
