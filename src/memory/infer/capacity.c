/*
 * Fills a pool to chosen totals, to find the last total that brings no second pool. If the next
 * one still fits, the second pool came early, at a threshold. If not, the rest is the pool's
 * header.
 */
#include "memory/infer/found_class.h"
#include "memory/infer/search.h"

/* A range that a value is known to lie in, both ends included. It is empty if low > high. */
struct range {
    uint64_t low;
    uint64_t high;
};

struct filling {
    struct lab *lab;
    const struct found_class *class;
    bool (*passed)(const struct filling *filling);
    /* The totals tried so far settle all but those between these two. */
    uint64_t highest_passed;
    uint64_t lowest_failed;
};

static uint64_t request_within(const struct found_class *class, uint64_t block_bytes)
{
    return min_u64(rounding_request_within(&class->rounding, block_bytes), class->up_to_bytes);
}

/* Lists the fewest blocks that come nearest to `limit_bytes`, smallest first, and gives their sum.
 */
static uint64_t plan(const struct filling *filling, uint64_t limit_bytes)
{
    const struct found_class *class = filling->class;
    uint64_t blocks =
        min_u64(divide_up(limit_bytes, largest_block(class)), limit_bytes / smallest_block(class));
    uint64_t left_bytes = limit_bytes;
    struct lab *lab = filling->lab;

    lab_begin(lab);
    lab_allocate_many(lab, blocks, class->from_bytes);
    for (size_t i = lab->calls.count; i-- > 0;) {
        uint64_t bytes = request_within(class, left_bytes - i * smallest_block(class));

        lab->calls.items[i].bytes = bytes;
        left_bytes -= rounding_block(&class->rounding, bytes);
    }
    return limit_bytes - left_bytes;
}

static bool took_one_pool(const struct filling *filling)
{
    return lab_growth(filling->lab, 0) <= filling->class->first_growth_bytes &&
           lab_next_growth(filling->lab, 1) == filling->lab->calls.count;
}

static bool lie_together(const struct filling *filling)
{
    const struct lab *lab = filling->lab;
    bool rising = filling->class->stride > 0;

    for (size_t i = 1; i < lab->calls.count; i++) {
        uint64_t lower_bytes = lab->calls.items[rising ? i - 1 : i].bytes;
        int64_t block = (int64_t)rounding_block(&filling->class->rounding, lower_bytes);

        if (lab_step(lab, i - 1, i) != (rising ? block : -block))
            return false;
    }
    return true;
}

static bool passes(void *context, uint64_t limit_bytes)
{
    struct filling *filling = context;
    uint64_t total = plan(filling, limit_bytes);

    if (total > filling->highest_passed && total < filling->lowest_failed) {
        lab_run(filling->lab);
        *(filling->passed(filling) ? &filling->highest_passed : &filling->lowest_failed) = total;
    }
    return total <= filling->highest_passed;
}

/* The pool's limit lies from the last total that passes to just below the first that fails. */
static struct range find_limit(struct filling *filling, uint64_t guess_bytes)
{
    const struct found_class *class = filling->class;

    filling->highest_passed = 0;
    filling->lowest_failed = UINT64_MAX;
    passes(filling, guess_bytes + class->rounding.granularity_bytes <= class->pool_bytes
                        ? guess_bytes + class->rounding.granularity_bytes
                        : guess_bytes);
    uint64_t last = search_last(passes, filling, 0, class->pool_bytes, guess_bytes);

    return (struct range){filling->highest_passed, last};
}

static bool narrow(struct range *range, struct range by)
{
    struct range both = {max_u64(range->low, by.low), min_u64(range->high, by.high)};

    if (both.low <= both.high)
        *range = both;
    return both.low <= both.high;
}

/* What all the classes so far agree on. */
struct agreement {
    struct range header_bytes;
    struct range threshold_ppm;
    bool when_full;
    bool early;
};

/* A pool is only filled where it starts empty, and takes a bearable number of blocks. */
static bool can_fill(const struct lab *lab, const struct found_class *class)
{
    if (class->stride == 0 || blocks_in_pool(class) >= lab->max_blocks)
        return false;
    return class->first_growth_bytes > 0 || class->blocks_before_growth <= blocks_in_pool(class);
}

static struct range header_range(const struct found_class *class, struct range limit)
{
    return (struct range){class->pool_bytes - limit.high, class->pool_bytes - limit.low};
}

