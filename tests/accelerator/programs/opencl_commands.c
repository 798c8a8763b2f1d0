/*
 * opencl-commands STEP...
 *
 * Gives OpenCL commands of known sizes, and exits with 1 where a result is wrong. Its buffers have
 * 64 KiB each. A number is that many copies of one.
 */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <rtfit/job.h>

#define BYTES ((size_t)65536)
#define ITEMS (BYTES / sizeof(cl_int))
#define CHECK(call) check(#call, call)

static const char source[] =
    "kernel void add(global const int *a, global int *b, global int *sum, long more) {\n"
    "    size_t i = get_global_id(0); sum[i] = a[i] + b[i] + more; }\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
/* Read and written, read only, and written only. */
static cl_mem plain, constant, result;
static cl_int host[ITEMS];
static cl_int status;

static void check(const char *call, cl_int code)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "%s gave %d\n", call, code);
    exit(2);
}

static cl_mem make_buffer(cl_mem_flags flags)
{
    cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BYTES, host, &status);

    CHECK(status);
    return buffer;
}

static void set_up(void)
{
    cl_platform_id platform;

    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    CHECK(status);
    for (size_t i = 0; i < ITEMS; i++)
        host[i] = (cl_int)i;
    plain = make_buffer(CL_MEM_READ_WRITE);
    constant = make_buffer(CL_MEM_READ_ONLY);
    result = make_buffer(CL_MEM_WRITE_ONLY);
}

static void set_arguments(cl_mem a, cl_mem b)
{
    cl_long more = 5;

    if (!kernel) {
        cl_program program =
            clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, NULL);

        CHECK(clBuildProgram(program, 1, &device, "-cl-kernel-arg-info", NULL, NULL));
        kernel = clCreateKernel(program, "add", NULL);
    }
    CHECK(clSetKernelArg(kernel, 0, sizeof(void *), &a));
    CHECK(clSetKernelArg(kernel, 1, sizeof(void *), &b));
    CHECK(clSetKernelArg(kernel, 2, sizeof(void *), &result));
    CHECK(clSetKernelArg(kernel, 3, sizeof(more), &more));
}

static void run_kernel(size_t items)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, (size_t[]){64}, 0, NULL, NULL));
}

/* The kernel reads two buffers and writes one, which is then read. */
static void add(void)
{
    static cl_int sums[ITEMS];

    set_arguments(plain, constant);
    run_kernel(ITEMS);
    CHECK(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, BYTES, sums, 0, NULL, NULL));
    if (sums[100] != 205)
        exit(1);
}

/* 4 KiB of a buffer, which the kernel may also write, and then 8 KiB of shared memory as well. */
static void add_parts(void)
{
    cl_mem part = clCreateSubBuffer(plain, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, 4096}, NULL);
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 8192, 0);

    set_arguments(constant, part);
    run_kernel(64);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, shared + 1024));
    run_kernel(128);
    CHECK(clFinish(queue));
}

static void add_own_memory(void)
{
    set_arguments(plain, constant);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, host));
    run_kernel(64);
    CHECK(clFinish(queue));
}

static void map(cl_map_flags flags, size_t bytes)
{
    void *address =
        clEnqueueMapBuffer(queue, plain, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, &status);

    CHECK(status);
    CHECK(clEnqueueUnmapMemObject(queue, plain, address, 0, NULL, NULL));
}

static void transfer(void)
{
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {20, 10, 1};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 32, 32};
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape,
                                 NULL, &status);
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 8192, 0);

    CHECK(status);
    CHECK(clEnqueueWriteBuffer(queue, plain, CL_FALSE, 0, 1000, host, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(queue, plain, result, 0, 0, 2000, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(queue, result, "", 1, 0, 3000, 0, NULL, NULL));
    CHECK(clEnqueueCopyBufferRect(queue, plain, result, origin, origin, region, 0, 0, 0, 0, 0, NULL,
                                  NULL));
    map(CL_MAP_READ, 4000);
    map(CL_MAP_WRITE, 5000);
    map(CL_MAP_WRITE_INVALIDATE_REGION, 6000);
    CHECK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemFill(queue, shared, "", 1, 7000, 0, NULL, NULL));
    if (clEnqueueCopyBuffer(queue, plain, result, 0, 0, 2 * BYTES, 0, NULL, NULL) !=
        CL_INVALID_VALUE)
        exit(1);
    CHECK(clFinish(queue));
}

