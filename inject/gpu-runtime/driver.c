#include "inject/gpu-runtime/driver.h"

#include <dlfcn.h>

struct driver driver;
struct layer_host host;
static void *_Atomic library;

#define FIND(name) driver.name = (__typeof__(name) *)host.dlsym(found, #name);

bool driver_open(const struct layer_host *lent)
{
    if (library)
        return true;
    void *found = dlopen(CUDA_LIBRARY, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);

    if (!found)
        return false;
    /* Threads that come here together all store the same. */
    host = *lent;
    DRIVER_FUNCTIONS(FIND)
    /* Before CUDA 12 they take the start of the same structure. */
    if (!driver.cuGraphKernelNodeGetParams_v2) {
        driver.cuGraphKernelNodeGetParams_v2 = host.dlsym(found, "cuGraphKernelNodeGetParams");
        driver.cuGraphKernelNodeSetParams_v2 = host.dlsym(found, "cuGraphKernelNodeSetParams");
    }
    library = found;
    return true;
}

void *driver_find(const char *symbol)
{
    return host.dlsym(library, symbol);
}

bool driver_check(CUresult result, const char *call, struct rtfit_error *error)
{
    const char *name = NULL;

    if (result == CUDA_SUCCESS)
        return true;
    if (DRIVER(cuGetErrorName, result, &name) == CUDA_SUCCESS && name)
        return FAIL(error, "%s gave %s", call, name);
    return FAIL(error, "%s gave error %u", call, result);
}
