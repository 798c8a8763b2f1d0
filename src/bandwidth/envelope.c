#include "bandwidth/envelope.h"

#include <stdlib.h>

/* The lower side of a run that has ended: it no longer holds the others' down. */
#define ENDED UINT64_MAX

enum side {
    UPPER,
    LOWER,
};

/* There must be room. A step that does not rise is left out. */
static void rise(struct staircase *stairs, uint64_t time_ns, uint64_t events)
{
    if (events > stairs->items[stairs->count - 1].events)
        stairs->items[stairs->count++] = (struct step){time_ns, events};
}

static bool restart(struct staircase *stairs, size_t steps, struct rtfit_error *error)
{
    if (!ARRAY_RESERVE(stairs, steps + 2, error))
        return false;
    stairs->count = 0;
    return ARRAY_PUSH(stairs, (struct step){0}, error);
}

static bool side_of_run(const struct samples *run, enum channel channel, enum side side,
                        struct staircase *stairs, struct rtfit_error *error)
{
    uint64_t start_ns = 0;

    if (!restart(stairs, run->count, error))
        return false;
    for (const struct sample *sample = run->items; sample <= last_sample(run); sample++) {
        rise(stairs, side == UPPER ? start_ns : sample->wall_ns, sample_events(sample, channel));
        start_ns = sample->wall_ns;
    }
    return true;
}

/* When each run ends, sorted, and the first time after that at which any run has a sample. */
struct endings {
    uint64_t *end_ns;
    uint64_t *next_ns;
    size_t count;
};

/* How many runs end before `time_ns`. */
static size_t ended_before(const struct endings *endings, uint64_t time_ns)
{
    size_t low = 0;
    size_t high = endings->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (endings->end_ns[middle] < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* All at once, since a search of every run for each would be quadratic in a loop's jobs. */
static bool find_endings(const struct samples *runs, size_t run_count, struct endings *endings,
                         struct rtfit_error *error)
{
    *endings = (struct endings){calloc(run_count + 1, sizeof(uint64_t)),
                                calloc(run_count + 1, sizeof(uint64_t)), run_count};
    if (!endings->end_ns || !endings->next_ns)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < run_count; i++) {
        endings->end_ns[i] = last_sample(&runs[i])->wall_ns;
        endings->next_ns[i] = UINT64_MAX;
    }
    sort_u64(endings->end_ns, run_count);
    for (const struct samples *run = runs; run < runs + run_count; run++) {
        for (size_t i = run->count; i-- > 0 && run->items[i].wall_ns > endings->end_ns[0];) {
            uint64_t *next_ns = &endings->next_ns[ended_before(endings, run->items[i].wall_ns) - 1];

            *next_ns = min_u64(*next_ns, run->items[i].wall_ns);
        }
    }
    for (size_t i = run_count; i-- > 1;)
        endings->next_ns[i - 1] = min_u64(endings->next_ns[i - 1], endings->next_ns[i]);
    return true;
}

static bool merge(const struct staircase *a, const struct staircase *b, enum side side,
                  struct staircase *merged, struct rtfit_error *error)
{
    size_t i = 1;
    size_t j = 1;

    if (!restart(merged, a->count + b->count, error))
        return false;
    while (i < a->count || j < b->count) {
        bool from_a = j == b->count || (i < a->count && a->items[i].time_ns <= b->items[j].time_ns);
        uint64_t time_ns = from_a ? a->items[i++].time_ns : b->items[j++].time_ns;
        uint64_t in_a = a->items[i - 1].events;
        uint64_t in_b = b->items[j - 1].events;

        rise(merged, time_ns, side == UPPER ? max_u64(in_a, in_b) : min_u64(in_a, in_b));
    }
    return true;
}

static void swap(struct staircase *a, struct staircase *b)
{
    struct staircase was_a = *a;

    *a = *b;
    *b = was_a;
}

static bool build_side(const struct samples *runs, size_t run_count, enum channel channel,
                       enum side side, struct staircase *all, struct rtfit_error *error)
{
    struct staircase one = {0};
    struct staircase merged = {0};
    struct endings endings = {0};
    bool ok = side == UPPER || find_endings(runs, run_count, &endings, error);

    for (size_t i = 0; ok && i < run_count; i++) {
        ok = side_of_run(&runs[i], channel, side, &one, error);
        if (ok && side == LOWER)
            rise(&one, endings.next_ns[ended_before(&endings, last_sample(&runs[i])->wall_ns)],
                 ENDED);
        ok = ok && (i == 0 || merge(all, &one, side, &merged, error));
        swap(all, i == 0 ? &one : &merged);
    }
    free(endings.end_ns);
    free(endings.next_ns);
    free(one.items);
    free(merged.items);
    return ok;
}

bool envelope_build(const struct samples *runs, size_t run_count, size_t channels,
                    struct envelope *envelope, struct rtfit_error *error)
{
    bool ok = true;

    *envelope = (struct envelope){0};
    for (size_t i = 0; i < run_count; i++)
        envelope->length_ns = max_u64(envelope->length_ns, last_sample(&runs[i])->wall_ns);
    for (enum channel channel = READS; ok && channel < CHANNELS; channel++) {
        struct staircase *upper = &envelope->upper[channel];
        struct staircase *lower = &envelope->lower[channel];

        if (channel < channels)
            ok = build_side(runs, run_count, channel, UPPER, upper, error) &&
                 build_side(runs, run_count, channel, LOWER, lower, error);
        else
            ok = restart(upper, 0, error) && restart(lower, 0, error);
    }
    return ok;
}

void envelope_release(struct envelope *envelope)
{
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        free(envelope->upper[channel].items);
        free(envelope->lower[channel].items);
    }
    *envelope = (struct envelope){0};
}
