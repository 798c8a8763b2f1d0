/* Pool choice and fit, as searches of trees that are ordered to suit them. */
#include "memory/pools.h"

static bool uses_by_size(const struct hole_index *index)
{
    return index->pool_choice == POOL_CHOICE_BEST;
}

/* The smallest sufficient hole of all is also the best fit within its pool. */
static bool uses_by_pool(const struct hole_index *index)
{
    return index->pool_choice != POOL_CHOICE_BEST || index->fit != FIT_BEST;
}

/* Within a pool, the fit policy prefers the lowest rank and then the lowest address. */
static uint64_t rank_of(enum fit fit, uint64_t bytes)
{
    if (fit == FIT_BEST)
        return bytes;
    return fit == FIT_WORST ? UINT64_MAX - bytes : 0;
}

void hole_index_add(struct hole_index *index, struct hole *hole)
{
    const struct block *block = hole->block;
    uint64_t pool = block->pool->address;

    if (uses_by_pool(index)) {
        hole->by_pool.key =
            (struct hole_key){pool, rank_of(index->fit, block->bytes), block->address};
        hole->by_pool.bytes = block->bytes;
        index->by_pool = hole_tree_insert(index->by_pool, &hole->by_pool);
    }
    if (uses_by_size(index)) {
        hole->by_size.key = (struct hole_key){block->bytes, pool, block->address};
        hole->by_size.bytes = block->bytes;
        index->by_size = hole_tree_insert(index->by_size, &hole->by_size);
    }
}

void hole_index_remove(struct hole_index *index, struct hole *hole)
{
    if (uses_by_pool(index))
        index->by_pool = hole_tree_remove(index->by_pool, &hole->by_pool);
    if (uses_by_size(index))
        index->by_size = hole_tree_remove(index->by_size, &hole->by_size);
}

static struct block *block_at(struct hole_node *node, size_t node_offset)
{
    return node ? ((struct hole *)((char *)node - node_offset))->block : NULL;
}

static struct block *first_by_pool(const struct hole_index *index, uint64_t pool, uint64_t address,
                                   uint64_t bytes)
{
    struct hole_key from = {pool, 0, address};

    return block_at(hole_tree_first(index->by_pool, &from, bytes), offsetof(struct hole, by_pool));
}

/* A sufficient hole in the pool that the policy chooses. */
static struct block *choose_pool(const struct hole_index *index, uint64_t bytes)
{
    static const struct hole_key start;

    if (index->pool_choice == POOL_CHOICE_OLDEST)
        return first_by_pool(index, 0, 0, bytes);
    if (index->pool_choice == POOL_CHOICE_NEWEST)
        return block_at(hole_tree_last(index->by_pool, bytes), offsetof(struct hole, by_pool));
    return block_at(hole_tree_first(index->by_size, &start, bytes), offsetof(struct hole, by_size));
}

struct block *hole_index_choose(const struct hole_index *index, uint64_t bytes)
{
    struct block *found = choose_pool(index, bytes);

    if (!found || !uses_by_pool(index))
        return found;
    const struct pool *pool = found->pool;

    if (index->fit == FIT_NEXT) {
        struct block *next = first_by_pool(index, pool->address, pool->rover, bytes);

        if (next && next->pool == pool)
            return next;
    }
    return first_by_pool(index, pool->address, 0, bytes);
}
