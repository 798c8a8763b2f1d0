/* What allocations hold. Device memory is kept apart from its address, so the host cannot touch it.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "running.h"

#define UNWRITTEN_BYTE 0xa5

struct allocation {
    struct extent extent;
    /* NULL for memory that the host shares. */
    CUcontext context;
    /* The context whose end frees it. */
    CUcontext maker;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(struct allocation) allocations;

void device_note_memory(enum heap heap, uint64_t address, uint64_t bytes)
{
    struct allocation allocation = {{address, bytes, (uint8_t *)(uintptr_t)address}};
    struct rtfit_error error;

    if (heap == HEAP_DEVICE || heap == HEAP_ORDERED)
        allocation = (struct allocation){{address, bytes, NULL}, current_context()};
    allocation.maker = current_context();
    pthread_mutex_lock(&lock);
    if (!ARRAY_PUSH(&allocations, allocation, &error))
        abort();
    pthread_mutex_unlock(&lock);
}

static void forget(uint64_t address, CUcontext context)
{
    device_finish();
    pthread_mutex_lock(&lock);
    for (size_t i = allocations.count; i-- > 0;) {
        struct allocation *allocation = &allocations.items[i];

        if (context ? allocation->maker != context : allocation->extent.address != address)
            continue;
        if (allocation->context)
            free(allocation->extent.contents);
        *allocation = allocations.items[--allocations.count];
    }
    pthread_mutex_unlock(&lock);
}

void device_forget_memory(uint64_t address)
{
    forget(address, NULL);
}

void device_forget_context(CUcontext context)
{
    forget(0, context);
}

bool contents_find(uint64_t address, CUcontext context, struct extent *extent)
{
    bool found = false;

    pthread_mutex_lock(&lock);
    for (size_t i = 0; !found && i < allocations.count; i++) {
        struct extent *candidate = &allocations.items[i].extent;
        CUcontext owner = allocations.items[i].context;

        found = address - candidate->address < candidate->bytes &&
                (!context || !owner || owner == context);
        if (found && !candidate->contents)
            candidate->contents =
                memset(must_allocate(candidate->bytes), UNWRITTEN_BYTE, candidate->bytes);
        if (found)
            *extent = *candidate;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *host, unsigned flags)
{
    struct extent extent;

    *address = (uintptr_t)host;
    return !flags && contents_find(*address, NULL, &extent) ? CUDA_SUCCESS
                                                            : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *bytes, CUdeviceptr address)
{
    struct extent extent;

    if (!contents_find(address, NULL, &extent))
        return CUDA_ERROR_NOT_FOUND;
    if (base)
        *base = extent.address;
    if (bytes)
        *bytes = extent.bytes;
    return CUDA_SUCCESS;
}
