#include "gpu/sass/pool.h"

#include <sys/mman.h>

#include "base/number.h"

#define BLOCK_UNITS 16000

struct pool_block {
    struct pool_block *older;
    size_t used;
    size_t capacity;
    uint64_t units[];
};

static size_t block_bytes(size_t capacity)
{
    return sizeof(struct pool_block) + capacity * sizeof(uint64_t);
}

void *pool_take(struct pool *pool, size_t bytes, struct rtfit_error *error)
{
    struct pool_block *block = pool->newest;
    size_t units = divide_up(bytes, sizeof(uint64_t));

    if (!block || block->capacity - block->used < units) {
        size_t capacity = max_u64(units, BLOCK_UNITS);

        /* Faulting the pages in one by one would take longer than filling them. */
        block = mmap(NULL, block_bytes(capacity), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (block == MAP_FAILED) {
            (void)FAIL_NO_MEMORY(error);
            return NULL;
        }
        block->older = pool->newest;
        block->capacity = capacity;
        pool->newest = block;
    }
    block->used += units;
    return &block->units[block->used - units];
}

void pool_free(struct pool *pool)
{
    while (pool->newest) {
        struct pool_block *block = pool->newest;

        pool->newest = block->older;
        munmap(block, block_bytes(block->capacity));
    }
}
