#include "memory/infer/self_test.h"

#include <stdlib.h>

#include "memory/infer/rehearsal.h"
#include "memory/infer/workload.h"

#define MILLION UINT64_C(1000000)
#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define CALLS 1500
/* The next sequence can be worse than the worst so far, so the margin is this much of the error. */
#define HEADROOM_PERCENT 150

/* A peak so far, at a call where the real one rose. Any start of a sequence is a sequence too. */
struct peak {
    uint64_t predicted_bytes;
    uint64_t real_bytes;
    /* It is a whole sequence's. */
    bool final;
};

struct peaks {
    struct peak *items;
    size_t count;
    size_t capacity;
};

static uint64_t largest_pool(const struct allocator_model *model)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < model->class_count; i++)
        bytes = max_u64(bytes, model->classes[i].pool_bytes);
    return bytes;
}

/* Each band of sizes in each pattern. Every third has a small working set. */
static struct workload nth_workload(const struct lab *lab, size_t index)
{
    static const enum size_pattern patterns[] = {SIZES_ANY, SIZES_RISING, SIZES_FEW, SIZES_PINNED};
    /* The lowest and highest size, as the number of times that the largest is halved. */
    static const unsigned bands[][2] = {{63, 0}, {63, 13}, {17, 9}, {13, 5},
                                        {6, 0},  {11, 7},  {63, 7}, {9, 3}};
    const unsigned *band = bands[index % COUNT_OF(bands)];
    uint64_t largest_bytes = lab_largest_bytes(lab) / 2 - lab_largest_bytes(lab) / 64;
    uint64_t high_bytes = max_u64(largest_bytes >> band[1], 1);

    return (struct workload){
        .pattern = patterns[index / COUNT_OF(bands) % COUNT_OF(patterns)],
        .low_bytes = max_u64(largest_bytes >> band[0], 1),
        .high_bytes = high_bytes,
        .peak_bytes = min_u64((index % 3 == 2 ? 6 : 60) * high_bytes, lab->cap_bytes / 4),
        .call_count = CALLS,
    };
}

void self_test_run(struct lab *lab, uint64_t seed, size_t count, struct test_sequences *sequences)
{
    for (sequences->count = 0; sequences->count < count; sequences->count++) {
        struct workload workload = nth_workload(lab, sequences->count);

        workload.seed = seed + sequences->count;
        workload_run(lab, workload);
        sequences->items[sequences->count] = lab_keep(lab);
    }
}

void self_test_free(struct test_sequences *sequences)
{
    for (size_t i = 0; i < sequences->count; i++)
        free(sequences->items[i].items);
}

static bool add_peaks(const struct allocator_model *model, const struct call_list *calls,
                      struct peaks *peaks, struct rtfit_error *error)
{
    uint64_t *predicted = malloc((calls->count + 1) * sizeof(*predicted));
    bool ok = predicted ? rehearsal_peaks(model, calls, predicted, error) : FAIL_NO_MEMORY(error);
    uint64_t real_bytes = 0;

    for (size_t i = 0; ok && i < calls->count; i++) {
        bool final = i + 1 == calls->count;

        if (calls->items[i].reserved_bytes <= real_bytes && !final)
            continue;
        real_bytes = max_u64(real_bytes, calls->items[i].reserved_bytes);
        ok = ARRAY_PUSH(peaks, ((struct peak){predicted[i], real_bytes, final}), error);
    }
    free(predicted);
    return ok;
}

/* Rounded up. */
static uint64_t ppm_of(uint64_t part, uint64_t whole)
{
    uint64_t ppm = scale_u64(part, MILLION, max_u64(whole, 1));

    return ppm + (scale_u64(ppm, whole, MILLION) < part);
}

/*
 * A small peak is off by a pool or so, which is a large share of it and says nothing of a large
 * one. So the share comes from the large peaks, and a fixed part covers what it leaves.
 */
static struct self_test fit_margin(const struct allocator_model *model, const struct peaks *peaks)
{
    struct self_test margin = {0};
    uint64_t highest_bytes = 0;

    for (size_t i = 0; i < peaks->count; i++)
        highest_bytes =
            max_u64(highest_bytes, peaks->items[i].predicted_bytes - model->context_bytes);
    uint64_t large_bytes = min_u64(max_u64(8 * largest_pool(model), MIB), highest_bytes / 4);

    for (const struct peak *peak = peaks->items; peak < peaks->items + peaks->count; peak++) {
        uint64_t pooled_bytes = peak->predicted_bytes - model->context_bytes;
        uint64_t missed_bytes = excess_u64(peak->real_bytes, peak->predicted_bytes);

        if (pooled_bytes >= large_bytes)
            margin.under_ppm = max_u64(margin.under_ppm, ppm_of(missed_bytes, pooled_bytes));
    }
    for (const struct peak *peak = peaks->items; peak < peaks->items + peaks->count; peak++) {
        uint64_t covered_bytes =
            peak->predicted_bytes + scale_u64(peak->predicted_bytes, margin.under_ppm, MILLION);

        margin.under_bytes =
            max_u64(margin.under_bytes, excess_u64(peak->real_bytes, covered_bytes));
    }
    margin.under_ppm = divide_up(margin.under_ppm * HEADROOM_PERCENT, 100);
    margin.under_bytes = divide_up(margin.under_bytes * HEADROOM_PERCENT, 100);
    return margin;
}

static void score_sequence(const struct peak *peak, struct test_score *score)
{
    uint64_t under = ppm_of(excess_u64(peak->real_bytes, peak->predicted_bytes), peak->real_bytes);
    uint64_t over = ppm_of(excess_u64(peak->predicted_bytes, peak->real_bytes), peak->real_bytes);
    uint64_t figure_bytes = peak->predicted_bytes + score->stored.under_bytes +
                            scale_u64(peak->predicted_bytes, score->stored.under_ppm, MILLION);

    score->stored.sequences++;
    score->exact_sequences += peak->predicted_bytes == peak->real_bytes;
    score->worst_under_ppm = max_u64(score->worst_under_ppm, under);
    score->worst_over_ppm = max_u64(score->worst_over_ppm, over);
    score->mean_excess += (double)figure_bytes / (double)max_u64(peak->real_bytes, 1) - 1;
}

bool self_test_score(const struct allocator_model *model, const struct test_sequences *sequences,
                     struct test_score *score, struct rtfit_error *error)
{
    struct peaks peaks = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < sequences->count; i++)
        ok = add_peaks(model, &sequences->items[i], &peaks, error);
    *score = (struct test_score){.stored = fit_margin(model, &peaks)};
    for (size_t i = 0; i < peaks.count; i++) {
        if (peaks.items[i].final)
            score_sequence(&peaks.items[i], score);
    }
    free(peaks.items);
    if (!ok)
        return false;
    if (score->stored.sequences < sequences->count)
        return FAIL(error, "a test sequence passed the memory cap at once; raise --memory-cap");
    score->stored.over_ppm = score->worst_over_ppm;
    score->mean_excess /= (double)sequences->count;
    return true;
}