static void copy(cl_command_queue in, cl_event after, cl_event *event)
{
    static __typeof__(clEnqueueCopyBuffer) *found;

    /* As bindings do. */
    if (!found)
        found = (__typeof__(found))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clEnqueueCopyBuffer");
    CHECK(found(in, constant, result, 0, 0, BYTES, after != NULL, after ? &after : NULL, event));
}

/*
 * Queues ten copies behind an event that it sets 200 ms later, and prints the nanoseconds from then
 * until all are done. With `any_order` it is a barrier that holds them.
 */
static void copy_when_told(cl_command_queue_properties any_order)
{
    cl_command_queue held = clCreateCommandQueue(context, device, any_order, NULL);
    cl_event go = clCreateUserEvent(context, NULL);
    struct timespec times[2];

    if (any_order)
        CHECK(clEnqueueBarrierWithWaitList(held, 1, &go, NULL));
    for (size_t i = 0; i < 10; i++)
        copy(held, i == 0 && !any_order ? go : NULL, NULL);
    usleep(200000);
    clock_gettime(CLOCK_MONOTONIC, &times[0]);
    CHECK(clSetUserEventStatus(go, CL_COMPLETE));
    CHECK(clFinish(held));
    clock_gettime(CLOCK_MONOTONIC, &times[1]);
    printf("%ld\n",
           (times[1].tv_sec - times[0].tv_sec) * 1000000000 + times[1].tv_nsec - times[0].tv_nsec);
}

/* The second copy has to end before the first may start. */
static void copy_out_of_order(void)
{
    cl_command_queue any =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    cl_event go = clCreateUserEvent(context, NULL);
    cl_event second;

    CHECK(status);
    copy(any, go, NULL);
    copy(any, NULL, &second);
    CHECK(clWaitForEvents(1, &second));
    CHECK(clSetUserEventStatus(go, CL_COMPLETE));
    CHECK(clFinish(any));
}

/* Sixteen page faults. */
static void touch(void)
{
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memset(pages, 1, BYTES);
    munmap(pages, BYTES);
}

/* Twelve jobs of two phases, each of one copy, after a fill that is in none. */
static void run_frames(void)
{
    CHECK(clEnqueueFillBuffer(queue, result, "", 1, 0, BYTES, 0, NULL, NULL));
    CHECK(clFinish(queue));
    for (int frame = 0; frame < 12; frame++) {
        usleep(2000);
        rtfit_job_begin();
        for (int phase = 0; phase < 2; phase++) {
            touch();
            copy(queue, NULL, NULL);
            CHECK(clFinish(queue));
        }
        rtfit_job_end();
    }
}

static void take_step(const char *step)
{
    if (strcmp(step, "add") == 0) {
        add();
    } else if (strcmp(step, "parts") == 0) {
        add_parts();
    } else if (strcmp(step, "own") == 0) {
        add_own_memory();
    } else if (strcmp(step, "transfer") == 0) {
        transfer();
    } else if (strcmp(step, "held") == 0) {
        copy_when_told(0);
    } else if (strcmp(step, "barrier") == 0) {
        copy_when_told(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    } else if (strcmp(step, "unordered") == 0) {
        copy_out_of_order();
    } else if (strcmp(step, "frames") == 0) {
        run_frames();
    } else if (strcmp(step, "hasty") == 0) {
        cl_event go = clCreateUserEvent(context, NULL);

        rtfit_job_begin();
        copy(queue, go, NULL);
        rtfit_job_end();
        usleep(50000);
        CHECK(clSetUserEventStatus(go, CL_COMPLETE));
        CHECK(clFinish(queue));
    } else if (strcmp(step, "abandon") == 0) {
        copy(queue, clCreateUserEvent(context, NULL), NULL);
        usleep(50000);
    } else {
        for (long count = strtol(step, NULL, 10); count > 0; count--)
            copy(queue, NULL, NULL);
        CHECK(clFinish(queue));
    }
}

int main(int argc, char **argv)
{
    set_up();
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    return 0;
}
