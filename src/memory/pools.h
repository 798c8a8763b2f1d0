/*
 * The pools of one size class, for the simulator alone.
 *
 * A pool is a list of blocks in address order with no gaps. A block that is free is a hole, and
 * is also in the trees that the class's policies search.
 */
#ifndef MEMORY_POOLS_H
#define MEMORY_POOLS_H

#include "memory/hole_tree.h"
#include "memory/simulator.h"

struct hole {
    /* Ordered by pool, and within one as the fit policy prefers. */
    struct hole_node by_pool;
    /* Ordered by size, then by pool. */
    struct hole_node by_size;
    struct block *block;
    /* Which of the index's frees made it, from 1. An untouched tail has 0. */
    uint64_t freed_at;
};

struct block {
    struct pool *pool;
    struct block *before;
    struct block *after;
    /* NULL while the block is in use. */
    struct hole *hole;
    uint64_t address;
    uint64_t bytes;
    uint64_t requested_bytes;
};

struct pool {
    struct pool_set *set;
    struct pool *older;
    struct pool *newer;
    struct block *first;
    struct block *last;
    uint64_t address;
    uint64_t bytes;
    /* Of two pools with equally good holes, the one with the lower rank is the best. */
    uint64_t rank;
    uint64_t live_blocks;
    uint64_t used_bytes;
    /* Where next fit starts to look. */
    uint64_t rover;
};

struct hole_index {
    enum pool_choice pool_choice;
    enum fit fit;
    struct policy_details details;
    uint64_t frees;
    struct hole_node *by_pool;
    struct hole_node *by_size;
};

struct pool_set {
    struct size_class class;
    /* Where its holes go: `own_holes`, or those of the class that it shares tails with. */
    struct hole_index *holes;
    struct hole_index own_holes;
    struct pool *newest;
    uint64_t empty_pools;
    struct class_usage usage;
};

/* The hole that the policies choose for a block of `bytes`, or NULL. */
struct block *hole_index_choose(const struct pool_set *set, uint64_t bytes);
bool hole_is_tail(const struct hole_index *index, const struct block *hole);
/* A hole's address and size must not change between these two. */
void hole_index_add(struct hole_index *index, struct hole *hole);
void hole_index_remove(struct hole_index *index, struct hole *hole);

/* Adds an empty pool, which becomes the set's newest. */
bool pool_add(struct pool_set *set, uint64_t address, uint64_t bytes, uint64_t rank,
              struct rtfit_error *error);
/* Adds to the end of a pool, whose last block is then a hole. */
bool pool_grow(struct pool *pool, uint64_t bytes, struct rtfit_error *error);
/* Removes a pool with all that is in it. */
void pool_remove(struct pool *pool);
/* Puts the first `bytes` of a hole to use, as the same block. The rest stays a hole. */
bool pool_occupy(struct block *block, uint64_t bytes, uint64_t requested_bytes,
                 struct rtfit_error *error);
/* Cuts a hole in two, of which the first has `bytes`. */
bool pool_cut_hole(struct block *block, uint64_t bytes, struct rtfit_error *error);
/* Makes a block a hole, or part of one. */
bool pool_give_back(struct block *block, bool coalesce, struct rtfit_error *error);
/* Makes a pool that has only holes as it was when new. */
void pool_reset(struct pool *pool);

#endif
