#include "gpu/sass/pool.h"

#include <stdlib.h>

#include "base/number.h"

#define BLOCK_BYTES (256 * 1024)

struct pool_block {
    struct pool_block *older;
    size_t used;
    size_t capacity;
    uint64_t units[];
};

void *pool_take(struct pool *pool, size_t bytes, struct rtfit_error *error)
{
    struct pool_block *block = pool->newest;
    size_t units = divide_up(bytes, sizeof(uint64_t));

    if (!block || block->capacity - block->used < units) {
        size_t capacity = max_u64(units, BLOCK_BYTES / sizeof(uint64_t));

        block = calloc(1, sizeof(*block) + capacity * sizeof(uint64_t));
        if (!block) {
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
        free(block);
    }
}
