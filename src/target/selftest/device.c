#include "target/selftest/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "target/api/cuda_launch.h"
#include "target/probe/cuda_driver.h"

#define MAPPED_FOR_DEVICE 2
#define RING_ROOM (sizeof(struct rtfit_ring_header) + SELFTEST_RING_BYTES + RTFIT_RECORD_MAX_BYTES)

static struct {
    __typeof__(cuMemAlloc_v2) *allocate;
    __typeof__(cuMemHostAlloc) *allocate_host;
    __typeof__(cuMemHostGetDevicePointer_v2) *address_of;
    __typeof__(cuMemcpyHtoD_v2) *upload;
    __typeof__(cuMemcpyDtoH_v2) *download;
    __typeof__(cuLinkCreate_v2) *begin_link;
    __typeof__(cuLinkAddData_v2) *add_to_link;
    __typeof__(cuLinkComplete) *complete_link;
    __typeof__(cuLinkDestroy) *end_link;
    __typeof__(cuModuleLoadData) *load;
    __typeof__(cuModuleUnload) *unload;
    __typeof__(cuModuleGetFunction) *find;
    __typeof__(cuLaunchKernel) *launch;
    __typeof__(cuCtxSynchronize) *wait;
} cu;

static const struct library_function functions[] = {
    {"cuMemAlloc_v2", &cu.allocate},
    {"cuMemHostAlloc", &cu.allocate_host},
    {"cuMemHostGetDevicePointer_v2", &cu.address_of},
    {"cuMemcpyHtoD_v2", &cu.upload},
    {"cuMemcpyDtoH_v2", &cu.download},
    {"cuLinkCreate_v2", &cu.begin_link},
    {"cuLinkAddData_v2", &cu.add_to_link},
    {"cuLinkComplete", &cu.complete_link},
    {"cuLinkDestroy", &cu.end_link},
    {"cuModuleLoadData", &cu.load},
    {"cuModuleUnload", &cu.unload},
    {"cuModuleGetFunction", &cu.find},
    {"cuLaunchKernel", &cu.launch},
    {"cuCtxSynchronize", &cu.wait},
};

bool selftest_device_open(struct selftest_device *device, const char *number,
                          struct rtfit_error *error)
{
    struct subject_facts facts = {0};
    CUdeviceptr memory = 0;
    CUdeviceptr ring = 0;
    void *host = NULL;

    if (!cuda_open(number, functions, COUNT_OF(functions), &facts, error) ||
        !cuda_check(cu.allocate(&memory, sizeof(struct selftest_memory)), "cuMemAlloc", error) ||
        !cuda_check(cu.allocate_host(&host, RING_ROOM, MAPPED_FOR_DEVICE), "cuMemHostAlloc",
                    error) ||
        !cuda_check(cu.address_of(&ring, host, 0), "cuMemHostGetDevicePointer", error))
        return false;
    *device =
        (struct selftest_device){.memory_address = memory, .ring = host, .ring_address = ring};
    snprintf(device->name, sizeof(device->name), "%s", facts.name);
    return true;
}

static bool link_ptx(CUlinkState link, const char *ptx, void **cubin, size_t *bytes,
                     struct rtfit_error *error)
{
    void *linked = NULL;

    if (!cuda_check(cu.add_to_link(link, CU_JIT_INPUT_PTX, (void *)ptx, strlen(ptx) + 1, "selftest",
                                   0, NULL, NULL),
                    "cuLinkAddData", error) ||
        !cuda_check(cu.complete_link(link, &linked, bytes), "cuLinkComplete", error))
        return FAIL_AT(error, "the driver cannot compile kernels for sm_80 and later");
    *cubin = malloc(*bytes);
    if (!*cubin)
        return FAIL_NO_MEMORY(error);
    memcpy(*cubin, linked, *bytes);
    return true;
}

bool selftest_compile(const char *ptx, void **cubin, size_t *bytes, struct rtfit_error *error)
{
    CUlinkState link;

    if (!cuda_check(cu.begin_link(0, NULL, NULL, &link), "cuLinkCreate", error))
        return false;
    bool ok = link_ptx(link, ptx, cubin, bytes, error);

    cu.end_link(link);
    return ok;
}

static bool run(const struct selftest_device *device, CUfunction function,
                struct selftest_memory *memory, struct rtfit_error *error)
{
    uint64_t input = device->memory_address + offsetof(struct selftest_memory, input);
    uint64_t output = device->memory_address + offsetof(struct selftest_memory, output);
    uint32_t count = SELFTEST_COUNT;
    void *parameters[] = {&input, &output, &count};

    memset(device->ring, 0, RING_ROOM);
    device->ring->limit = SELFTEST_RING_BYTES - RTFIT_RECORD_MAX_BYTES;
    return cuda_check(cu.upload(device->memory_address, memory, sizeof(*memory)), "cuMemcpyHtoD",
                      error) &&
           cuda_check(cu.launch(function, SELFTEST_WORDS / SELFTEST_BLOCK_THREADS, 1, 1,
                                SELFTEST_BLOCK_THREADS, 1, 1, 0, NULL, parameters, NULL),
                      "cuLaunchKernel", error) &&
           cuda_check(cu.wait(), "cuCtxSynchronize", error) &&
           cuda_check(cu.download(memory, device->memory_address, sizeof(*memory)), "cuMemcpyDtoH",
                      error);
}

bool selftest_launch(const struct selftest_device *device, const void *cubin, const char *kernel,
                     struct selftest_memory *memory, struct rtfit_error *error)
{
    CUfunction function;
    CUmodule module;

    if (!cuda_check(cu.load(&module, cubin), "cuModuleLoadData", error))
        return false;
    bool ok = cuda_check(cu.find(&function, module, kernel), "cuModuleGetFunction", error) &&
              run(device, function, memory, error);

    cu.unload(module);
    return ok;
}
