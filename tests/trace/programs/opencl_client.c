/* Uses OpenCL's memory objects. The buffers of 1, 2 and 3 bytes mark the order. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>

#include "scenario.h"

static cl_context context;
static cl_command_queue queue;

static cl_mem buffer(cl_mem_flags flags, size_t bytes, void *host)
{
    cl_mem memory = clCreateBuffer(context, flags, bytes, host, NULL);

    REQUIRE(memory);
    return memory;
}

static void references(void)
{
    cl_mem whole = buffer(0, 4096, NULL);
    cl_buffer_region region = {0, 128};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);

    SUCCEEDS(clRetainMemObject(whole));
    SUCCEEDS(clReleaseMemObject(whole));
    buffer(0, 1, NULL);
    SUCCEEDS(clReleaseMemObject(whole));
    buffer(0, 2, NULL);
    SUCCEEDS(clReleaseMemObject(part));
    buffer(0, 3, NULL);
}

static void kinds(void)
{
    static char own[200];
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 16, 8};
    cl_int status = 1;

    buffer(CL_MEM_ALLOC_HOST_PTR, 100, NULL);
    buffer(CL_MEM_USE_HOST_PTR, sizeof(own), own);
    REQUIRE(clCreateBufferWithProperties(context, NULL, 0, 300, NULL, &status) && status == 0);
    SUCCEEDS(clReleaseMemObject(clCreateImage(context, 0, &format, &shape, NULL, NULL)));
    REQUIRE(clCreateImage2D(context, 0, &format, 4, 4, 0, NULL, NULL));
    REQUIRE(clCreateImage3D(context, 0, &format, 4, 4, 4, 0, 0, NULL, NULL));
    shape = (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 32, .buffer = buffer(0, 512, NULL)};
    REQUIRE(clCreateImage(context, 0, &format, &shape, NULL, NULL));
    REQUIRE(!clCreateBuffer(context, 0, (size_t)1 << 50, NULL, NULL));
    REQUIRE(!clCreateBuffer(NULL, 0, 400, NULL, &status) && status == CL_INVALID_CONTEXT);
}

static void svm(void)
{
    void *later = clSVMAlloc(context, CL_MEM_READ_WRITE, 100, 0);

    clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 200, 0));
    SUCCEEDS(clEnqueueSVMFree(queue, 1, &later, NULL, NULL, 0, NULL, NULL));
    SUCCEEDS(clFinish(queue));
}

static void idle(void)
{
    linger();
}

static void filled(void)
{
    cl_mem memory = buffer(0, 128 * MIB, NULL);

    SUCCEEDS(clEnqueueFillBuffer(queue, memory, "patt", 4, 0, 128 * MIB, 0, NULL, NULL));
    SUCCEEDS(clFinish(queue));
    if (getenv("LINGER"))
        linger();
    SUCCEEDS(clReleaseMemObject(memory));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(references), SCENARIO(kinds), SCENARIO(svm), SCENARIO(idle), SCENARIO(filled), {0},
    };
    cl_platform_id platform;
    cl_device_id device;

    SUCCEEDS(clGetPlatformIDs(1, &platform, NULL));
    SUCCEEDS(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    REQUIRE(queue);
    return run_scenario(scenarios, argv[argc > 0]);
}
