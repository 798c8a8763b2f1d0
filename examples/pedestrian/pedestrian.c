/* The buffers of GMAI's pedestrian detector, as OpenCL buffers. It computes nothing. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME_BYTES (640 * 480)
#define STAGES 30
#define FEATURES 7500

static cl_mem buffers[4 + STAGES + FEATURES];
static size_t buffer_count;

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "pedestrian: cannot %s (OpenCL error %d)\n", what, status);
    exit(1);
}

static void add_buffer(cl_context context, size_t bytes)
{
    cl_int status;

    buffers[buffer_count++] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check(status, "create a buffer");
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;

    check(clGetPlatformIDs(1, &platform, NULL), "find a platform; install pocl-opencl-icd");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);

    check(status, "create a context");
    add_buffer(context, FRAME_BYTES);
    add_buffer(context, FRAME_BYTES);
    add_buffer(context, 32);
    add_buffer(context, 480);
    for (int stage = 0; stage < STAGES; stage++)
        add_buffer(context, 8000);
    for (int feature = 0; feature < FEATURES; feature++)
        add_buffer(context, 84);

    while (buffer_count > 0)
        clReleaseMemObject(buffers[--buffer_count]);
    clReleaseContext(context);
    return 0;
}
