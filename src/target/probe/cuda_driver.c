#include "target/probe/cuda_driver.h"

#include "base/array.h"

static struct {
    __typeof__(cuInit) *init;
    __typeof__(cuGetErrorName) *error_name;
    __typeof__(cuDeviceGetCount) *device_count;
    __typeof__(cuDeviceGet) *device;
    __typeof__(cuDeviceGetName) *device_name;
    __typeof__(cuDeviceGetAttribute) *attribute;
    __typeof__(cuCtxCreate_v2) *create_context;
    __typeof__(cuMemGetInfo_v2) *memory_info;
} cu;

static const struct library_function common_functions[] = {
    {"cuInit", &cu.init},
    {"cuGetErrorName", &cu.error_name},
    {"cuDeviceGetCount", &cu.device_count},
    {"cuDeviceGet", &cu.device},
    {"cuDeviceGetName", &cu.device_name},
    {"cuDeviceGetAttribute", &cu.attribute},
    {"cuCtxCreate_v2", &cu.create_context},
    {"cuMemGetInfo_v2", &cu.memory_info},
};

static CUdevice device;
static uint64_t context_bytes;
static size_t free_at_start_bytes;

bool cuda_check(CUresult result, const char *function, struct rtfit_error *error)
{
    const char *name = NULL;

    if (result == CUDA_SUCCESS)
        return true;
    if (result == CUDA_ERROR_NO_DEVICE)
        return FAIL(error, "the CUDA driver has no device");
    if (cu.error_name(result, &name) == CUDA_SUCCESS && name)
        return FAIL(error, "%s gave %s", function, name);
    return FAIL(error, "%s gave error %u", function, result);
}

static bool read_free(size_t *free_bytes, struct rtfit_error *error)
{
    size_t total_bytes;

    return cuda_check(cu.memory_info(free_bytes, &total_bytes), "cuMemGetInfo", error);
}

static bool choose_device(const char *argument, struct subject_facts *facts,
                          struct rtfit_error *error)
{
    uint64_t index;
    int count;
    int integrated;

    if (!cuda_check(cu.init(0), "cuInit", error) ||
        !cuda_check(cu.device_count(&count), "cuDeviceGetCount", error) ||
        !subject_device_index(argument, (uint64_t)count, &index, error) ||
        !cuda_check(cu.device(&device, (int)index), "cuDeviceGet", error) ||
        !cuda_check(cu.device_name(facts->name, sizeof(facts->name), device), "cuDeviceGetName",
                    error))
        return false;
    if (cu.attribute(&integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, device) == CUDA_SUCCESS)
        facts->shares_dram = integrated ? ANSWER_YES : ANSWER_NO;
    return true;
}

/*
 * Free memory can be read only from within a context, so what one costs is what a second one
 * takes. Where that cannot be seen, all that the device has in use is the bound on it.
 */
static bool make_context(struct rtfit_error *error)
{
    CUcontext context;
    size_t free_bytes;
    size_t total_bytes;

    if (!cuda_check(cu.create_context(&context, 0, device), "cuCtxCreate", error) ||
        !cuda_check(cu.memory_info(&free_bytes, &total_bytes), "cuMemGetInfo", error))
        return false;
    bool second = cu.create_context(&context, 0, device) == CUDA_SUCCESS;

    if (!read_free(&free_at_start_bytes, error))
        return false;
    context_bytes = second ? excess_u64(free_bytes, free_at_start_bytes) : 0;
    if (context_bytes == 0)
        context_bytes = excess_u64(total_bytes, free_bytes);
    return true;
}

bool cuda_open(const char *argument, const struct library_function *functions, size_t count,
               struct subject_facts *facts, struct rtfit_error *error)
{
    if (!library_load(CUDA_LIBRARY, common_functions, COUNT_OF(common_functions), error))
        return FAIL_AT(error, "no CUDA driver");
    if (!library_load(CUDA_LIBRARY, functions, count, error))
        return FAIL_AT(error, "the CUDA driver is too old");
    subject_set_gauge(facts, "cuMemGetInfo",
                      "That gauge covers the whole device, so other programs disturb it.");
    return choose_device(argument, facts, error) && make_context(error);
}

CUdevice cuda_device(void)
{
    return device;
}

uint64_t cuda_context_bytes(void)
{
    return context_bytes;
}

bool cuda_read_device(uint64_t *bytes, struct rtfit_error *error)
{
    size_t free_bytes;

    if (!read_free(&free_bytes, error))
        return false;
    *bytes = context_bytes + excess_u64(free_at_start_bytes, free_bytes);
    return true;
}
