#include "memory/infer/workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/random.h"

#define FEW_SIZES 3
#define MAX_PIN_BYTES 256
/* About how many times the cap a sequence may allocate in all. */
#define CAPS_IN_ALL 2

enum victim {
    VICTIM_NEWEST,
    VICTIM_OLDEST,
    VICTIM_ANY,
};

struct generator {
    struct lab *lab;
    const struct workload *workload;
    uint64_t random;
    uint64_t few_sizes[FEW_SIZES];
    /* The calls that made the live blocks, oldest first. */
    ARRAY_OF(size_t) live;
    uint64_t live_bytes;
};

static double random_share(struct generator *generator)
{
    return (double)(random_next(&generator->random) >> 11) / (double)(UINT64_C(1) << 53);
}

/* The size that far from the lowest to the highest, on a logarithmic scale. */
static uint64_t size_at(const struct workload *workload, double share)
{
    double low = (double)workload->low_bytes;

    return (uint64_t)(low * pow((double)(workload->high_bytes + 1) / low, share));
}

static uint64_t draw_size(struct generator *generator)
{
    const struct workload *workload = generator->workload;
    double progress = (double)generator->lab->calls.count / (double)workload->call_count;

    switch (workload->pattern) {
    case SIZES_MULTIPLES:
        return workload->low_bytes * random_between(&generator->random, 1, 4);
    case SIZES_FEW:
        return generator->few_sizes[random_next(&generator->random) % FEW_SIZES];
    case SIZES_RISING:
    case SIZES_PINNED:
        return size_at(workload, 0.9 * progress + 0.1 * random_share(generator));
    default:
        return size_at(workload, random_share(generator));
    }
}

static void allocate(struct generator *generator)
{
    struct lab *lab = generator->lab;
    uint64_t bytes = min_u64(draw_size(generator), generator->workload->high_bytes);

    if (!ARRAY_PUSH(&generator->live, lab_allocate(lab, bytes), lab->error))
        lab->failed = true;
    generator->live_bytes += bytes;
    if (generator->workload->pattern == SIZES_PINNED)
        lab_allocate(lab, random_between(&generator->random, 1, MAX_PIN_BYTES));
}

static void release(struct generator *generator, enum victim victim)
{
    size_t *live = generator->live.items;
    size_t last = --generator->live.count;
    size_t at = victim == VICTIM_NEWEST ? last : 0;

    if (victim == VICTIM_ANY)
        at = random_between(&generator->random, 0, last);
    generator->live_bytes -= generator->lab->calls.items[live[at]].bytes;
    lab_free(generator->lab, live[at]);
    memmove(&live[at], &live[at + 1], (last - at) * sizeof(*live));
}

static bool has_calls_left(const struct generator *generator)
{
    return !generator->lab->failed && generator->lab->calls.count < generator->workload->call_count;
}

/* One call: an allocation, with that chance in a hundred, or else a free. */
static void step(struct generator *generator, uint64_t percent, enum victim victim)
{
    if (generator->live.count == 0 || (random_next(&generator->random) % 100 < percent &&
                                       generator->live.count < generator->lab->max_blocks))
        allocate(generator);
    else
        release(generator, victim);
}

static void make_wave(struct generator *generator)
{
    uint64_t *random = &generator->random;
    uint64_t peak_bytes = generator->workload->peak_bytes;
    uint64_t crest_bytes = random_between(random, peak_bytes / 2, peak_bytes);
    uint64_t rise_percent = random_between(random, 65, 100);
    uint64_t fall_percent = random_between(random, 0, 30);
    enum victim victim = (enum victim)min_u64(random_between(random, 0, 4), VICTIM_ANY);

    while (has_calls_left(generator) && generator->live_bytes <= crest_bytes)
        step(generator, rise_percent, VICTIM_ANY);
    uint64_t trough_bytes = crest_bytes / 6 * random_between(random, 0, 3);

    while (has_calls_left(generator) && generator->live_bytes > trough_bytes)
        step(generator, fall_percent, victim);
}

/* Some subjects pin or touch every byte, so a sequence of large blocks is cut short. */
static uint64_t affordable_calls(const struct lab *lab, const struct workload *workload)
{
    double low = (double)workload->low_bytes;
    double high = (double)workload->high_bytes + 1;
    double mean_bytes = (high - low) / log(high / low);

    return min_u64(workload->call_count,
                   (uint64_t)(2 * CAPS_IN_ALL * (double)lab->cap_bytes / mean_bytes));
}

void workload_run(struct lab *lab, struct workload workload)
{
    workload.call_count = affordable_calls(lab, &workload);
    struct generator generator = {lab, &workload, workload.seed};

    for (size_t i = 0; i < FEW_SIZES; i++)
        generator.few_sizes[i] = size_at(&workload, random_share(&generator));
    if (workload.pattern == SIZES_PINNED)
        lab_begin_after_freeing(lab, workload.high_bytes);
    else
        lab_begin(lab);
    while (has_calls_left(&generator))
        make_wave(&generator);
    free(generator.live.items);
    lab_run_until(lab, 0);
}
