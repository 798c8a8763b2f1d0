/*
 * Size classes, from the smallest up. Two sizes are of one class if a block of one, put between two
 * of the other, pushes them apart. That needs no pool to be filled, and holds whether or not the
 * pool was there at the start. Sizes too large to share a pool are told apart by what they reserve.
 */
#include <string.h>

#include "memory/infer/found_class.h"
#include "memory/infer/large.h"
#include "memory/infer/search.h"

#define SURVEY_BLOCKS 6
#define SIGNATURE_CALLS 8
#define OFFERING_CALL 4
/* For a class that starts with a pool, whose size shows only once it is full. */
#define MAX_FILL_BLOCKS 300000

/* The reserved bytes that each call of a fixed trial leaves, above those at its start. */
struct signature {
    uint64_t bytes[SIGNATURE_CALLS];
};

struct survey {
    struct lab *lab;
    struct found_class *class;
    /* From the first block to the second. It is the stride unless the pool already had holes. */
    int64_t first_step;
    struct signature signature;
};

/* The commonest distance between blocks that follow each other in one pool, or 0. */
static int64_t common_stride(const struct lab *lab, uint64_t bytes)
{
    uint64_t pool_bytes = UINT64_MAX;
    int64_t stride = 0;
    unsigned most = 0;

    for (size_t i = 0; i < SURVEY_BLOCKS; i++) {
        if (lab_growth(lab, i) > 0)
            pool_bytes = min_u64(pool_bytes, lab_growth(lab, i));
    }
    for (size_t i = 1; i < SURVEY_BLOCKS; i++) {
        int64_t step = lab_step(lab, i - 1, i);
        unsigned count = 0;

        for (size_t j = 1; j < SURVEY_BLOCKS; j++)
            count += lab_step(lab, j - 1, j) == step;
        if (step_length(step) >= bytes && step_length(step) <= pool_bytes / 2 && count > most) {
            most = count;
            stride = step;
        }
    }
    return stride;
}

/* False where blocks share pools, yet their addresses do not show it. */
static bool begin_survey(struct survey *survey)
{
    struct lab *lab = survey->lab;
    struct found_class *class = survey->class;

    lab_begin(lab);
    lab_allocate_many(lab, SURVEY_BLOCKS, class->from_bytes);
    lab_run(lab);
    class->first_growth_bytes = lab_growth(lab, 0);
    class->stride = common_stride(lab, class->from_bytes);
    survey->first_step = lab_step(lab, 0, 1);
    return class->stride != 0 ||
           (lab_growth(lab, SURVEY_BLOCKS - 2) > 0 && lab_growth(lab, SURVEY_BLOCKS - 1) > 0);
}

static bool pushes_apart(void *context, uint64_t bytes)
{
    const struct survey *survey = context;
    struct lab *lab = survey->lab;

    lab_begin(lab);
    lab_allocate(lab, survey->class->from_bytes);
    lab_allocate(lab, bytes);
    lab_allocate(lab, survey->class->from_bytes);
    lab_run(lab);
    /* The third block also moves if a large one has left it a better hole. */
    if (survey->class->stride > 0 && lab_step(lab, 0, 1) != survey->first_step &&
        lab_growth(lab, 2) == 0)
        return false;
    return !lab->failed && lab_step(lab, 0, 2) != survey->first_step;
}

/* A distance between two blocks is the size of the lower one. */
static uint64_t block_size(void *context, uint64_t bytes)
{
    const struct survey *survey = context;
    const struct found_class *class = survey->class;
    struct lab *lab = survey->lab;

    lab_begin(lab);
    lab_allocate(lab, class->stride > 0 ? bytes : class->from_bytes);
    lab_allocate(lab, class->stride > 0 ? class->from_bytes : bytes);
    lab_run(lab);
    return step_length(class->stride) + step_length(lab_step(lab, 0, 1)) -
           step_length(survey->first_step);
}

/* Three pools, of which the middle one is emptied and offered to `other_bytes`; then all freed. */
static struct signature signature_of(struct lab *lab, uint64_t bytes, uint64_t other_bytes)
{
    struct signature signature = {0};

    lab_begin(lab);
    lab_allocate_many(lab, 3, bytes);
    lab_free(lab, 1);
    size_t other = lab_allocate(lab, other_bytes);

    lab_free(lab, 0);
    lab_free(lab, 2);
    lab_free(lab, other);
    lab_run(lab);
    for (size_t i = 0; i < lab->calls.count; i++)
        signature.bytes[i] = lab->calls.items[i].reserved_bytes - lab->calls.initial_bytes;
    return signature;
}

static bool has_same_signature(void *context, uint64_t bytes)
{
    const struct survey *survey = context;
    struct signature signature = signature_of(survey->lab, bytes, survey->class->from_bytes);

    return memcmp(&signature, &survey->signature, sizeof(signature)) == 0;
}

