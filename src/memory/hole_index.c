/* Pool choice and fit, as searches of trees that are ordered to suit them. */
#include "memory/pools.h"

static bool uses_by_size(const struct hole_index *index)
{
    return index->pool_choice == POOL_CHOICE_BEST || index->pool_choice == POOL_CHOICE_BEST_NEWEST;
}

/* The smallest sufficient hole of all is also the best fit within its pool. */
static bool uses_by_pool(const struct hole_index *index)
{
    return !uses_by_size(index) || index->fit != FIT_BEST || index->details.tail_last;
}

bool hole_is_tail(const struct hole_index *index, const struct block *hole)
{
    return index->details.tail_untouched ? hole->hole->freed_at == 0 : !hole->after;
}

static bool comes_last(const struct hole_index *index, const struct block *hole)
{
    return index->details.tail_last && hole_is_tail(index, hole);
}

/* Within a pool, the fit policy prefers the lowest rank and then the lowest place. */
static uint64_t rank_of(const struct hole_index *index, const struct block *hole)
{
    if (comes_last(index, hole))
        return UINT64_MAX;
    if (index->fit == FIT_BEST)
        return hole->bytes;
    return index->fit == FIT_WORST ? UINT64_MAX - hole->bytes : 0;
}

static uint64_t place_of(const struct hole_index *index, const struct block *hole)
{
    if (index->fit == FIT_NEXT)
        return hole->address + (index->details.next_fit_looks_back ? hole->bytes - 1 : 0);
    switch (index->details.hole_order) {
    case HOLE_ORDER_HIGHEST:
        return UINT64_MAX - hole->address;
    case HOLE_ORDER_LAST_FREED:
        return UINT64_MAX - hole->hole->freed_at;
    case HOLE_ORDER_FIRST_FREED:
        return hole->hole->freed_at;
    default:
        return hole->address;
    }
}

void hole_index_add(struct hole_index *index, struct hole *hole)
{
    const struct block *block = hole->block;
    uint64_t pool = block->pool->address;
    uint64_t place = place_of(index, block);

    if (uses_by_pool(index)) {
        hole->by_pool.key = (struct hole_key){pool, rank_of(index, block), place};
        hole->by_pool.bytes = block->bytes;
        hole_tree_insert(&index->by_pool, &hole->by_pool);
    }
    if (uses_by_size(index)) {
        uint64_t age =
            index->pool_choice == POOL_CHOICE_BEST_NEWEST ? UINT64_MAX - pool : block->pool->rank;

        hole->by_size.key = (struct hole_key){block->bytes, age, place};
        hole->by_size.bytes = block->bytes;
        hole_tree_insert(&index->by_size, &hole->by_size);
    }
}

void hole_index_remove(struct hole_index *index, struct hole *hole)
{
    if (uses_by_pool(index))
        hole_tree_remove(&index->by_pool, &hole->by_pool);
    if (uses_by_size(index))
        hole_tree_remove(&index->by_size, &hole->by_size);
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

static struct block *first_in(const struct hole_index *index, const struct pool *pool,
                              uint64_t bytes)
{
    struct block *found = pool ? first_by_pool(index, pool->address, 0, bytes) : NULL;

    return found && found->pool == pool ? found : NULL;
}

/* The one search that is not logarithmic: it visits every pool that has a sufficient hole. */
static struct block *first_in_fullest(const struct hole_index *index, uint64_t bytes)
{
    struct block *chosen = first_by_pool(index, 0, 0, bytes);

    for (struct block *hole = chosen; hole;
         hole = first_by_pool(index, hole->pool->address + 1, 0, bytes)) {
        if (hole->pool->used_bytes > chosen->pool->used_bytes)
            chosen = hole;
    }
    return chosen;
}

/* A sufficient hole in the pool that the policy chooses. */
static struct block *choose_pool(const struct pool_set *set, uint64_t bytes)
{
    static const struct hole_key start;
    const struct hole_index *index = &set->own_holes;

    switch (index->pool_choice) {
    case POOL_CHOICE_OLDEST:
        return first_by_pool(index, 0, 0, bytes);
    case POOL_CHOICE_NEWEST:
        return block_at(hole_tree_last(index->by_pool, bytes), offsetof(struct hole, by_pool));
    case POOL_CHOICE_FULLEST:
        return first_in_fullest(index, bytes);
    case POOL_CHOICE_NEWEST_ONLY:
        return first_in(index, set->newest, bytes);
    default:
        return block_at(hole_tree_first(index->by_size, &start, bytes),
                        offsetof(struct hole, by_size));
    }
}

struct block *hole_index_choose(const struct pool_set *set, uint64_t bytes)
{
    const struct hole_index *index = &set->own_holes;
    struct block *found = choose_pool(set, bytes);

    if (!found || !uses_by_pool(index))
        return found;
    const struct pool *pool = found->pool;

    if (index->fit == FIT_NEXT) {
        struct block *next = first_by_pool(index, pool->address, pool->rover, bytes);

        if (next && next->pool == pool && !comes_last(index, next))
            return next;
    }
    return first_by_pool(index, pool->address, 0, bytes);
}
