#include "memory/infer/evidence.h"

#include <stdlib.h>

#include "base/random.h"
#include "memory/infer/workload.h"

#define CLASSES_STUDIED 3
#define POOLS_AT_PEAK 4
#define MIN_CALLS 400
/* Enough for about three waves. */
#define CALLS_PER_BLOCK_AT_PEAK 8
/* Past this many calls in all, the rest of the trials stay small. */
#define CALL_BUDGET 30000
#define STIRS 40
/* The self-test's seeds are far from these. */
#define FIRST_SEED 1000

/* Higher for a class with a wide choice of sizes, of which few fill a pool. */
static uint64_t merit(const struct found_class *class)
{
    bool part_full_at_start = class->first_growth_bytes == 0 && class->initial_pools == 0;
    uint64_t blocks = blocks_in_pool(class);
    uint64_t most_blocks = class->pool_bytes / smallest_block(class);

    if (part_full_at_start)
        return 0;
    if (blocks > 64)
        return 1 + (UINT64_C(1) << 20) / blocks;
    return (UINT64_C(1) << 20) * min_u64(most_blocks, 16) *
           min_u64(2 * largest_block(class) / smallest_block(class), 16);
}

/* Fills `best` with the classes of the highest merit, and gives their number. */
static size_t choose_classes(const struct found_classes *classes,
                             const struct found_class *best[CLASSES_STUDIED])
{
    size_t count = 0;

    for (size_t i = 0; i < classes->count; i++) {
        const struct found_class *class = &classes->items[i];

        for (size_t rank = 0; rank < count; rank++) {
            const struct found_class *displaced = best[rank];

            if (merit(class) > merit(displaced)) {
                best[rank] = class;
                class = displaced;
            }
        }
        if (count < CLASSES_STUDIED)
            best[count++] = class;
    }
    while (count > 1 && (merit(best[count - 1]) == 0 || blocks_in_pool(best[count - 1]) > 64))
        count--;
    return count;
}

/* Round by round the blocks are an eighth of a pool, a half, a sixteenth, or all of it at most. */
static struct workload workload_within(const struct found_class *class, size_t round)
{
    static const uint64_t shares[] = {8, 2, 16, 1};
    uint64_t share_bytes = class->pool_bytes / shares[round / 2 % COUNT_OF(shares)];
    uint64_t high = min_u64(max_u64(share_bytes, 2 * class->from_bytes), class->up_to_bytes);
    struct workload workload = {.pattern = round % 2 ? SIZES_MULTIPLES : SIZES_ANY,
                                .low_bytes = max_u64(high / (round % 2 ? 4 : 8), class->from_bytes),
                                .high_bytes = high,
                                .peak_bytes = POOLS_AT_PEAK * class->pool_bytes};
    uint64_t typical_block = rounding_block(&class->rounding, (workload.low_bytes + high) / 2);

    /* The peak counts requests, which may be far smaller than their blocks. */
    workload.peak_bytes =
        scale_u64(workload.peak_bytes, (workload.low_bytes + high) / 2, typical_block);
    workload.call_count = max_u64(MIN_CALLS, CALLS_PER_BLOCK_AT_PEAK * POOLS_AT_PEAK *
                                                 class->pool_bytes / typical_block);
    return workload;
}

static size_t count_one_pool_calls(const struct call_list *trial, const struct found_class *class)
{
    uint64_t reserved_bytes = trial->initial_bytes + (class->initial_pools ? 0 : class->pool_bytes);
    size_t live = 0;

    for (size_t i = 0; i < trial->count; i++) {
        live = trial->items[i].bytes != 0 ? live + 1 : live - 1;
        if (live == 0 || trial->items[i].reserved_bytes != reserved_bytes)
            return i;
    }
    return trial->count;
}

static void add_trial(struct lab *lab, struct workload workload, struct evidence *evidence)
{
    workload.seed = FIRST_SEED + evidence->count;
    workload_run(lab, workload);
    evidence->trials[evidence->count++] = lab_keep(lab);
}

