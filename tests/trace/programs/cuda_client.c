/* Uses the CUDA driver API as a program that links it does. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"
#include "target/api/cuda.h"

#define THREADS 4
#define ROUNDS 20000

static CUcontext context;

static CUdeviceptr take(size_t bytes)
{
    CUdeviceptr address;

    SUCCEEDS(cuMemAlloc_v2(&address, bytes));
    return address;
}

static void linear(void)
{
    static char own[700];
    CUdeviceptr address;
    size_t pitch;
    void *host;

    SUCCEEDS(cuMemFree_v2(take(100)));
    SUCCEEDS(cuMemAllocPitch_v2(&address, &pitch, 600, 3, 4));
    SUCCEEDS(cuMemFree_v2(address));
    SUCCEEDS(cuMemAllocManaged(&address, 300, CU_MEM_ATTACH_GLOBAL));
    SUCCEEDS(cuMemFree_v2(address));
    SUCCEEDS(cuMemAllocHost_v2(&host, 400));
    SUCCEEDS(cuMemFreeHost(host));
    SUCCEEDS(cuMemHostAlloc(&host, 500, 0));
    SUCCEEDS(cuMemFreeHost(host));
    SUCCEEDS(cuMemHostRegister_v2(own, sizeof(own), 0));
    SUCCEEDS(cuMemHostUnregister(own));
    take(5120 * MIB);
}

static void ordered(void)
{
    CUmemoryPool pool;
    CUdeviceptr address;

    SUCCEEDS(cuDeviceGetDefaultMemPool(&pool, 0));
    SUCCEEDS(cuMemAllocAsync(&address, 100, (CUstream)0x77));
    SUCCEEDS(cuMemFreeAsync(address, (CUstream)0x77));
    SUCCEEDS(cuMemAllocAsync_ptsz(&address, 200, NULL));
    SUCCEEDS(cuMemFreeAsync_ptsz(address, NULL));
    SUCCEEDS(cuMemPoolTrimTo(pool, 0));
    SUCCEEDS(cuMemAllocFromPoolAsync(&address, 300, pool, NULL));
    SUCCEEDS(cuCtxDestroy_v2(context));
}

/* The small allocations mark the order. */
static void mapped(void)
{
    CUmemAllocationProp properties = {.location = {CU_MEM_LOCATION_TYPE_DEVICE, 1}};
    const CUdeviceptr range = 1 << 30;
    CUmemGenericAllocationHandle handle;

    SUCCEEDS(cuMemCreate(&handle, 2 * MIB, &properties, 0));
    SUCCEEDS(cuMemMap(range + 2 * MIB, 2 * MIB, 0, handle, 0));
    SUCCEEDS(cuMemRelease(handle));
    take(1);
    SUCCEEDS(cuMemRetainAllocationHandle(&handle, (void *)(uintptr_t)(range + 2 * MIB)));
    SUCCEEDS(cuMemUnmap(range, 4 * MIB));
    take(2);
    SUCCEEDS(cuMemRelease(handle));
}

static void arrays(void)
{
    CUDA_ARRAY_DESCRIPTOR flat = {10, 20, CU_AD_FORMAT_FLOAT, 4};
    CUDA_ARRAY3D_DESCRIPTOR volume = {4, 5, 6, CU_AD_FORMAT_SNORM_INT16X4, 4};
    CUDA_ARRAY3D_DESCRIPTOR layers = {8, 4, 3, CU_AD_FORMAT_HALF, 1, CUDA_ARRAY3D_LAYERED};
    CUmipmappedArray pyramid;
    CUarray array;

    SUCCEEDS(cuArrayCreate_v2(&array, &flat));
    SUCCEEDS(cuArrayDestroy(array));
    SUCCEEDS(cuArray3DCreate_v2(&array, &volume));
    SUCCEEDS(cuMipmappedArrayCreate(&pyramid, &layers, 99));
    SUCCEEDS(cuMipmappedArrayDestroy(pyramid));
}

static void unknowable(void)
{
    CUDA_ARRAY_DESCRIPTOR video = {64, 64, CU_AD_FORMAT_NV12, 3};
    CUgraphNode node;
    CUarray array;

    SUCCEEDS(cuArrayCreate_v2(&array, &video));
    SUCCEEDS(cuGraphAddMemAllocNode(&node, NULL, NULL, 0, NULL));
}

