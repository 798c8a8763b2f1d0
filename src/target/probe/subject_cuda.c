/* CUDA's device, managed, pinned and stream-ordered memory. */
#include "base/array.h"
#include "target/probe/cuda_driver.h"
#include "target/probe/mappings.h"

static struct {
    __typeof__(cuMemAlloc_v2) *allocate;
    __typeof__(cuMemAllocManaged) *allocate_managed;
    __typeof__(cuMemHostAlloc) *allocate_pinned;
    __typeof__(cuMemAllocAsync) *allocate_async;
    __typeof__(cuMemFree_v2) *release;
    __typeof__(cuMemFreeHost) *release_pinned;
    __typeof__(cuMemFreeAsync) *release_async;
    __typeof__(cuMemsetD8_v2) *fill;
    __typeof__(cuCtxSynchronize) *synchronize;
    __typeof__(cuDeviceGetDefaultMemPool) *default_pool;
    __typeof__(cuMemPoolGetAttribute) *pool_attribute;
} cu;

static CUmemoryPool pool;

static bool open_device(const char *argument, struct subject_facts *facts,
                        struct rtfit_error *error)
{
    static const struct library_function functions[] = {
        {"cuMemAlloc_v2", &cu.allocate},
        {"cuMemFree_v2", &cu.release},
    };

    return cuda_open(argument, functions, COUNT_OF(functions), facts, error);
}

static bool allocate_device(struct trial_call *call, struct rtfit_error *error)
{
    CUdeviceptr address = 0;
    CUresult result = cu.allocate(&address, call->bytes);

    call->address = address;
    return cuda_check(result, "cuMemAlloc", error);
}

static bool release_device(const struct trial_call *allocation, struct rtfit_error *error)
{
    return cuda_check(cu.release(allocation->address), "cuMemFree", error);
}

const struct subject cuda_subject = {
    "cuda", open_device, {allocate_device, release_device, cuda_read_device}};

static bool open_managed(const char *argument, struct subject_facts *facts,
                         struct rtfit_error *error)
{
    static const struct library_function functions[] = {
        {"cuMemAllocManaged", &cu.allocate_managed},
        {"cuMemFree_v2", &cu.release},
        {"cuMemsetD8_v2", &cu.fill},
        {"cuCtxSynchronize", &cu.synchronize},
    };

    return cuda_open(argument, functions, COUNT_OF(functions), facts, error);
}

/* Managed memory is taken on first touch, so the device touches all of it. */
static bool allocate_managed(struct trial_call *call, struct rtfit_error *error)
{
    CUdeviceptr address = 0;
    CUresult result = cu.allocate_managed(&address, call->bytes, CU_MEM_ATTACH_GLOBAL);

    call->address = address;
    return cuda_check(result, "cuMemAllocManaged", error) &&
           cuda_check(cu.fill(address, 0, call->bytes), "cuMemsetD8", error) &&
           cuda_check(cu.synchronize(), "cuCtxSynchronize", error);
}

const struct subject cuda_managed_subject = {
    "cuda-managed", open_managed, {allocate_managed, release_device, cuda_read_device}};

static bool open_pinned(const char *argument, struct subject_facts *facts,
                        struct rtfit_error *error)
{
    static const struct library_function functions[] = {
        {"cuMemHostAlloc", &cu.allocate_pinned},
        {"cuMemFreeHost", &cu.release_pinned},
    };

    if (!cuda_open(argument, functions, COUNT_OF(functions), facts, error))
        return false;
    subject_set_gauge(facts, MAPPINGS_GAUGE ", or else cuMemGetInfo", "");
    return mappings_set_origin(error);
}

static bool allocate_pinned(struct trial_call *call, struct rtfit_error *error)
{
    void *address = NULL;
    CUresult result = cu.allocate_pinned(&address, call->bytes, 0);

    call->address = (uintptr_t)address;
    return cuda_check(result, "cuMemHostAlloc", error);
}

static bool release_pinned(const struct trial_call *allocation, struct rtfit_error *error)
{
    return cuda_check(cu.release_pinned((void *)(uintptr_t)allocation->address), "cuMemFreeHost",
                      error);
}

/*
 * Pinned memory is the host's, so a device with memory of its own does not count it. Of the gauges,
 * cleanest first, the one used is the first that has ever moved.
 */
static bool read_pinned(uint64_t *bytes, struct rtfit_error *error)
{
    static size_t chosen = 2;
    struct mapped mapped;

    if (!cuda_read_device(bytes, error) || !mappings_read(&mapped, error))
        return false;
    const uint64_t gauges[] = {mapped.shared_bytes, *bytes - cuda_context_bytes(),
                               mapped.writable_bytes};

    for (size_t i = 0; i < chosen; i++) {
        if (gauges[i] > 0)
            chosen = i;
    }
    *bytes = cuda_context_bytes() + gauges[chosen];
    return true;
}

const struct subject cuda_pinned_subject = {
    "cuda-pinned", open_pinned, {allocate_pinned, release_pinned, read_pinned}};

static bool open_async(const char *argument, struct subject_facts *facts, struct rtfit_error *error)
{
    static const struct library_function functions[] = {
        {"cuMemAllocAsync", &cu.allocate_async},
        {"cuMemFreeAsync", &cu.release_async},
        {"cuDeviceGetDefaultMemPool", &cu.default_pool},
        {"cuMemPoolGetAttribute", &cu.pool_attribute},
    };

    if (!cuda_open(argument, functions, COUNT_OF(functions), facts, error))
        return false;
    subject_set_gauge(facts, "the default pool's RESERVED_MEM_CURRENT",
                      "It was probed on one stream that is never synchronised, so never trimmed.");
    return cuda_check(cu.default_pool(&pool, cuda_device()), "cuDeviceGetDefaultMemPool", error);
}

static bool allocate_async(struct trial_call *call, struct rtfit_error *error)
{
    CUdeviceptr address = 0;
    CUresult result = cu.allocate_async(&address, call->bytes, NULL);

    call->address = address;
    return cuda_check(result, "cuMemAllocAsync", error);
}

static bool release_async(const struct trial_call *allocation, struct rtfit_error *error)
{
    return cuda_check(cu.release_async(allocation->address, NULL), "cuMemFreeAsync", error);
}

static bool read_pool(uint64_t *bytes, struct rtfit_error *error)
{
    if (!cuda_check(cu.pool_attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, bytes),
                    "cuMemPoolGetAttribute", error))
        return false;
    *bytes += cuda_context_bytes();
    return true;
}

const struct subject cuda_async_subject = {
    "cuda-async", open_async, {allocate_async, release_async, read_pool}};
