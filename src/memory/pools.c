#include "memory/pools.h"

#include <stdlib.h>

/* From here until withdraw, the hole can be chosen and is counted. */
static void offer(struct block *block)
{
    struct pool_set *set = block->pool->set;

    hole_index_add(set->holes, block->hole);
    if (!block->after)
        set->usage.unused_bytes += block->bytes;
}

static void withdraw(struct block *block)
{
    struct pool_set *set = block->pool->set;

    hole_index_remove(set->holes, block->hole);
    if (!block->after)
        set->usage.unused_bytes -= block->bytes;
}

static void move_hole(struct hole *hole, struct block *to)
{
    to->hole = hole;
    hole->block = to;
}

bool pool_add(struct pool_set *set, uint64_t address, uint64_t bytes, uint64_t rank,
              struct rtfit_error *error)
{
    uint64_t header_bytes = set->class.pool_header_bytes;
    struct pool *pool = malloc(sizeof(*pool));
    struct block *block = malloc(sizeof(*block));
    struct hole *hole = malloc(sizeof(*hole));

    if (!pool || !block || !hole) {
        free(pool);
        free(block);
        free(hole);
        return FAIL_NO_MEMORY(error);
    }
    *pool = (struct pool){set,           set->newest,        .first = block,
                          .last = block, .address = address, .bytes = bytes,
                          .rank = rank};
    *block = (struct block){pool, .address = address + header_bytes, .bytes = bytes - header_bytes};
    if (set->newest)
        set->newest->newer = pool;
    set->newest = pool;
    set->empty_pools++;
    set->usage.pools++;
    set->usage.reserved_bytes += bytes;
    set->usage.rounding_bytes += header_bytes;
    hole->freed_at = 0;
    move_hole(hole, block);
    offer(block);
    return true;
}

static void count_in_use(const struct block *block)
{
    struct pool_set *set = block->pool->set;

    set->usage.blocks++;
    set->usage.requested_bytes += block->requested_bytes;
    set->usage.rounding_bytes += block->bytes - block->requested_bytes;
    block->pool->used_bytes += block->bytes;
    if (block->pool->live_blocks++ == 0)
        set->empty_pools--;
}

static void count_freed(const struct block *block)
{
    struct pool_set *set = block->pool->set;

    set->usage.blocks--;
    set->usage.requested_bytes -= block->requested_bytes;
    set->usage.rounding_bytes -= block->bytes - block->requested_bytes;
    block->pool->used_bytes -= block->bytes;
    if (--block->pool->live_blocks == 0)
        set->empty_pools++;
}

void pool_remove(struct pool *pool)
{
    struct pool_set *set = pool->set;

    for (struct block *block = pool->first, *after; block; block = after) {
        after = block->after;
        if (block->hole)
            withdraw(block);
        else
            count_freed(block);
        free(block->hole);
        free(block);
    }
    if (pool->older)
        pool->older->newer = pool->newer;
    if (pool->newer)
        pool->newer->older = pool->older;
    else
        set->newest = pool->older;
    set->empty_pools--;
    set->usage.pools--;
    set->usage.reserved_bytes -= pool->bytes;
    set->usage.rounding_bytes -= set->class.pool_header_bytes;
    free(pool);
}

/* Leaves `block` with `bytes`, and makes `rest` of what follows. */
static void split(struct block *block, uint64_t bytes, struct block *rest)
{
    *rest = (struct block){block->pool, block, block->after, .address = block->address + bytes,
                           .bytes = block->bytes - bytes};
    if (rest->after)
        rest->after->before = rest;
    else
        rest->pool->last = rest;
    block->after = rest;
    block->bytes = bytes;
}

bool pool_grow(struct pool *pool, uint64_t bytes, struct rtfit_error *error)
{
    if (pool->last->hole) {
        withdraw(pool->last);
    } else {
        struct block *tail = malloc(sizeof(*tail));
        struct hole *hole = calloc(1, sizeof(*hole));

        if (!tail || !hole) {
            free(tail);
            free(hole);
            return FAIL_NO_MEMORY(error);
        }
        split(pool->last, pool->last->bytes, tail);
        move_hole(hole, tail);
    }
    pool->last->bytes += bytes;
    pool->bytes += bytes;
    pool->set->usage.reserved_bytes += bytes;
    offer(pool->last);
    return true;
}

bool pool_occupy(struct block *block, uint64_t bytes, uint64_t requested_bytes,
                 struct rtfit_error *error)
{
    struct block *rest = NULL;

    if (bytes < block->bytes) {
        rest = malloc(sizeof(*rest));
        if (!rest)
            return FAIL_NO_MEMORY(error);
    }
    withdraw(block);
    if (rest) {
        split(block, bytes, rest);
        move_hole(block->hole, rest);
        offer(rest);
    } else {
        free(block->hole);
    }
    block->hole = NULL;
    block->requested_bytes = requested_bytes;
    block->pool->rover = block->address;
    if (!block->pool->set->holes->details.next_fit_repeats)
        block->pool->rover += block->bytes;
    count_in_use(block);
    return true;
}

bool pool_cut_hole(struct block *block, uint64_t bytes, struct rtfit_error *error)
{
    struct block *rest = malloc(sizeof(*rest));
    struct hole *hole = malloc(sizeof(*hole));

    if (!rest || !hole) {
        free(rest);
        free(hole);
        return FAIL_NO_MEMORY(error);
    }
    withdraw(block);
    split(block, bytes, rest);
    hole->freed_at = block->hole->freed_at;
    move_hole(hole, rest);
    offer(block);
    offer(rest);
    return true;
}

/* `block` grows over `after`, which follows it. Neither is on offer. */
static void absorb(struct block *block, struct block *after)
{
    /* The merged hole is as new as its newest part, unless it joins an untouched tail. */
    if (after->hole->freed_at == 0 || after->hole->freed_at > block->hole->freed_at)
        block->hole->freed_at = after->hole->freed_at;
    block->bytes += after->bytes;
    block->after = after->after;
    if (block->after)
        block->after->before = block;
    else
        block->pool->last = block;
    free(after->hole);
    free(after);
}

bool pool_give_back(struct block *block, bool coalesce, struct rtfit_error *error)
{
    struct block *before = block->before;
    struct block *after = block->after;
    struct hole *hole = malloc(sizeof(*hole));

    if (!hole)
        return FAIL_NO_MEMORY(error);
    count_freed(block);
    hole->freed_at = ++block->pool->set->holes->frees;
    move_hole(hole, block);
    if (coalesce && after && after->hole) {
        withdraw(after);
        absorb(block, after);
    }
    if (coalesce && before && before->hole) {
        withdraw(before);
        absorb(before, block);
        block = before;
    }
    offer(block);
    return true;
}

void pool_reset(struct pool *pool)
{
    struct block *first = pool->first;

    withdraw(first);
    while (first->after) {
        withdraw(first->after);
        absorb(first, first->after);
    }
    first->hole->freed_at = 0;
    pool->rover = 0;
    offer(first);
}
