/*
 * The envelope of some runs: for reads and for writes, the most and the fewest events that any of
 * them can have caused by each time. An event may lie anywhere in its sample, so the upper side
 * rises at a sample's start and the lower side at its end.
 */
#ifndef BANDWIDTH_ENVELOPE_H
#define BANDWIDTH_ENVELOPE_H

#include "bandwidth/budget.h"
#include "recording/traffic.h"

/* From `time_ns` on, the count is `events`. */
struct step {
    uint64_t time_ns;
    uint64_t events;
};

/* It starts with {0, 0}. After that, times never fall and counts rise. */
struct staircase {
    struct step *items;
    size_t count;
    size_t capacity;
};

struct envelope {
    uint64_t length_ns;
    struct staircase upper[CHANNELS];
    /* Of the runs that last that long. */
    struct staircase lower[CHANNELS];
};

/*
 * Every run has a sample. Only the first `channels` are built: the rest have no events.
 * Release the envelope whether or not this succeeds.
 */
bool envelope_build(const struct samples *runs, size_t run_count, size_t channels,
                    struct envelope *envelope, struct rtfit_error *error);
void envelope_release(struct envelope *envelope);

static inline uint64_t sample_events(const struct sample *sample, enum channel channel)
{
    return channel == READS ? sample->reads : sample->writes;
}

static inline const struct sample *last_sample(const struct samples *run)
{
    return &run->items[run->count - 1];
}

#endif
