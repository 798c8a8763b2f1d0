#include "memory/simulator.h"

#include <inttypes.h>
#include <stdlib.h>

#include "memory/pools.h"

/* Addresses start here, so that none is zero. */
#define FIRST_ADDRESS (UINT64_C(1) << 32)
/* Far above any machine, and low enough that sums of a few such figures cannot overflow. */
#define MAX_RESERVED_BYTES (UINT64_C(1) << 56)
#define TOO_MUCH "the requests add up to more memory than can be simulated"

struct simulator {
    const struct allocator_model *model;
    uint64_t reserved_bytes;
    uint64_t next_address;
    /* See simulator_follow. Zero where pools rank by age. */
    uint64_t recorded_address;
    /* The pool that simulator_adopt_part divides, or NULL. */
    struct pool *adopted;
    /* One for each class, and the last for large requests. */
    struct pool_set sets[];
};

/* Large requests are a class whose every pool is fitted to its block. */
static struct size_class large_class(const struct allocator_model *model)
{
    struct size_class class = {
        .granularity_bytes = model->large_multiple_bytes,
        .fitted_from_bytes = 1,
        .fitted_multiple_bytes = model->large_multiple_bytes,
        .padding_bytes = model->large_padding_bytes,
    };

    if (model->large_shares_tail)
        class.granularity_bytes = model->classes[model->class_count - 1].granularity_bytes;
    return class;
}

static bool reserve(struct simulator *simulator, struct pool_set *set, uint64_t bytes,
                    struct rtfit_error *error)
{
    uint64_t address = simulator->next_address;

    if (simulator->reserved_bytes + bytes > MAX_RESERVED_BYTES ||
        !checked_add(address, set->class.grows ? MAX_RESERVED_BYTES : bytes,
                     &simulator->next_address))
        return FAIL(error, TOO_MUCH);
    simulator->reserved_bytes += bytes;
    return pool_add(set, address, bytes,
                    simulator->recorded_address ? simulator->recorded_address : address, error);
}

static bool reserve_initial_pools(struct simulator *simulator, struct rtfit_error *error)
{
    for (size_t i = 0; i < simulator->model->class_count; i++) {
        struct pool_set *set = &simulator->sets[i];

        while (set->usage.pools < set->class.initial_pools) {
            if (!reserve(simulator, set, set->class.pool_bytes, error))
                return false;
        }
    }
    return true;
}

bool simulator_create(const struct allocator_model *model, struct simulator **simulator,
                      struct rtfit_error *error)
{
    size_t large = model->class_count;
    struct simulator *made = calloc(1, sizeof(*made) + (large + 1) * sizeof(made->sets[0]));

    *simulator = made;
    if (!made)
        return FAIL_NO_MEMORY(error);
    made->model = model;
    made->next_address = FIRST_ADDRESS;
    for (size_t i = 0; i <= large; i++) {
        struct pool_set *set = &made->sets[i];

        set->class = i < large ? model->classes[i] : large_class(model);
        set->own_holes = (struct hole_index){model->pool_choice, model->fit, model->details};
        set->holes = &set->own_holes;
    }
    if (model->details.large_reuse_exact)
        made->sets[large].own_holes = (struct hole_index){POOL_CHOICE_BEST, FIT_BEST};
    if (model->large_shares_tail)
        made->sets[large].holes = &made->sets[large - 1].own_holes;
    if (reserve_initial_pools(made, error))
        return true;
    simulator_destroy(made);
    *simulator = NULL;
    return false;
}

void simulator_destroy(struct simulator *simulator)
{
    for (size_t i = 0; simulator && i <= simulator->model->class_count; i++) {
        while (simulator->sets[i].newest)
            pool_remove(simulator->sets[i].newest);
    }
    free(simulator);
}

static bool is_large(const struct simulator *simulator, const struct pool_set *set)
{
    return set == &simulator->sets[simulator->model->class_count];
}

static uint64_t round_up(uint64_t bytes, uint64_t multiple)
{
    return divide_up(bytes, multiple) * multiple;
}