static void free_if_live(struct lab *lab, bool *freed, size_t call)
{
    if (!freed[call])
        lab_free(lab, call);
    freed[call] = true;
}

/* Frees a few of the first blocks, puts blocks of any size in their holes, and frees those. */
static void stir(struct lab *lab, const struct found_class *class, bool *freed, size_t count)
{
    size_t added[STIRS];
    size_t stirs = min_u64(STIRS, count / 6);
    uint64_t random = FIRST_SEED;

    for (size_t i = 0; i < stirs; i++) {
        free_if_live(lab, freed, random_between(&random, 0, count - 1));
        free_if_live(lab, freed, random_between(&random, 0, count - 1));
        added[i] =
            lab_allocate(lab, random_between(&random, class->from_bytes, class->up_to_bytes));
    }
    for (size_t i = 0; i < stirs; i++)
        lab_free(lab, added[i]);
}

/*
 * Chance seldom empties a pool of many blocks. So this fills four pools and empties them in an
 * order in which each way of shrinking acts differently.
 */
static void add_draining_trial(struct lab *lab, const struct found_class *class,
                               struct evidence *evidence)
{
    static const size_t order[POOLS_AT_PEAK] = {1, 2, 3, 0};
    size_t in_pool = min_u64(blocks_in_pool(class), lab->max_blocks + lab->max_blocks / 8);
    size_t count = POOLS_AT_PEAK * in_pool;
    bool *freed = calloc(count, sizeof(*freed));

    lab->failed = lab->failed || !(freed || FAIL_NO_MEMORY(lab->error));
    lab_begin(lab);
    if (freed && in_pool == blocks_in_pool(class)) {
        lab_allocate_many(lab, count, class->up_to_bytes);
        stir(lab, class, freed, count);
        for (size_t i = 0; i < count; i++)
            free_if_live(lab, freed, order[i / in_pool] * in_pool + i % in_pool);
        lab_run_until(lab, 0);
    }
    free(freed);
    evidence->trials[evidence->count++] = lab_keep(lab);
}

void evidence_add_class_trials(struct lab *lab, const struct found_classes *classes,
                               struct evidence *evidence)
{
    const struct found_class *best[CLASSES_STUDIED];
    size_t count = choose_classes(classes, best);
    uint64_t calls_left = CALL_BUDGET;

    for (size_t i = 0; count > 0 && i < DRAINING_TRIAL; i++) {
        const struct found_class *class = best[i % count];
        struct workload workload = workload_within(class, i / count);

        if (workload.call_count > calls_left) {
            workload.call_count = MIN_CALLS;
            workload.peak_bytes = 24 * workload.high_bytes;
        }
        calls_left = excess_u64(calls_left, workload.call_count);
        add_trial(lab, workload, evidence);
        evidence->one_pool_calls[i] = count_one_pool_calls(&evidence->trials[i], class);
    }
    if (count > 0)
        add_draining_trial(lab, best[0], evidence);
}

void evidence_add_mixed_trials(struct lab *lab, const struct found_classes *classes,
                               struct evidence *evidence)
{
    const struct found_class none = {.from_bytes = 1, .up_to_bytes = lab_largest_bytes(lab) / 64};
    const struct found_class *last = classes->count ? &classes->items[classes->count - 1] : &none;
    uint64_t high = min_u64(3 * last->up_to_bytes, lab_largest_bytes(lab));

    for (size_t i = 0; i < MIXED_TRIALS; i++) {
        struct workload workload = {
            .pattern = i % 4 == 3 ? SIZES_FEW : SIZES_ANY,
            .low_bytes = i % 2 ? max_u64(last->from_bytes / 4, high / 64 + 1) : 1,
            .high_bytes = high,
            .peak_bytes = min_u64((2 + i) * max_u64(high, last->pool_bytes), lab->cap_bytes / 4),
            .call_count = MIN_CALLS,
        };

        workload.low_bytes = min_u64(workload.low_bytes, high);
        add_trial(lab, workload, evidence);
    }
}

void evidence_free(struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++)
        free(evidence->trials[i].items);
}
