/* Size classes as the experiments find them, with the evidence that a model does not keep. */
#ifndef MEMORY_INFER_FOUND_CLASS_H
#define MEMORY_INFER_FOUND_CLASS_H

#include "memory/infer/lab.h"
#include "memory/infer/rounding.h"
#include "memory/model.h"

struct found_class {
    uint64_t from_bytes;
    uint64_t up_to_bytes;
    /* From one smallest block to the next in a pool, or 0 where a pool holds only one. */
    int64_t stride;
    /* ROUNDING_NONE where a pool holds only one block, whose size cannot then be seen. */
    enum rounding_evidence evidence;
    struct rounding rounding;

    uint64_t pool_bytes;
    uint64_t pool_header_bytes;
    /* The growth for the first smallest block. */
    uint64_t first_growth_bytes;
    /* How many largest blocks came before the first growth. */
    uint64_t blocks_before_growth;
    uint64_t initial_pools;
};

struct found_classes {
    struct found_class items[MODEL_MAX_CLASSES];
    size_t count;
    /* Pools fill from their high end. */
    bool descending;
    /* Any pool header from this to the one given would hold the same blocks. */
    uint64_t least_header_bytes;
};

static inline uint64_t smallest_block(const struct found_class *class)
{
    return rounding_block(&class->rounding, class->from_bytes);
}

static inline uint64_t largest_block(const struct found_class *class)
{
    return rounding_block(&class->rounding, class->up_to_bytes);
}

/* The fewest blocks that fill a pool, give or take one. */
static inline uint64_t blocks_in_pool(const struct found_class *class)
{
    return (class->pool_bytes - class->pool_header_bytes) / largest_block(class);
}

/*
 * The stages, in order. Each gives false where the allocator does not behave as classes with pools
 * of their own, and the model must have its large_ properties.
 */

/* Each class's bounds, rounding and pool size. */
bool find_classes(struct lab *lab, const struct allocator_model *model,
                  struct found_classes *classes);
/* How much of a pool can be used, the pools there at the start, and the model's expansion. */
void find_capacities(struct lab *lab, struct found_classes *classes, struct allocator_model *model);
/* Joins what the experiments saw as two classes, and puts the result in the model. */
bool settle_classes(struct lab *lab, struct found_classes *classes, struct allocator_model *model);

#endif