static bool require_known(uint64_t value, const char *key, uint64_t bytes,
                          struct rtfit_error *error)
{
    if (value != MODEL_UNKNOWN)
        return true;
    error_set(error, 0, "a request of %" PRIu64 " bytes needs the model's %s, which is unknown",
              bytes, key);
    error->system_error = ENODATA;
    return false;
}

static bool size_block(const struct simulator *simulator, const struct pool_set *set,
                       uint64_t bytes, uint64_t *block_bytes, struct rtfit_error *error)
{
    const struct size_class *class = &set->class;
    bool large = is_large(simulator, set);
    uint64_t header = large ? simulator->model->large_header_bytes : simulator->model->header_bytes;

    if (bytes > MODEL_MAX_BYTES)
        return FAIL(error, "a request of %" PRIu64 " bytes is past the limit of 256 TiB", bytes);
    if (!require_known(class->fitted_multiple_bytes, "large_multiple", bytes, error) ||
        !require_known(class->pool_bytes, "pool", bytes, error) ||
        !require_known(class->granularity_bytes, "granularity", bytes, error) ||
        !require_known(header, large ? "large_header" : "header", bytes, error))
        return false;
    uint64_t needed =
        max_u64(max_u64(bytes, 1) + header + class->header_bytes, class->min_block_bytes);

    if (large)
        needed = model_round_to_steps(needed, simulator->model->large_steps);
    *block_bytes = round_up(needed, class->granularity_bytes) + class->padding_bytes;
    return true;
}

static uint64_t pool_bytes_for(const struct size_class *class, uint64_t block_bytes)
{
    if (class->fitted_from_bytes == 0 || block_bytes < class->fitted_from_bytes)
        return class->pool_bytes;
    uint64_t unpadded_bytes = block_bytes - class->padding_bytes + class->pool_header_bytes;

    return round_up(unpadded_bytes, class->fitted_multiple_bytes) + class->padding_bytes;
}

static void release(struct simulator *simulator, struct pool *pool)
{
    simulator->reserved_bytes -= pool->bytes;
    simulator->adopted = NULL;
    pool_remove(pool);
}

/* How much of `hole` a block of `bytes` takes. */
static uint64_t share_of(const struct simulator *simulator, const struct block *hole,
                         uint64_t bytes)
{
    bool may_split =
        simulator->model->splitting == ANSWER_YES || hole_is_tail(hole->pool->set->holes, hole);

    if (may_split && hole->bytes - bytes >= hole->pool->set->class.min_remainder_bytes)
        return bytes;
    return hole->bytes;
}

static bool wants_spare_pool(const struct simulator *simulator, const struct pool_set *set,
                             const struct pool *used)
{
    uint64_t threshold_ppm = simulator->model->expansion_ppm;
    enum expansion_gauge gauge = simulator->model->details.expansion_gauge;
    const struct class_usage *usage = &set->usage;

    if (threshold_ppm >= EXPAND_WHEN_FULL || is_large(simulator, set) || set->class.grows)
        return false;
    if (gauge == EXPANSION_OF_NEWEST ? used != set->newest : set->empty_pools > 0)
        return false;
    if (gauge != EXPANSION_OF_CLASS)
        return used->used_bytes >= scale_u64(used->bytes, threshold_ppm, EXPAND_WHEN_FULL);
    uint64_t headers_bytes = usage->pools * set->class.pool_header_bytes;

    return usage->requested_bytes + usage->rounding_bytes - headers_bytes >=
           scale_u64(usage->reserved_bytes, threshold_ppm, EXPAND_WHEN_FULL);
}

static struct block *choose_hole(const struct simulator *simulator, const struct pool_set *set,
                                 uint64_t bytes)
{
    struct block *hole = hole_index_choose(set, bytes);
    bool only_exact = simulator->model->details.large_reuse_exact && is_large(simulator, set);

    return hole && only_exact && hole->bytes != bytes ? NULL : hole;
}

