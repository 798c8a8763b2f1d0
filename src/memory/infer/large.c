#include "memory/infer/large.h"

#include "base/units.h"
#include "memory/infer/rounding.h"

/* In sixteenths of the largest size, each with an odd remainder: none is a round number. */
static const uint64_t sample_sixteenths[] = {17, 20, 23, 29};
#define SAMPLE_REMAINDER 4099

uint64_t large_cost(const struct allocator_model *model, uint64_t bytes)
{
    uint64_t needed = model_round_to_steps(bytes + model->large_header_bytes, model->large_steps);

    return divide_up(needed, model->large_multiple_bytes) * model->large_multiple_bytes +
           model->large_padding_bytes;
}

static uint64_t sample_bytes(const struct lab *lab, size_t index)
{
    return lab_largest_bytes(lab) / 16 * sample_sixteenths[index] + index * SAMPLE_REMAINDER + 1;
}

static void fail_for_no_growth(struct lab *lab, uint64_t bytes)
{
    uint64_t held_bytes = lab->calls.items[1].reserved_bytes;

    lab->failed = true;
    if (held_bytes < 2 * bytes)
        error_set(lab->error, 0,
                  "the allocator reports %s reserved while it holds two blocks of %s, so its "
                  "figure does not count them",
                  format_bytes(held_bytes).text, format_bytes(bytes).text);
    else
        error_set(lab->error, 0,
                  "two blocks of %s fit in the %s that the allocator takes at once; to see it "
                  "grow needs a --memory-cap of eight times that",
                  format_bytes(bytes).text, format_bytes(held_bytes).text);
}

/* Two equal blocks cost the same, but for what the first call of all sets up. */
static void find_context(struct lab *lab, struct allocator_model *model)
{
    uint64_t bytes = lab_largest_bytes(lab);

    lab_begin(lab);
    lab_allocate_many(lab, 2, bytes);
    lab_free(lab, 0);
    lab_run(lab);
    if (!lab->failed && lab_growth(lab, 1) < bytes / 2)
        fail_for_no_growth(lab, bytes);
    lab->late_context_bytes = excess_u64(lab_growth(lab, 0), lab_growth(lab, 1));
    model->context_bytes = lab->calls.initial_bytes + lab->late_context_bytes;
    model->large_kept = lab_shrinkage(lab, 2) < bytes / 2 ? ANSWER_YES : ANSWER_NO;
}

static uint64_t cost_alone(void *lab, uint64_t bytes)
{
    return lab_cost_alone(lab, bytes);
}

/* Follows the step down for as long as it halves with the size. Gives the steps in a doubling. */
static uint64_t find_steps(struct lab *lab, struct rounding *rounding)
{
    uint64_t power = lab_largest_bytes(lab);
    uint64_t step = rounding->granularity_bytes;

    while (step % 2 == 0 && power / 2 > rounding->header_bytes &&
           lab_cost_alone(lab, power / 2 - rounding->header_bytes + 1) ==
               power / 2 + step / 2 + rounding->padding_bytes) {
        power /= 2;
        step /= 2;
    }
    if (step == rounding->granularity_bytes)
        return 0;
    rounding->granularity_bytes = step;
    return power / step;
}

static bool find_rule(struct lab *lab, struct allocator_model *model)
{
    struct cost_curve curve = {cost_alone, lab, lab_largest_bytes(lab), 2 * lab_largest_bytes(lab)};
    struct rounding rounding = {0};

    if (rounding_infer(&curve, &rounding) != ROUNDING_STEPPED)
        return false;
    model->large_steps = find_steps(lab, &rounding);
    if (model->large_steps == 0)
        rounding_prefer_header(&rounding);
    model->large_multiple_bytes = rounding.granularity_bytes;
    model->large_header_bytes = rounding.header_bytes;
    model->large_padding_bytes = rounding.padding_bytes;
    for (size_t i = 0; i < COUNT_OF(sample_sixteenths); i++) {
        uint64_t bytes = sample_bytes(lab, i);

        if (lab_cost_alone(lab, bytes) != large_cost(model, bytes))
            return false;
    }
    return true;
}

/* The alignment that all the samples' costs have, and the most that any had beyond it. */
static void find_bound(struct lab *lab, struct allocator_model *model)
{
    uint64_t costs[COUNT_OF(sample_sixteenths)];
    uint64_t bits = lab_largest_bytes(lab);

    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        costs[i] = lab_cost_alone(lab, sample_bytes(lab, i));
        bits |= costs[i];
    }
    model->large_multiple_bytes = bits & -bits;
    model->large_steps = 0;
    model->large_header_bytes = 0;
    model->large_padding_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        model->large_header_bytes += excess_u64(costs[i], large_cost(model, sample_bytes(lab, i)));
}

bool infer_large(struct lab *lab, struct allocator_model *model)
{
    find_context(lab, model);
    if (find_rule(lab, model))
        return true;
    find_bound(lab, model);
    return false;
}

uint64_t last_size_not_large(struct lab *lab, const struct allocator_model *model)
{
    uint64_t last_bytes = 0;

    lab_begin(lab);
    for (uint64_t bytes = 1; bytes < lab_largest_bytes(lab); bytes += bytes / 4 + 1)
        lab_allocate(lab, bytes);
    lab_run_until(lab, 0);
    for (size_t i = 0; i < lab->calls.count; i++) {
        if (lab_growth(lab, i) != large_cost(model, lab->calls.items[i].bytes))
            last_bytes = lab->calls.items[i].bytes;
    }
    return last_bytes;
}