/* Larger sizes can reserve the same again by chance, so the end is checked from within. */
static uint64_t find_end_of_signature(struct survey *survey)
{
    uint64_t from_bytes = survey->class->from_bytes;
    uint64_t limit_bytes = lab_largest_bytes(survey->lab);

    survey->signature = signature_of(survey->lab, from_bytes, from_bytes);
    for (;;) {
        uint64_t end_bytes = search_last(has_same_signature, survey, from_bytes, limit_bytes, 0);
        uint64_t back_bytes = (end_bytes - from_bytes) / 2;

        while (back_bytes > end_bytes / 256 && has_same_signature(survey, end_bytes - back_bytes))
            back_bytes /= 2;
        if (back_bytes <= end_bytes / 256)
            return end_bytes;
        limit_bytes = end_bytes - back_bytes - 1;
    }
}

static bool acts_as_large(struct lab *lab, const struct allocator_model *model,
                          const struct found_classes *classes, const struct signature *large,
                          uint64_t bytes)
{
    uint64_t large_bytes = lab_largest_bytes(lab);
    bool kept = model->large_kept == ANSWER_YES;
    struct signature signature = signature_of(lab, bytes, bytes);

    for (size_t i = 0; i < SIGNATURE_CALLS; i++) {
        uint64_t pools = large->bytes[i] / large_cost(model, large_bytes);

        if (signature.bytes[i] != pools * large_cost(model, bytes))
            return false;
    }
    if (!kept || classes->count == 0)
        return true;
    /* A pool that the class below can use is that class's. */
    const struct found_class *below = &classes->items[classes->count - 1];

    signature = signature_of(lab, bytes, below->from_bytes);
    return signature.bytes[OFFERING_CALL] > signature.bytes[OFFERING_CALL - 1] ||
           below->first_growth_bytes == 0;
}

static void fill_for_two_growths(struct lab *lab, uint64_t blocks, uint64_t bytes)
{
    lab_begin(lab);
    lab_allocate_many(lab, blocks, bytes);
    /* A late context is a growth of its own to the trial, though not to the lab. */
    lab_run_until(lab, lab->late_context_bytes > 0 ? 3 : 2);
}

/* The second growth is one pool, where the first may include a spare. */
static bool find_pool(struct lab *lab, struct found_class *class)
{
    uint64_t growth_bytes = class->first_growth_bytes;
    uint64_t blocks = growth_bytes > 0 ? growth_bytes / class->up_to_bytes + 2 : lab->max_blocks;

    class->pool_bytes = growth_bytes;
    if (blocks > lab->max_blocks)
        return true;
    fill_for_two_growths(lab, blocks, class->up_to_bytes);
    while (lab->calls.count == blocks && lab_next_growth(lab, 0) == blocks &&
           blocks < MAX_FILL_BLOCKS) {
        blocks = min_u64(4 * blocks, MAX_FILL_BLOCKS);
        fill_for_two_growths(lab, blocks, class->up_to_bytes);
    }
    size_t first = lab_next_growth(lab, 0);
    size_t second = lab_next_growth(lab, first + 1);

    class->blocks_before_growth = first;
    class->pool_bytes = lab_growth(lab, second < lab->calls.count ? second : first);
    return class->pool_bytes >= class->up_to_bytes;
}

/* `guess` is the rounding of a class below, and becomes this one's where it has steps. */
static bool find_class(struct lab *lab, struct found_class *class, struct rounding *guess)
{
    struct survey survey = {lab, class};

    if (!begin_survey(&survey))
        return false;
    if (class->stride == 0)
        class->up_to_bytes = find_end_of_signature(&survey);
    else
        class->up_to_bytes =
            search_last(pushes_apart, &survey, class->from_bytes, lab_largest_bytes(lab), 0);
    if (!find_pool(lab, class))
        return false;
    class->rounding = (struct rounding){.granularity_bytes = class->pool_bytes};
    if (class->stride == 0)
        return true;
    struct cost_curve curve = {block_size, &survey, class->from_bytes, class->up_to_bytes};

    class->rounding = *guess;
    class->evidence = rounding_infer(&curve, &class->rounding);
    if (class->evidence == ROUNDING_NONE)
        return false;
    rounding_prefer_header(&class->rounding);
    if (class->evidence == ROUNDING_STEPPED)
        *guess = class->rounding;
    return largest_block(class) <= class->pool_bytes;
}

bool find_classes(struct lab *lab, const struct allocator_model *model,
                  struct found_classes *classes)
{
    uint64_t not_large_bytes = last_size_not_large(lab, model);
    struct signature large = signature_of(lab, lab_largest_bytes(lab), lab_largest_bytes(lab));
    uint64_t initial_pool_bytes = 0;
    struct rounding guess = {0};
    uint64_t bytes = 1;

    while (bytes <= not_large_bytes || !acts_as_large(lab, model, classes, &large, bytes)) {
        if (classes->count == MODEL_MAX_CLASSES || bytes > lab_largest_bytes(lab))
            return false;
        struct found_class *class = &classes->items[classes->count++];

        *class = (struct found_class){.from_bytes = bytes};
        if (!find_class(lab, class, &guess))
            return false;
        /* More than was reserved at the start: the classes draw on one heap, not on pools. */
        if (class->first_growth_bytes == 0 && class->stride != 0)
            initial_pool_bytes += class->pool_bytes;
        if (initial_pool_bytes > model->context_bytes)
            return false;
        classes->descending |= class->stride < 0;
        bytes = class->up_to_bytes + 1;
    }
    return true;
}