/* Makes a hole of at least `bytes`, which is then the last block of the set's newest pool. */
static bool make_room(struct simulator *simulator, struct pool_set *set, uint64_t bytes,
                      struct rtfit_error *error)
{
    if (!set->class.grows)
        return reserve(simulator, set, pool_bytes_for(&set->class, bytes), error);
    if (!set->newest)
        return reserve(simulator, set, round_up(bytes, set->class.pool_bytes), error);

    const struct block *last = set->newest->last;
    uint64_t added = round_up(bytes - (last->hole ? last->bytes : 0), set->class.pool_bytes);

    if (simulator->reserved_bytes + added > MAX_RESERVED_BYTES)
        return FAIL(error, TOO_MUCH);
    simulator->reserved_bytes += added;
    return pool_grow(set->newest, added, error);
}

bool simulator_allocate(struct simulator *simulator, uint64_t bytes, struct block **block,
                        struct rtfit_error *error)
{
    struct pool_set *set = &simulator->sets[model_class_of(simulator->model, bytes)];
    uint64_t needed;

    if (!size_block(simulator, set, bytes, &needed, error))
        return false;
    *block = choose_hole(simulator, set, needed);
    if (!*block) {
        if (!make_room(simulator, set, needed, error))
            return false;
        *block = set->newest->last;
    }
    if (!pool_occupy(*block, share_of(simulator, *block, needed), bytes, error))
        return false;
    return !wants_spare_pool(simulator, set, (*block)->pool) ||
           reserve(simulator, set, set->class.pool_bytes, error);
}

static enum shrinking shrinking_of(const struct simulator *simulator, const struct pool_set *set)
{
    if (!is_large(simulator, set))
        return simulator->model->shrinking;
    return simulator->model->large_kept == ANSWER_YES ? SHRINKING_NEVER : SHRINKING_ANY;
}

/* The newest of the pools among which shrinking counts those of `set`, or NULL. */
static struct pool *newest_pool(const struct simulator *simulator, const struct pool_set *set)
{
    struct pool *newest = set->newest;

    if (!simulator->model->details.shrinks_across_classes)
        return newest;
    for (size_t i = 0; i < simulator->model->class_count; i++) {
        struct pool *pool = simulator->sets[i].newest;

        if (pool && (!newest || pool->address > newest->address))
            newest = pool;
    }
    return newest;
}

static bool release_if_spare(struct simulator *simulator, struct pool *pool)
{
    if (!pool || pool->live_blocks > 0 || pool->set->class.grows)
        return false;
    if (simulator->model->details.keeps_only_pool && pool->set->usage.pools == 1 &&
        !is_large(simulator, pool->set))
        return false;
    release(simulator, pool);
    return true;
}

static void shrink(struct simulator *simulator, struct pool *emptied)
{
    struct pool_set *set = emptied->set;
    enum shrinking shrinking = shrinking_of(simulator, set);
    bool newest = emptied == newest_pool(simulator, set);

    if (simulator->model->details.empty_pool_resets)
        pool_reset(emptied);
    if (shrinking == SHRINKING_ANY || (shrinking == SHRINKING_LAST && newest) ||
        (shrinking == SHRINKING_KEEP_ONE && set->empty_pools > 1))
        release_if_spare(simulator, emptied);
    for (bool more = shrinking == SHRINKING_TRAILING && newest; more;)
        more = release_if_spare(simulator, newest_pool(simulator, set));
}

bool simulator_free(struct simulator *simulator, struct block *block, struct rtfit_error *error)
{
    struct pool *pool = block->pool;

    if (!pool_give_back(block, simulator->model->coalescing == ANSWER_YES, error))
        return false;
    if (pool->live_blocks == 0)
        shrink(simulator, pool);
    return true;
}

void simulator_trim(struct simulator *simulator)
{
    for (size_t i = 0; i <= simulator->model->class_count; i++) {
        struct pool_set *set = &simulator->sets[i];

        if (set->class.grows)
            continue;
        for (struct pool *pool = set->newest, *older; set->empty_pools > 0; pool = older) {
            older = pool->older;
            if (pool->live_blocks == 0)
                release(simulator, pool);
        }
    }
}

