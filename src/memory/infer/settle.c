/* Turns the classes as found into the simplest ones that behave the same. */
#include "memory/infer/found_class.h"

static uint64_t usable_bytes(const struct found_class *class)
{
    return class->pool_bytes - class->pool_header_bytes;
}

/* Whether the rule gives what was seen of a class whose own steps were not. */
static bool explains(const struct rounding *rule, const struct found_class *class)
{
    uint64_t largest = rounding_block(rule, class->up_to_bytes);

    if (class->evidence == ROUNDING_FLAT)
        return rounding_block(rule, class->from_bytes) == largest &&
               largest == largest_block(class);
    return largest <= usable_bytes(class);
}

static void share_rule(struct found_classes *classes, const struct rounding *rule)
{
    for (size_t i = 0; i < classes->count; i++) {
        struct found_class *class = &classes->items[i];

        if (class->evidence != ROUNDING_STEPPED && explains(rule, class))
            class->rounding = *rule;
    }
}

/* A class of one block size, or of one block in a pool, takes a rule that another class showed. */
static void share_rules(struct found_classes *classes)
{
    for (size_t i = 0; i < classes->count; i++) {
        if (classes->items[i].evidence == ROUNDING_STEPPED)
            share_rule(classes, &classes->items[i].rounding);
    }
}

/* Empties one of `count` pools of the upper class. False if it is kept, yet the lower class grows.
 */
static bool may_use_its_pool(struct lab *lab, const struct found_class *lower,
                             const struct found_class *upper, size_t count)
{
    lab_begin(lab);
    lab_allocate_many(lab, count, upper->from_bytes);
    size_t freed = lab_free(lab, count / 2);
    size_t reused = lab_allocate(lab, lower->from_bytes);

    lab_run(lab);
    return lab_shrinkage(lab, freed) > 0 || lab_growth(lab, reused) == 0;
}

/* The top of a class looks like a class of its own where no other block fits beside it. */
static bool is_top_of(struct lab *lab, const struct found_class *lower,
                      const struct found_class *upper, bool early)
{
    uint64_t smallest = rounding_block(&lower->rounding, upper->from_bytes);

    return upper->stride == 0 && upper->pool_bytes == lower->pool_bytes &&
           (early || upper->initial_pools == lower->initial_pools) &&
           smallest + smallest_block(lower) > usable_bytes(lower) &&
           rounding_block(&lower->rounding, upper->up_to_bytes) <= usable_bytes(lower) &&
           may_use_its_pool(lab, lower, upper, 1) && may_use_its_pool(lab, lower, upper, 3);
}

static void join_tops(struct lab *lab, struct found_classes *classes, bool early)
{
    size_t kept = 0;

    for (size_t i = 0; i < classes->count; i++) {
        const struct found_class *class = &classes->items[i];

        if (kept > 0 && is_top_of(lab, &classes->items[kept - 1], class, early))
            classes->items[kept - 1].up_to_bytes = class->up_to_bytes;
        else
            classes->items[kept++] = *class;
    }
    classes->count = kept;
}

static struct size_class size_class_of(const struct found_class *class, uint64_t common_header)
{
    return (struct size_class){
        .up_to_bytes = class->up_to_bytes,
        .pool_bytes = class->pool_bytes,
        .granularity_bytes = class->rounding.granularity_bytes,
        .pool_header_bytes = class->pool_header_bytes,
        .min_block_bytes = class->rounding.min_block_bytes,
        .header_bytes = class->rounding.header_bytes - common_header,
        .padding_bytes = class->rounding.padding_bytes,
        .initial_pools = class->initial_pools,
    };
}

bool settle_classes(struct lab *lab, struct found_classes *classes, struct allocator_model *model)
{
    struct rtfit_error ignored;

    share_rules(classes);
    join_tops(lab, classes, model->expansion_ppm < EXPAND_WHEN_FULL);
    model->header_bytes = classes->count > 0 ? UINT64_MAX : 0;
    for (size_t i = 0; i < classes->count; i++)
        model->header_bytes = min_u64(model->header_bytes, classes->items[i].rounding.header_bytes);
    model->class_count = classes->count;
    for (size_t i = 0; i < classes->count; i++) {
        const struct found_class *class = &classes->items[i];
        uint64_t initial_bytes = class->initial_pools * class->pool_bytes;

        if (initial_bytes > model->context_bytes)
            return false;
        model->context_bytes -= initial_bytes;
        model->classes[i] = size_class_of(class, model->header_bytes);
    }
    return model_check(model, &ignored);
}
