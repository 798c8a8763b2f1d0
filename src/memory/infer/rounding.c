#include "memory/infer/rounding.h"

#include "base/number.h"
#include "memory/infer/search.h"

/* A run of sizes that cost the same. */
struct stair {
    const struct cost_curve *curve;
    uint64_t cost_bytes;
    uint64_t last_bytes;
};

uint64_t rounding_block(const struct rounding *rounding, uint64_t request_bytes)
{
    uint64_t needed = max_u64(request_bytes + rounding->header_bytes, rounding->min_block_bytes);

    return divide_up(needed, rounding->granularity_bytes) * rounding->granularity_bytes +
           rounding->padding_bytes;
}

uint64_t rounding_request_within(const struct rounding *rounding, uint64_t block_bytes)
{
    uint64_t granules =
        excess_u64(block_bytes, rounding->padding_bytes) / rounding->granularity_bytes;

    return excess_u64(granules * rounding->granularity_bytes, rounding->header_bytes);
}

void rounding_prefer_header(struct rounding *rounding)
{
    uint64_t moved =
        rounding->padding_bytes - rounding->padding_bytes % rounding->granularity_bytes;

    rounding->padding_bytes -= moved;
    rounding->header_bytes += moved;
    if (rounding->min_block_bytes > 0)
        rounding->min_block_bytes += moved;
}

static bool is_on_stair(void *context, uint64_t bytes)
{
    const struct stair *stair = context;

    return stair->curve->cost(stair->curve->context, bytes) == stair->cost_bytes;
}

static struct stair stair_at(const struct cost_curve *curve, uint64_t bytes)
{
    return (struct stair){curve, curve->cost(curve->context, bytes), bytes};
}

static void find_end(struct stair *stair, uint64_t guess)
{
    stair->last_bytes =
        search_last(is_on_stair, stair, stair->last_bytes, stair->curve->high_bytes, guess);
}

/* The rule that takes the step from the end of one stair to the next. */
static bool rule_of_step(const struct stair *lower, const struct stair *upper,
                         struct rounding *rounding)
{
    uint64_t granularity = excess_u64(upper->cost_bytes, lower->cost_bytes);

    if (granularity == 0)
        return false;
    uint64_t rounded = divide_up(lower->last_bytes, granularity) * granularity;

    *rounding = (struct rounding){.granularity_bytes = granularity,
                                  .header_bytes = rounded - lower->last_bytes,
                                  .padding_bytes = lower->cost_bytes - rounded};
    return lower->cost_bytes >= rounded;
}

enum rounding_evidence rounding_infer(const struct cost_curve *curve, struct rounding *rounding)
{
    struct stair first = stair_at(curve, curve->low_bytes);

    find_end(&first, rounding->granularity_bytes == 0
                         ? first.cost_bytes
                         : rounding_request_within(rounding, first.cost_bytes));
    if (first.last_bytes == curve->high_bytes) {
        *rounding = (struct rounding){.granularity_bytes = first.cost_bytes};
        return first.cost_bytes >= curve->high_bytes ? ROUNDING_FLAT : ROUNDING_NONE;
    }
    struct stair second = stair_at(curve, first.last_bytes + 1);

    find_end(&second, first.last_bytes + excess_u64(second.cost_bytes, first.cost_bytes));
    if (second.last_bytes == curve->high_bytes)
        return rule_of_step(&first, &second, rounding) ? ROUNDING_STEPPED : ROUNDING_NONE;

    /* The first stair may be a minimum, so the second step is the one to trust. */
    struct stair third = stair_at(curve, second.last_bytes + 1);

    if (!rule_of_step(&second, &third, rounding))
        return ROUNDING_NONE;
    if (rounding_block(rounding, curve->low_bytes) < first.cost_bytes)
        rounding->min_block_bytes = excess_u64(first.cost_bytes, rounding->padding_bytes);
    bool explains_all = rounding_block(rounding, first.last_bytes) == first.cost_bytes &&
                        rounding_block(rounding, first.last_bytes + 1) == second.cost_bytes;

    return explains_all ? ROUNDING_STEPPED : ROUNDING_NONE;
}
