#include "behaviours.h"

#include "base/random.h"
#include "support/test.h"

struct simulation {
    const struct supply *supply;
    uint64_t now_ns;
    uint64_t period_end_ns;
    uint64_t spent[CHANNELS];
};

/* The regulator takes its time at the start of a period. */
static void next_period(struct simulation *simulation)
{
    simulation->period_end_ns += simulation->supply->period_ns;
    simulation->now_ns = simulation->period_end_ns - simulation->supply->progress_ns;
    simulation->spent[READS] = 0;
    simulation->spent[WRITES] = 0;
}

static void run_for(struct simulation *simulation, uint64_t time_ns)
{
    while (simulation->now_ns + time_ns > simulation->period_end_ns) {
        time_ns -= simulation->period_end_ns - simulation->now_ns;
        next_period(simulation);
    }
    simulation->now_ns += time_ns;
}

static void stall_if_spent(struct simulation *simulation)
{
    if (simulation->spent[READS] >= simulation->supply->events[READS] ||
        simulation->spent[WRITES] >= simulation->supply->events[WRITES])
        next_period(simulation);
}

uint64_t simulate(const struct behaviour *behaviour, const struct supply *supply, uint64_t phase_ns,
                  uint64_t spent)
{
    struct simulation simulation = {
        .supply = supply,
        .now_ns = max_u64(phase_ns, supply->period_ns - supply->progress_ns),
        .period_end_ns = supply->period_ns,
        .spent = {spent, spent},
    };
    uint64_t progress_ns = 0;

    stall_if_spent(&simulation);
    for (size_t i = 0; i < behaviour->count; i++) {
        const struct event *event = &behaviour->events[i];

        run_for(&simulation, event->time_ns - progress_ns);
        progress_ns = event->time_ns;
        if (!event->early && simulation.now_ns == simulation.period_end_ns)
            next_period(&simulation);
        simulation.spent[event->channel]++;
        stall_if_spent(&simulation);
    }
    run_for(&simulation, behaviour->length_ns - progress_ns);
    return simulation.now_ns - phase_ns;
}

void make_bursty(uint64_t *seed, uint64_t length_ns, struct behaviour *behaviour)
{
    behaviour->length_ns = length_ns;
    behaviour->count = 0;
    for (uint64_t time_ns = 0; time_ns < length_ns;) {
        uint64_t burst = random_between(seed, 1, 40);
        uint64_t spacing_ns = random_between(seed, 0, 6);

        for (; burst > 0 && time_ns < length_ns && behaviour->count < MAX_EVENTS; burst--) {
            enum channel channel = random_between(seed, 0, 2) == 0 ? WRITES : READS;

            behaviour->events[behaviour->count++] = (struct event){time_ns, channel, false};
            time_ns += random_between(seed, 0, spacing_ns);
        }
        time_ns += random_between(seed, 1, 250);
    }
}

struct samples sample_behaviour(uint64_t *seed, const struct behaviour *behaviour,
                                uint64_t shortest_ns, uint64_t longest_ns)
{
    struct samples samples = {0};
    struct sample sample = {0};
    struct rtfit_error error;
    size_t next = 0;

    while (sample.wall_ns < behaviour->length_ns) {
        sample.wall_ns = min_u64(sample.wall_ns + random_between(seed, shortest_ns, longest_ns),
                                 behaviour->length_ns);
        for (; next < behaviour->count && behaviour->events[next].time_ns < sample.wall_ns;
             next++) {
            sample.reads += behaviour->events[next].channel == READS;
            sample.writes += behaviour->events[next].channel == WRITES;
        }
        assert_ok(ARRAY_PUSH(&samples, sample, &error), error);
    }
    return samples;
}