static bool has_spare_before_last_block(const struct filling *filling, uint64_t limit_bytes)
{
    struct lab *lab = filling->lab;

    plan(filling, limit_bytes);
    lab->calls.count = excess_u64(lab->calls.count, 1);
    lab_run(lab);
    return !took_one_pool(filling);
}

static void note_threshold(struct filling *filling, struct range limit, struct agreement *agreed)
{
    uint64_t pool_bytes = filling->class->pool_bytes;
    struct range ppm = {scale_u64(limit.low + 1, EXPAND_WHEN_FULL, pool_bytes) + 1,
                        scale_u64(limit.high + 1, EXPAND_WHEN_FULL, pool_bytes)};

    agreed->early = true;
    narrow(&agreed->threshold_ppm, (struct range){min_u64(ppm.low, ppm.high), ppm.high});
    filling->passed = lie_together;
    limit = find_limit(filling, pool_bytes);
    /* The blocks may have parted only because the allocator prefers its spare pool. */
    if (limit.high == pool_bytes || has_spare_before_last_block(filling, limit.low) ||
        !has_spare_before_last_block(filling, limit.high + 1))
        narrow(&agreed->header_bytes, header_range(filling->class, limit));
}

/* Gives the class's header where it differs from the others', or else MODEL_UNKNOWN. */
static uint64_t measure_class(struct lab *lab, const struct found_class *class,
                              struct agreement *agreed)
{
    struct filling filling = {lab, class, took_one_pool};
    uint64_t guess_bytes =
        agreed->early ? scale_u64(class->pool_bytes, agreed->threshold_ppm.low, EXPAND_WHEN_FULL)
                      : excess_u64(class->pool_bytes, agreed->header_bytes.low);
    struct range limit = find_limit(&filling, guess_bytes);
    struct range header = header_range(class, limit);

    if (limit.high < class->pool_bytes) {
        plan(&filling, limit.high + 1);
        lab_run(lab);
        if (lie_together(&filling)) {
            note_threshold(&filling, limit, agreed);
            return MODEL_UNKNOWN;
        }
        /* A pool that was part full at the start says nothing of a new one. */
        if (class->first_growth_bytes == 0 && header.low > agreed->header_bytes.high)
            return MODEL_UNKNOWN;
    }
    agreed->when_full = true;
    return narrow(&agreed->header_bytes, header) ? MODEL_UNKNOWN
                                                 : roundest(header.low, header.high, 2);
}

static uint64_t count_initial_pools(const struct found_class *class, bool early)
{
    if (!early)
        return min_u64(class->blocks_before_growth / blocks_in_pool(class),
                       MODEL_MAX_INITIAL_POOLS);
    return class->first_growth_bytes == 0;
}

void find_capacities(struct lab *lab, struct found_classes *classes, struct allocator_model *model)
{
    struct agreement agreed = {{0, UINT64_MAX}, {1, EXPAND_WHEN_FULL - 1}};
    uint64_t own_headers[MODEL_MAX_CLASSES];

    /* The largest first: they fill a pool in the fewest calls, and leave good guesses. */
    for (size_t i = classes->count; i-- > 0;) {
        const struct found_class *class = &classes->items[i];

        own_headers[i] = can_fill(lab, class) ? measure_class(lab, class, &agreed) : MODEL_UNKNOWN;
    }
    uint64_t common_header = roundest(agreed.header_bytes.low, agreed.header_bytes.high, 2);

    classes->least_header_bytes = agreed.header_bytes.low;
    for (size_t i = 0; i < classes->count; i++) {
        struct found_class *class = &classes->items[i];
        uint64_t header = own_headers[i] == MODEL_UNKNOWN ? common_header : own_headers[i];

        if (class->stride == 0)
            class->rounding.granularity_bytes =
                max_u64(excess_u64(class->pool_bytes, header), class->up_to_bytes);
        class->pool_header_bytes = min_u64(header, class->pool_bytes - largest_block(class));
        class->initial_pools = count_initial_pools(class, agreed.early);
    }
    if (agreed.early)
        model->expansion_ppm = roundest(agreed.threshold_ppm.low, agreed.threshold_ppm.high, 10);
    else if (agreed.when_full)
        model->expansion_ppm = EXPAND_WHEN_FULL;
}
