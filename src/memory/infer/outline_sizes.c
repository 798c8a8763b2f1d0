#include "memory/infer/outline.h"

#define FILL_GROWTHS 4
#define SMALL_BYTES 1024
#define MAX_ALIGNMENT_BYTES (UINT64_C(1) << 21)

/* What a fill with blocks of one size showed. All zero where it grew too few times. */
struct growth_step {
    /* A late growth, and what each block had cost by the time that it was used up. */
    uint64_t bytes;
    uint64_t block_bytes;
    /* What was already reserved at the start, and what was left over just before that growth. */
    uint64_t initial_room_bytes;
    uint64_t left_over_bytes;
};

static struct growth_step fill(struct lab *lab, uint64_t bytes)
{
    struct growth_step step = {0};

    lab_begin(lab);
    lab_allocate_many(lab, lab->max_blocks, bytes);
    lab_run_until(lab, FILL_GROWTHS);
    /* The first growth is skipped, since other things may have shared it. */
    size_t first = lab_next_growth(lab, 0);
    size_t before = lab_next_growth(lab, first + 1);

    for (size_t at; (at = lab_next_growth(lab, before + 1)) < lab->calls.count; before = at) {
        uint64_t taken_bytes =
            excess_u64(lab->calls.items[at - 1].reserved_bytes, lab->calls.initial_bytes);

        step.bytes = lab_growth(lab, before);
        step.block_bytes = divide_up(step.bytes, at - before);
        step.initial_room_bytes = first * step.block_bytes;
        step.left_over_bytes = excess_u64(taken_bytes, at * step.block_bytes);
    }
    return step;
}

/* What all the distances between small blocks are a multiple of. */
static uint64_t find_alignment(struct lab *lab)
{
    uint64_t bits = MAX_ALIGNMENT_BYTES;

    lab_begin(lab);
    for (uint64_t bytes = 1; bytes < SMALL_BYTES; bytes += 7)
        lab_allocate(lab, bytes);
    lab_run_until(lab, 0);
    for (size_t i = 1; i < lab->calls.count; i++)
        bits |= step_length(lab_step(lab, 0, i));
    return bits & -bits;
}

/* A first pool that is nearly all free at the start is counted as a pool, and not as context. */
static void take_initial_pool(const struct growth_step *step, struct allocator_model *model)
{
    if (step->initial_room_bytes < step->bytes - step->bytes / 8 ||
        model->context_bytes < step->bytes)
        return;
    model->classes[0].initial_pools = 1;
    model->context_bytes -= step->bytes;
}

/* Whether one block can take the place of many that came from several growths. */
static bool holes_span_growths(struct lab *lab, uint64_t step_bytes, uint64_t blocks_in_step)
{
    uint64_t growths = min_u64(32, lab->cap_bytes / 2 / step_bytes);
    size_t count = blocks_in_step * growths;

    lab_begin(lab);
    lab_allocate_many(lab, count, divide_up(step_bytes, blocks_in_step));
    /* The last block stays, so that the memory is less likely to be given back. */
    for (size_t i = 0; i + 1 < count; i++)
        lab_free(lab, i);
    size_t wide = lab_allocate(lab, 2 * step_bytes);

    lab_run_until(lab, 0);
    return growths >= 4 && wide < lab->calls.count && lab_growth(lab, wide) < step_bytes;
}

static bool stays_in_heap(void *context, uint64_t bytes)
{
    struct lab *lab = context;

    lab_begin_after_freeing(lab, bytes + bytes / 8);
    size_t block = lab_allocate(lab, bytes);

    lab_allocate(lab, bytes);
    size_t freed = lab_free(lab, block);

    lab_run(lab);
    return lab_shrinkage(lab, freed) < bytes / 2;
}

static void make_heap(struct lab *lab, struct size_class *class)
{
    uint64_t largest_bytes = lab_largest_bytes(lab);
    uint64_t bytes = UINT64_C(1) << (63 - __builtin_clzll(class->up_to_bytes));

    /* To within a factor of two, and from above: a heap costs more than a pool given back. */
    while (bytes <= largest_bytes && stays_in_heap(lab, bytes))
        bytes *= 2;
    class->up_to_bytes = bytes > largest_bytes ? MODEL_MAX_BYTES : bytes;
    class->grows = true;
}

void outline_sizes(struct lab *lab, struct allocator_model *model)
{
    uint64_t granularity = find_alignment(lab);
    uint64_t bytes = max_u64(SMALL_BYTES, granularity);
    struct growth_step step = fill(lab, bytes);

    model->header_bytes = excess_u64(step.block_bytes, bytes);
    while (step.bytes == 0 && bytes < lab_largest_bytes(lab) / 8) {
        bytes *= 8;
        step = fill(lab, bytes);
    }
    uint64_t up_to_bytes = excess_u64(step.bytes / granularity * granularity, model->header_bytes);

    model_add_unconfirmed(
        model, "It is an outline: the allocator follows rules that a model cannot state.");
    if (up_to_bytes == 0)
        return;
    model->class_count = 1;
    model->classes[0] = (struct size_class){up_to_bytes, step.bytes, granularity};
    take_initial_pool(&step, model);
    /* Twice, since a driver's own small objects can happen to lie between the blocks. */
    if (holes_span_growths(lab, step.bytes, 4) || holes_span_growths(lab, step.bytes, 2))
        make_heap(lab, &model->classes[0]);
    if (step.left_over_bytes < step.bytes / 8)
        model->expansion_ppm = EXPAND_WHEN_FULL;
}
