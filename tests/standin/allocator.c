#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "standin.h"

struct block {
    uint64_t offset;
    uint64_t bytes;
};

struct pool {
    struct pool *next;
    enum heap heap;
    CUcontext context;
    CUdevice device;
    uint64_t address;
    uint64_t bytes;
    uint64_t used_bytes;
    size_t block_count;
    /* In the order of their offsets. */
    struct block blocks[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Oldest first. */
static struct pool *pools;
static _Atomic uint64_t used_bytes[DEVICE_COUNT];
static _Atomic uint64_t ordered_bytes;

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

bool allocator_charge(CUdevice device, int64_t bytes)
{
    if (atomic_fetch_add(&used_bytes[device], (uint64_t)bytes) + (uint64_t)bytes <=
        settings.total_bytes)
        return true;
    used_bytes[device] -= (uint64_t)bytes;
    return false;
}

uint64_t allocator_used_bytes(CUdevice device)
{
    return used_bytes[device];
}

uint64_t allocator_ordered_bytes(void)
{
    return ordered_bytes;
}

static int64_t device_bytes(enum heap heap, uint64_t bytes)
{
    return heap == HEAP_PINNED && !settings.integrated ? 0 : (int64_t)bytes;
}

/* On a multiple of the pool size, as the driver's are. 0 on failure. */
static uint64_t map_pool(enum heap heap, uint64_t bytes)
{
    const int reserve = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *room = mmap(NULL, bytes + settings.pool_bytes, PROT_NONE, reserve, -1, 0);

    if (room == MAP_FAILED)
        return 0;
    uint64_t lead = round_up((uintptr_t)room, settings.pool_bytes) - (uintptr_t)room;
    int flags = heap == HEAP_PINNED ? MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE : reserve;

    munmap(room, lead);
    munmap(room + lead + bytes, settings.pool_bytes - lead);
    if ((heap == HEAP_PINNED || heap == HEAP_MANAGED) &&
        mmap(room + lead, bytes, PROT_READ | PROT_WRITE, flags | MAP_FIXED, -1, 0) == MAP_FAILED)
        return 0;
    return (uintptr_t)room + lead;
}

static struct pool *new_pool(enum heap heap, CUcontext context, uint64_t request_bytes)
{
    uint64_t bytes = round_up(request_bytes, settings.pool_bytes);
    size_t capacity = bytes > settings.pool_bytes ? 1 : bytes / settings.granule_bytes;

    if (!allocator_charge(context->device, device_bytes(heap, bytes)))
        return NULL;
    struct pool *pool = malloc(sizeof(*pool) + capacity * sizeof(struct block));
    uint64_t address = map_pool(heap, bytes);

    if (!pool || !address)
        abort();
    *pool = (struct pool){NULL, heap, context, context->device, address, bytes};
    ordered_bytes += heap == HEAP_ORDERED ? bytes : 0;
    return pool;
}

static void drop_pool(struct pool **link)
{
    struct pool *pool = *link;

    *link = pool->next;
    allocator_charge(pool->device, -device_bytes(pool->heap, pool->bytes));
    ordered_bytes -= pool->heap == HEAP_ORDERED ? pool->bytes : 0;
    munmap((void *)(uintptr_t)pool->address, pool->bytes);
    free(pool);
}

/* 0 where there is no room. A pool that was made for one large request holds no other. */
static uint64_t first_fit(struct pool *pool, uint64_t bytes)
{
    uint64_t offset = 0;
    size_t at = 0;

    if (pool->used_bytes + bytes > pool->bytes ||
        (pool->bytes > settings.pool_bytes && pool->block_count > 0))
        return 0;
    for (; at < pool->block_count && pool->blocks[at].offset - offset < bytes; at++)
        offset = pool->blocks[at].offset + pool->blocks[at].bytes;
    if (offset + bytes > pool->bytes)
        return 0;
    memmove(&pool->blocks[at + 1], &pool->blocks[at],
            (pool->block_count++ - at) * sizeof(struct block));
    pool->blocks[at] = (struct block){offset, bytes};
    pool->used_bytes += bytes;
    return pool->address + offset;
}

CUresult allocator_take(enum heap heap, CUcontext context, uint64_t bytes, uint64_t *address)
{
    struct pool **link = &pools;
    uint64_t found = 0;

    if (!context || bytes == 0)
        return context ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_CONTEXT;
    if (bytes > settings.total_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    bytes = round_up(bytes, settings.granule_bytes);
    pthread_mutex_lock(&lock);
    for (; !found && *link; link = &(*link)->next) {
        if ((*link)->heap == heap && (*link)->context == context)
            found = first_fit(*link, bytes);
    }
    if (!found) {
        *link = new_pool(heap, context, bytes);
        found = *link ? first_fit(*link, bytes) : 0;
    }
    pthread_mutex_unlock(&lock);
    if (found)
        *address = found;
    return found ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static bool remove_block(struct pool *pool, uint64_t offset)
{
    for (size_t at = 0; at < pool->block_count; at++) {
        if (pool->blocks[at].offset != offset)
            continue;
        pool->used_bytes -= pool->blocks[at].bytes;
        memmove(&pool->blocks[at], &pool->blocks[at + 1],
                (--pool->block_count - at) * sizeof(struct block));
        return true;
    }
    return false;
}

CUresult allocator_give_back(uint64_t address)
{
    struct pool **link = &pools;

    pthread_mutex_lock(&lock);
    while (*link && address - (*link)->address >= (*link)->bytes)
        link = &(*link)->next;
    bool removed = *link && remove_block(*link, address - (*link)->address);

    if (removed && (*link)->block_count == 0 && (*link)->heap != HEAP_ORDERED)
        drop_pool(link);
    pthread_mutex_unlock(&lock);
    return removed || address == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void allocator_drop_context(CUcontext context)
{
    pthread_mutex_lock(&lock);
    for (struct pool **link = &pools; *link;) {
        if ((*link)->context == context && (*link)->heap != HEAP_ORDERED)
            drop_pool(link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&lock);
}

void allocator_trim(uint64_t kept_bytes)
{
    pthread_mutex_lock(&lock);
    for (struct pool **link = &pools; *link;) {
        if ((*link)->heap == HEAP_ORDERED && (*link)->block_count == 0 &&
            ordered_bytes > kept_bytes)
            drop_pool(link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&lock);
}
