/*
 * timed-calls malloc|cuda|opencl|spawn COUNT FILE: makes COUNT allocations and frees from 16 sites,
 * 12 to 27 frames deep, or starts COUNT processes. Appends the nanoseconds that each pair took.
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "target/api/cuda.h"
#include "target/api/opencl.h"

#define SITES 16
#define LEAST_DEPTH 6

static cl_context opencl_context;
/* Keeps the compiler from removing an allocation, or turning a call into a jump. */
static void *volatile kept;

static void use_malloc(void)
{
    kept = malloc(100);
    free(kept);
}

static void use_cuda(void)
{
    CUdeviceptr address;

    if (cuMemAlloc_v2(&address, 100) != CUDA_SUCCESS || cuMemFree_v2(address) != CUDA_SUCCESS)
        abort();
}

static void use_opencl(void)
{
    if (clReleaseMemObject(clCreateBuffer(opencl_context, 0, 100, NULL, NULL)) != CL_SUCCESS)
        abort();
}

static void spawn(void)
{
    char *const argv[] = {"/bin/true", NULL};

    if (posix_spawn(NULL, argv[0], NULL, NULL, argv, environ) != 0 || wait(NULL) < 0)
        abort();
}

__attribute__((noinline)) static void at_depth(long depth, void (*use)(void))
{
    if (depth == 0)
        use();
    else
        at_depth(depth - 1, use);
    kept = NULL;
}

static void (*prepare(const char *what))(void)
{
    cl_platform_id platform;
    cl_device_id device;
    CUdeviceptr address;
    CUcontext context;

    /* One buffer stays, so that the stand-in's pool does. */
    if (strcmp(what, "cuda") == 0)
        return cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuMemAlloc_v2(&address, 1) ? NULL
                                                                                         : use_cuda;
    if (strcmp(what, "opencl") != 0)
        return strcmp(what, "spawn") == 0 ? spawn : use_malloc;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return NULL;
    opencl_context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    return use_opencl;
}

int main(int argc, char **argv)
{
    void (*use)(void) = argc == 4 ? prepare(argv[1]) : NULL;
    FILE *out = use ? fopen(argv[3], "a") : NULL;

    if (!out)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    uint64_t start_ns = clock_now_ns();

    for (long i = 0; i < count; i++)
        at_depth(LEAST_DEPTH + i % SITES, use);
    fprintf(out, "%.1f\n", (double)(clock_now_ns() - start_ns) / (double)count);
    return fclose(out) != 0;
}
