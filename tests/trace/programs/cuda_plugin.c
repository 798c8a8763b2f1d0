/* A plug-in that links the CUDA driver, for a program that does not. */
#include <dlfcn.h>

#include "scenario.h"
#include "target/api/cuda.h"

__attribute__((visibility("default"))) void plugin_allocate(void)
{
    CUdeviceptr address;
    CUcontext context;

    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuCtxCreate_v2(&context, 0, 0));
    SUCCEEDS(cuMemAlloc_v2(&address, 1234));
    /* Only this library's own scope has the driver. */
    REQUIRE(dlsym(RTLD_DEFAULT, "cuDeviceGetCount"));
    REQUIRE(dlsym(RTLD_DEFAULT, "cuMemAlloc_v2"));
    REQUIRE(dlsym(RTLD_NEXT, "cuDeviceGetCount"));
}