void simulator_follow(struct simulator *simulator, uint64_t recorded_address)
{
    simulator->recorded_address = recorded_address;
}

/* The first class whose pools have that size, else the one that takes a request of it. */
static struct pool_set *set_with_pools_of(struct simulator *simulator, uint64_t bytes)
{
    const struct allocator_model *model = simulator->model;

    for (size_t i = 0; i < model->class_count; i++) {
        if (model->classes[i].pool_bytes == bytes)
            return &simulator->sets[i];
    }
    return &simulator->sets[model_class_of(model, bytes)];
}

bool simulator_adopt_pool(struct simulator *simulator, uint64_t recorded_address, uint64_t bytes,
                          struct rtfit_error *error)
{
    struct pool_set *set = set_with_pools_of(simulator, bytes);

    if (bytes > MODEL_MAX_BYTES || bytes <= set->class.pool_header_bytes)
        return FAIL(error, "a pool cannot have %" PRIu64 " bytes", bytes);
    simulator_follow(simulator, recorded_address);
    if (!reserve(simulator, set, bytes, error))
        return false;
    simulator->adopted = set->newest;
    return true;
}

bool simulator_adopt_part(struct simulator *simulator, uint64_t recorded_address, uint64_t bytes,
                          struct block **block, struct rtfit_error *error)
{
    struct block *part = simulator->adopted ? simulator->adopted->first : NULL;
    uint64_t offset = recorded_address - simulator->recorded_address;

    if (!part || !part->hole || offset >= part->bytes || bytes > part->bytes - offset)
        return FAIL(error, "the block at 0x%" PRIx64 " is outside its pool, or overlaps another",
                    recorded_address);
    if (offset > 0) {
        if (!pool_cut_hole(part, offset, error))
            return false;
        part = part->after;
    }
    if (!block)
        return true;
    *block = part;
    return pool_occupy(part, part->bytes, bytes, error);
}

uint64_t block_address(const struct block *block)
{
    return block->address;
}

uint64_t block_pool_address(const struct block *block)
{
    return block->pool->address;
}

uint64_t block_bytes(const struct block *block)
{
    return block->bytes;
}

void block_prefetch_surroundings(const struct block *block)
{
    if (!block)
        return;
    __builtin_prefetch(block->pool);
    __builtin_prefetch(&block->pool->used_bytes);
    __builtin_prefetch(block->before);
    __builtin_prefetch(block->after);
}

uint64_t simulator_reserved_bytes(const struct simulator *simulator)
{
    return simulator->reserved_bytes;
}

const struct class_usage *simulator_usage(const struct simulator *simulator, size_t class_index)
{
    return &simulator->sets[class_index].usage;
}

void class_usage_add(struct class_usage *sum, const struct class_usage *usage)
{
    sum->pools += usage->pools;
    sum->blocks += usage->blocks;
    sum->reserved_bytes += usage->reserved_bytes;
    sum->requested_bytes += usage->requested_bytes;
    sum->rounding_bytes += usage->rounding_bytes;
    sum->unused_bytes += usage->unused_bytes;
}

void simulator_each_stretch(const struct simulator *simulator, size_t class_index,
                            stretch_visitor *visit, void *context)
{
    const struct pool *pool = simulator->sets[class_index].newest;

    while (pool && pool->older)
        pool = pool->older;
    for (; pool; pool = pool->newer) {
        visit(POOL_ROUNDING, pool->first->address - pool->address, false, context);
        for (const struct block *block = pool->first; block; block = block->after) {
            if (block->hole) {
                visit(block->after ? POOL_HOLE : POOL_UNUSED, block->bytes, !block->after, context);
                continue;
            }
            visit(POOL_REQUESTED, block->requested_bytes, false, context);
            visit(POOL_ROUNDING, block->bytes - block->requested_bytes, !block->after, context);
        }
    }
}
