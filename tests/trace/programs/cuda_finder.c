/* Finds the CUDA driver at run time, in each of the ways that programs do, and allocates. */
#include <dlfcn.h>

#include "scenario.h"
#include "target/api/cuda.h"

#define FIND(handle, name) ((__typeof__(name) *)find(handle, #name))

static void *find(void *handle, const char *name)
{
    void *function = dlsym(handle, name);

    REQUIRE(function);
    return function;
}

static void *open_library(const char *name, int flags)
{
    void *handle = dlopen(name, RTLD_NOW | flags);

    REQUIRE(handle);
    return handle;
}

static void allocate_through(void *handle)
{
    CUdeviceptr address;
    CUcontext context;

    SUCCEEDS(FIND(handle, cuInit)(0));
    SUCCEEDS(FIND(handle, cuCtxCreate_v2)(&context, 0, 0));
    SUCCEEDS(FIND(handle, cuMemAlloc_v2)(&address, 1234));
}

static void by_handle(void)
{
    allocate_through(open_library(CUDA_LIBRARY, RTLD_LOCAL));
}

static void by_default(void)
{
    open_library(CUDA_LIBRARY, RTLD_GLOBAL);
    allocate_through(RTLD_DEFAULT);
}

static void by_next(void)
{
    open_library(CUDA_LIBRARY, RTLD_GLOBAL);
    allocate_through(RTLD_NEXT);
}

static void *open_plugin(int flags)
{
    void *plugin = open_library("cuda-plugin.so", flags);

    ((void (*)(void))find(plugin, "plugin_allocate"))();
    return plugin;
}

static void by_plugin(void)
{
    open_plugin(RTLD_LOCAL);
}

/* The driver comes back at another address. */
static void reloaded(void)
{
    SUCCEEDS(dlclose(open_plugin(RTLD_LOCAL)));
    open_library("libm.so.6", RTLD_LOCAL);
    open_plugin(RTLD_LOCAL);
}

static void *look_up(__typeof__(cuGetProcAddress) *get, const char *name, int version,
                     uint64_t flags)
{
    void *function = NULL;

    SUCCEEDS(get(name, &function, version, flags));
    return function;
}

static void by_cuda_11(void)
{
    __typeof__(cuGetProcAddress) *get = FIND(open_library(CUDA_LIBRARY, 0), cuGetProcAddress);
    CUdeviceptr address;
    CUcontext context;

    get = look_up(get, "cuGetProcAddress", 11030, 0);
    SUCCEEDS(((__typeof__(cuCtxCreate_v3) *)look_up(get, "cuCtxCreate", 11040, 0))(&context, NULL,
                                                                                   0, 0, 1));
    SUCCEEDS(((__typeof__(cuMemAlloc_v2) *)look_up(get, "cuMemAlloc", 11040, 0))(&address, 1234));
}

static void by_version(int version)
{
    __typeof__(cuGetProcAddress) *first = FIND(open_library(CUDA_LIBRARY, 0), cuGetProcAddress);
    __typeof__(cuGetProcAddress_v2) *get = look_up(first, "cuGetProcAddress", version, 0);
    __typeof__(cuCtxCreate_v4) *create;
    __typeof__(cuMemAllocAsync) *allocate;
    CUdriverProcAddressQueryResult status = 99;
    CUdeviceptr address;
    CUcontext context;

    SUCCEEDS(get("cuCtxCreate", (void **)&create, version, 0, &status));
    REQUIRE(status == 0);
    SUCCEEDS(get("cuMemAllocAsync", (void **)&allocate, version,
                 CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, NULL));
    SUCCEEDS(create(&context, NULL, 0, 1));
    SUCCEEDS(allocate(&address, 1234, NULL));
}

static void by_cuda_13(void)
{
    by_version(13000);
}

static void by_cuda_99(void)
{
    by_version(99000);
}

static void absent(void)
{
    REQUIRE(!dlsym(RTLD_DEFAULT, "cuMemAlloc_v2") && dlerror());
    REQUIRE(!dlsym(RTLD_NEXT, "clCreateBuffer") && dlerror());
    REQUIRE(!dlsym(dlopen(NULL, RTLD_NOW), "vkAllocateMemory") && dlerror());
}

static void deeply_bound(void)
{
    allocate_through(open_library(CUDA_LIBRARY, RTLD_LOCAL));
    open_plugin(RTLD_DEEPBIND);
}

/* dlvsym is not intercepted. Whether or not it finds the function, no call reaches the hooks. */
static void by_dlvsym(void)
{
    __typeof__(cuInit) *init = dlvsym(open_library(CUDA_LIBRARY, 0), "cuInit", "ANY");

    REQUIRE(!init || init(0) == CUDA_SUCCESS);
}

/* cuCtxCreate_v2 is asked for under a name that no hook has. */
static void hidden_context(void)
{
    void *driver = open_library(CUDA_LIBRARY, 0);
    CUdeviceptr address;
    CUcontext context;

    SUCCEEDS(
        ((__typeof__(cuCtxCreate_v2) *)find(driver, "standin_create_context"))(&context, 0, 0));
    SUCCEEDS(FIND(driver, cuMemAlloc_v2)(&address, 1234));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(by_handle),
        SCENARIO(by_default),
        SCENARIO(by_next),
        SCENARIO(by_plugin),
        SCENARIO(reloaded),
        SCENARIO(by_cuda_11),
        SCENARIO(by_cuda_13),
        SCENARIO(by_cuda_99),
        SCENARIO(absent),
        SCENARIO(deeply_bound),
        SCENARIO(by_dlvsym),
        SCENARIO(hidden_context),
        {0},
    };

    return run_scenario(scenarios, argv[argc > 0]);
}
