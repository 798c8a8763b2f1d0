/* An allocator that follows a model. It hands out addresses and counts bytes, but owns no memory.
 */
#ifndef MEMORY_SIMULATOR_H
#define MEMORY_SIMULATOR_H

#include "memory/model.h"

struct simulator;
/* A live allocation. The simulator owns it. */
struct block;

/* reserved = requested + rounding + unused + what lies in holes between blocks. */
struct class_usage {
    uint64_t pools;
    uint64_t blocks;
    uint64_t reserved_bytes;
    uint64_t requested_bytes;
    /* What blocks have beyond their requests, and the pools' headers. */
    uint64_t rounding_bytes;
    /* The pools' tails. */
    uint64_t unused_bytes;
};

void class_usage_add(struct class_usage *sum, const struct class_usage *usage);

/* The same four parts. */
enum pool_content {
    POOL_REQUESTED,
    POOL_ROUNDING,
    POOL_HOLE,
    POOL_UNUSED,
    POOL_CONTENTS,
};

/*
 * The model has passed model_check, has no unknown policy (see model_variant) and outlives the
 * simulator. Its context, streams and margin are the caller's business.
 */
bool simulator_create(const struct allocator_model *model, struct simulator **simulator,
                      struct rtfit_error *error);
/* Takes NULL. Live blocks go with it. */
void simulator_destroy(struct simulator *simulator);

/*
 * Zero bytes are taken as one. A request that needs a size which the model does not know fails
 * with ENODATA as the system_error. After any other failure, only destroy the simulator.
 */
bool simulator_allocate(struct simulator *simulator, uint64_t bytes, struct block **block,
                        struct rtfit_error *error);
bool simulator_free(struct simulator *simulator, struct block *block, struct rtfit_error *error);
/* Gives back every empty pool. */
void simulator_trim(struct simulator *simulator);

/*
 * These three are for replaying a trace of the very allocator that the model describes.
 *
 * The system chose its pools' addresses, and equally good pools are taken in their order. So a pool
 * that the next request adds will rank by the address which that request really received.
 */
void simulator_follow(struct simulator *simulator, uint64_t recorded_address);
/* Adds a pool that existed when the trace began. */
bool simulator_adopt_pool(struct simulator *simulator, uint64_t recorded_address, uint64_t bytes,
                          struct rtfit_error *error);
/*
 * Divides that pool, from its end down: each part reaches up to the one before. The part holds a
 * request of `bytes`, or is a hole where `block` is NULL.
 */
bool simulator_adopt_part(struct simulator *simulator, uint64_t recorded_address, uint64_t bytes,
                          struct block **block, struct rtfit_error *error);

/* Of the block's first byte, so of its header. A newer pool has higher addresses. */
uint64_t block_address(const struct block *block);
/* Of the block's pool. */
uint64_t block_pool_address(const struct block *block);
uint64_t block_bytes(const struct block *block);
/* Starts to load what freeing the block will read. Takes NULL. */
void block_prefetch_surroundings(const struct block *block);

uint64_t simulator_reserved_bytes(const struct simulator *simulator);
/* By model_class_of's index. */
const struct class_usage *simulator_usage(const struct simulator *simulator, size_t class_index);

typedef void stretch_visitor(enum pool_content content, uint64_t bytes, bool ends_pool,
                             void *context);

/* Walks every byte of a class's pools, from the oldest pool's first. */
void simulator_each_stretch(const struct simulator *simulator, size_t class_index,
                            stretch_visitor *visit, void *context);

#endif