static void graph(void)
{
    CUgraphNodeParams parameters = {getenv("ALLOCATES") ? CU_GRAPH_NODE_TYPE_MEM_ALLOC : 0};
    CUgraphNode node;

    SUCCEEDS(cuGraphAddNode_v2(&node, NULL, NULL, NULL, 0, &parameters));
}

static void modules(void)
{
    CUlibrary library;
    CUmodule module;

    SUCCEEDS(cuModuleLoadData(&module, "image"));
    SUCCEEDS(cuLibraryLoadData(&library, "image", NULL, NULL, 0, NULL, NULL, 0));
    SUCCEEDS(cuModuleUnload(module));
    SUCCEEDS(cuLibraryUnload(library));
    SUCCEEDS(cuCtxSetLimit(0, 8 * MIB));
}

static void primary(void)
{
    CUcontext second;

    SUCCEEDS(cuDevicePrimaryCtxRetain(&second, 1));
    SUCCEEDS(cuDevicePrimaryCtxRetain(&second, 1));
    SUCCEEDS(cuCtxPushCurrent_v2(second));
    take(100);
    SUCCEEDS(cuCtxPopCurrent_v2(&second));
    SUCCEEDS(cuDevicePrimaryCtxRelease_v2(1));
    take(200);
    SUCCEEDS(cuDevicePrimaryCtxRelease_v2(1));
}

static void mistakes(void)
{
    CUdeviceptr address = 42;

    errno = EDOM;
    REQUIRE(cuMemAlloc_v2(&address, (size_t)1 << 50) == CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(cuMemAlloc_v2(NULL, 100) == CUDA_ERROR_INVALID_VALUE);
    REQUIRE(cuMemFree_v2(address) == CUDA_ERROR_INVALID_VALUE);
    REQUIRE(cuArrayCreate_v2(&(CUarray){0}, NULL) == CUDA_ERROR_INVALID_VALUE);
    SUCCEEDS(cuMemFree_v2(0));
    REQUIRE(address == 42 && errno == EDOM);
}

/* The stand-in gives a freed address to the very next caller, whichever thread that is. */
static void *churn(void *size)
{
    SUCCEEDS(cuCtxSetCurrent(context));
    for (int i = 0; i < ROUNDS; i++)
        SUCCEEDS(cuMemFree_v2(take((size_t)size)));
    return NULL;
}

static void threads(void)
{
    pthread_t all[THREADS];

    take(512);
    for (size_t i = 0; i < THREADS; i++)
        SUCCEEDS(pthread_create(&all[i], NULL, churn, (void *)(i + 1)));
    for (size_t i = 0; i < THREADS; i++)
        SUCCEEDS(pthread_join(all[i], NULL));
}

static void leak(void)
{
    take(300);
}

static void family(void)
{
    take(100);
    if (fork() == 0) {
        SUCCEEDS(cuCtxCreate_v4(&context, NULL, 0, 1));
        take(200);
        _exit(0);
    }
    wait(NULL);
    execl("/proc/self/exe", "cuda-client", "leak", NULL);
}

static void crash(void)
{
    take(100);
    take(200);
    raise(SIGKILL);
}

static void pinned(void)
{
    void *host;

    SUCCEEDS(cuMemAllocHost_v2(&host, 64 * MIB));
    memset(host, 1, 64 * MIB);
    if (getenv("LINGER"))
        linger();
    SUCCEEDS(cuMemFreeHost(host));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(linear),  SCENARIO(ordered),    SCENARIO(mapped),
        SCENARIO(arrays),  SCENARIO(unknowable), SCENARIO(modules),
        SCENARIO(primary), SCENARIO(mistakes),   SCENARIO(threads),
        SCENARIO(leak),    SCENARIO(family),     SCENARIO(crash),
        SCENARIO(pinned),  SCENARIO(graph),      {0},
    };

    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuCtxCreate_v2(&context, 0, 0));
    return run_scenario(scenarios, argv[argc > 0]);
}
