#include "memory/infer/outline.h"

/* In the test of holes, one block in this many stays. */
#define RUN_BLOCKS 16

static uint64_t shrinkage_from(const struct lab *lab, size_t first, size_t end)
{
    uint64_t bytes = 0;

    for (size_t i = first; i < end; i++)
        bytes += lab_shrinkage(lab, i);
    return bytes;
}

/* Fills six pools, frees the second to the fourth, then the rest from the newest down. */
static enum shrinking find_shrinking(struct lab *lab, const struct size_class *class,
                                     uint64_t bytes)
{
    size_t sixth = divide_up(class->pool_bytes, bytes);

    if (6 * sixth > lab->max_blocks)
        return SHRINKING_UNKNOWN;
    lab_begin(lab);
    lab_allocate_many(lab, 6 * sixth, bytes);
    for (size_t i = sixth; i < 4 * sixth; i++)
        lab_free(lab, i);
    for (size_t i = 6 * sixth; i-- > 0;) {
        if (i < sixth || i >= 4 * sixth)
            lab_free(lab, i);
    }
    lab_run_until(lab, 0);
    if (lab->calls.count < 12 * sixth)
        return SHRINKING_UNKNOWN;
    if (shrinkage_from(lab, 6 * sixth, 9 * sixth) >= class->pool_bytes)
        return SHRINKING_ANY;
    uint64_t late_bytes = shrinkage_from(lab, 9 * sixth, 12 * sixth);

    if (late_bytes >= 4 * class->pool_bytes)
        return SHRINKING_TRAILING;
    return late_bytes > 0 ? SHRINKING_LAST : SHRINKING_NEVER;
}

/*
 * Fills eight pools with blocks of one size, frees all but a few that keep the pools alive, and
 * asks for half as much in another size. Only reuse of the holes avoids growing by pools.
 */
static enum answer holes_serve(struct lab *lab, const struct size_class *class,
                               uint64_t freed_bytes, uint64_t wanted_bytes)
{
    size_t freed_count = 8 * class->pool_bytes / freed_bytes;
    size_t wanted_count = 4 * class->pool_bytes / wanted_bytes;

    lab_begin(lab);
    lab_allocate_many(lab, freed_count, freed_bytes);
    for (size_t i = 0; i < freed_count; i++) {
        if (i % RUN_BLOCKS != 0)
            lab_free(lab, i);
    }
    size_t first_wanted = lab->calls.count;

    lab_allocate_many(lab, wanted_count, wanted_bytes);
    lab_run_until(lab, 0);
    if (lab->calls.count < first_wanted + wanted_count)
        return ANSWER_UNKNOWN;
    uint64_t grown_bytes = excess_u64(lab->calls.items[lab->calls.count - 1].reserved_bytes,
                                      lab->calls.items[first_wanted - 1].reserved_bytes);

    return grown_bytes < class->pool_bytes ? ANSWER_YES : ANSWER_NO;
}

/* Makes holes of three, five and two units, and sees which of them a smaller block takes. */
static enum fit find_fit(struct lab *lab, uint64_t unit_bytes)
{
    static const struct {
        uint64_t units;
        enum fit fit;
    } holes[] = {{3, FIT_FIRST}, {5, FIT_WORST}, {2, FIT_BEST}, {4, FIT_UNKNOWN}};
    size_t blocks[COUNT_OF(holes)];

    lab_begin_after_freeing(lab, 6 * unit_bytes);
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        blocks[i] = lab_allocate(lab, holes[i].units * unit_bytes);
        lab_allocate(lab, unit_bytes);
    }
    for (size_t i = 0; i < COUNT_OF(holes); i++)
        lab_free(lab, blocks[i]);
    size_t taker = lab_allocate(lab, unit_bytes + unit_bytes / 2);

    lab_run_until(lab, 0);
    for (size_t i = 0; taker < lab->calls.count && i < COUNT_OF(holes); i++) {
        if (step_length(lab_step(lab, blocks[i], taker)) < unit_bytes)
            return holes[i].fit;
    }
    return FIT_UNKNOWN;
}

void outline_policies(struct lab *lab, struct allocator_model *model)
{
    if (model->class_count == 0)
        return;
    const struct size_class *class = &model->classes[model->class_count - 1];
    uint64_t from_bytes = model->class_count > 1 ? class[-1].up_to_bytes + 1 : 1;
    uint64_t bytes = min_u64(class->pool_bytes / RUN_BLOCKS, class->up_to_bytes);
    uint64_t quarter = max_u64(bytes / 4, 1);

    if (class->grows)
        model->coalescing = ANSWER_YES;
    if (model->shrinking == SHRINKING_UNKNOWN)
        model->shrinking = find_shrinking(lab, class, max_u64(bytes, from_bytes));
    if (bytes < 4 || quarter < from_bytes || bytes < 2 * class->granularity_bytes ||
        class->pool_bytes > bytes * (lab->max_blocks / 32))
        return;
    if (model->fit == FIT_UNKNOWN)
        model->fit = find_fit(lab, class->grows ? class->pool_bytes : quarter);
    if (model->coalescing == ANSWER_UNKNOWN)
        model->coalescing = holes_serve(lab, class, quarter, bytes);
    if (model->splitting == ANSWER_UNKNOWN)
        model->splitting = holes_serve(lab, class, bytes, quarter);
}
