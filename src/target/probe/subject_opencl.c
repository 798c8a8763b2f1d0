/* OpenCL buffers. The API has no addresses and no gauge, so both come from mapping them. */
#include "base/array.h"
#include "target/api/opencl.h"
#include "target/probe/library.h"
#include "target/probe/mappings.h"
#include "target/probe/subject.h"

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

static struct {
    __typeof__(clGetPlatformIDs) *platforms;
    __typeof__(clGetDeviceIDs) *devices;
    __typeof__(clGetDeviceInfo) *device_info;
    __typeof__(clCreateContext) *create_context;
    __typeof__(clCreateCommandQueue) *create_queue;
    __typeof__(clCreateBuffer) *create_buffer;
    __typeof__(clEnqueueMapBuffer) *map;
    __typeof__(clEnqueueUnmapMemObject) *unmap;
    __typeof__(clFinish) *finish;
    __typeof__(clReleaseMemObject) *release;
} cl;

static const struct library_function functions[] = {
    {"clGetPlatformIDs", &cl.platforms},
    {"clGetDeviceIDs", &cl.devices},
    {"clGetDeviceInfo", &cl.device_info},
    {"clCreateContext", &cl.create_context},
    {"clCreateCommandQueue", &cl.create_queue},
    {"clCreateBuffer", &cl.create_buffer},
    {"clEnqueueMapBuffer", &cl.map},
    {"clEnqueueUnmapMemObject", &cl.unmap},
    {"clFinish", &cl.finish},
    {"clReleaseMemObject", &cl.release},
};

static cl_context context;
static cl_command_queue queue;

static bool check(cl_int status, const char *function, struct rtfit_error *error)
{
    return status == CL_SUCCESS || FAIL(error, "%s gave error %d", function, status);
}

/* Devices are numbered through all the platforms. */
static bool choose_device(const char *argument, cl_device_id *device, struct rtfit_error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id devices[MAX_DEVICES];
    cl_uint platform_count = 0;
    cl_uint device_count = 0;
    uint64_t index;

    if (cl.platforms(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS ||
        platform_count == 0)
        return FAIL(error, "no OpenCL driver: the loader finds no platform");
    for (cl_uint i = 0; i < min_u64(platform_count, MAX_PLATFORMS); i++) {
        cl_uint room = MAX_DEVICES - device_count;
        cl_uint found;

        if (cl.devices(platforms[i], CL_DEVICE_TYPE_ALL, room, &devices[device_count], &found) ==
            CL_SUCCESS)
            device_count += (cl_uint)min_u64(found, room);
    }
    if (!subject_device_index(argument, device_count, &index, error))
        return false;
    *device = devices[index];
    return true;
}

static void describe(cl_device_id device, struct subject_facts *facts)
{
    cl_uint unified;

    cl.device_info(device, CL_DEVICE_NAME, sizeof(facts->name), facts->name, NULL);
    if (cl.device_info(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(unified), &unified, NULL) ==
        CL_SUCCESS)
        facts->shares_dram = unified ? ANSWER_YES : ANSWER_NO;
    subject_set_gauge(facts, MAPPINGS_GAUGE, MAPPINGS_UNSEEN);
}

static bool open_opencl(const char *argument, struct subject_facts *facts,
                        struct rtfit_error *error)
{
    cl_device_id device;
    cl_int status;

    if (!library_load(OPENCL_LIBRARY, functions, COUNT_OF(functions), error))
        return FAIL_AT(error, "no OpenCL driver");
    if (!choose_device(argument, &device, error) || !mappings_set_origin(error))
        return false;
    describe(device, facts);
    context = cl.create_context(NULL, 1, &device, NULL, NULL, &status);
    if (!check(status, "clCreateContext", error))
        return false;
    queue = cl.create_queue(context, device, 0, &status);
    return check(status, "clCreateCommandQueue", error);
}

/* Mapping also makes a driver that waits for a buffer's first use allocate it. */
static bool allocate(struct trial_call *call, struct rtfit_error *error)
{
    cl_int status;
    cl_mem buffer = cl.create_buffer(context, CL_MEM_READ_WRITE, call->bytes, NULL, &status);

    if (!check(status, "clCreateBuffer", error))
        return false;
    void *address = cl.map(queue, buffer, 1, CL_MAP_READ, 0, call->bytes, 0, NULL, NULL, &status);

    call->handle = (uintptr_t)buffer;
    call->address = (uintptr_t)address;
    return check(status, "clEnqueueMapBuffer", error) &&
           check(cl.unmap(queue, buffer, address, 0, NULL, NULL), "clEnqueueUnmapMemObject",
                 error) &&
           check(cl.finish(queue), "clFinish", error);
}

static bool release(const struct trial_call *allocation, struct rtfit_error *error)
{
    return check(cl.release((cl_mem)(uintptr_t)allocation->handle), "clReleaseMemObject", error);
}

const struct subject opencl_subject = {
    "opencl", open_opencl, {allocate, release, mappings_writable_bytes}};
