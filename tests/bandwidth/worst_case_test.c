#include "support/test.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bandwidth/worst_case.h"
#include "base/random.h"
#include "behaviours.h"

#define MAX_RUNS 4
#define MAX_LENGTH_NS 3000

/* The envelope by its definition, for each nanosecond: on the count after t and by t. */
struct limits {
    uint64_t length_ns;
    uint64_t most_after[CHANNELS][MAX_LENGTH_NS + 1];
    uint64_t fewest_by[CHANNELS][MAX_LENGTH_NS + 1];
};

struct trial {
    struct samples runs[MAX_RUNS];
    size_t run_count;
    struct supply supply;
    struct limits limits;
    struct behaviour behaviour;
};

static struct trial trial;

static uint64_t count_by(const struct samples *run, enum channel channel, uint64_t time_ns)
{
    uint64_t events = 0;

    for (size_t i = 0; i < run->count && run->items[i].wall_ns <= time_ns; i++)
        events = sample_events(&run->items[i], channel);
    return events;
}

/* With every event of the sample that is open just after `time_ns`. */
static uint64_t count_after(const struct samples *run, enum channel channel, uint64_t time_ns)
{
    size_t i = 0;

    while (i + 1 < run->count && run->items[i].wall_ns <= time_ns)
        i++;
    return sample_events(&run->items[i], channel);
}

static bool is_timestamp(uint64_t time_ns)
{
    for (size_t r = 0; r < trial.run_count; r++) {
        for (size_t i = 0; i < trial.runs[r].count; i++) {
            if (trial.runs[r].items[i].wall_ns == time_ns)
                return true;
        }
    }
    return false;
}

static void find_limits_at(enum channel channel, uint64_t time_ns)
{
    uint64_t most = 0;
    uint64_t fewest = UINT64_MAX;

    for (const struct samples *run = trial.runs; run < trial.runs + trial.run_count; run++) {
        most = max_u64(most, count_after(run, channel, time_ns));
        if (last_sample(run)->wall_ns >= time_ns)
            fewest = min_u64(fewest, count_by(run, channel, time_ns));
    }
    if (time_ns > 0 && !is_timestamp(time_ns))
        fewest = trial.limits.fewest_by[channel][time_ns - 1];
    trial.limits.most_after[channel][time_ns] = most;
    trial.limits.fewest_by[channel][time_ns] = fewest;
}

/* Finds the limits, and returns the product's worst case. */
static uint64_t finish_trial(void)
{
    struct envelope envelope;
    struct rtfit_error error;
    uint64_t time_ns = 0;

    trial.limits.length_ns = 0;
    for (size_t r = 0; r < trial.run_count; r++)
        trial.limits.length_ns =
            max_u64(trial.limits.length_ns, last_sample(&trial.runs[r])->wall_ns);
    for (uint64_t t = 0; t <= trial.limits.length_ns; t++) {
        find_limits_at(READS, t);
        find_limits_at(WRITES, t);
    }
    assert_ok(envelope_build(trial.runs, trial.run_count, CHANNELS, &envelope, &error), error);
    assert_ok(worst_case(&envelope, &trial.supply, &time_ns, &error), error);
    envelope_release(&envelope);
    for (size_t r = 0; r < trial.run_count; r++)
        free(trial.runs[r].items);
    trial.behaviour.length_ns = trial.limits.length_ns;
    trial.behaviour.count = 0;
    return time_ns;
}

static uint64_t small_trial(uint64_t *seed, uint64_t length_ns, uint64_t reads, uint64_t writes)
{
    uint64_t period_ns = random_between(seed, 1, 4);

    trial.supply = (struct supply){
        period_ns,
        random_between(seed, divide_up(period_ns, 2), period_ns),
        {random_between(seed, 1, 3), writes > 0 ? random_between(seed, 1, 2) : UNLIMITED_EVENTS},
    };
    trial.run_count = random_between(seed, 1, 3);
    for (size_t r = 0; r < trial.run_count; r++) {
        uint64_t end_ns = random_between(seed, length_ns / 2, length_ns);
        struct sample sample = {0};
        struct rtfit_error error;

        trial.runs[r] = (struct samples){0};
        while (sample.wall_ns < end_ns) {
            sample.wall_ns = min_u64(sample.wall_ns + random_between(seed, 1, 3), end_ns);
            sample.reads = min_u64(sample.reads + random_between(seed, 0, 3), reads);
            sample.writes = min_u64(sample.writes + random_between(seed, 0, 2), writes);
            assert_ok(ARRAY_PUSH(&trial.runs[r], sample, &error), error);
        }
    }
    return finish_trial();
}

/*
 * The slowest of all the behaviours that go on from trial.behaviour. Slot 2t is just after the
 * time t, and slot 2t + 1 just before t + 1.
 */
static uint64_t slowest_from(uint64_t slot, uint64_t counts[CHANNELS])
{
    struct behaviour *behaviour = &trial.behaviour;
    uint64_t time_ns = (slot + 1) / 2;
    bool early = slot % 2 == 1;
    uint64_t slowest_ns = 0;

    if (slot == 2 * behaviour->length_ns)
        return simulate(behaviour, &trial.supply, 0, 0);
    if (!early || (counts[READS] >= trial.limits.fewest_by[READS][time_ns] &&
                   counts[WRITES] >= trial.limits.fewest_by[WRITES][time_ns]))
        slowest_ns = slowest_from(slot + 1, counts);
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        if (counts[channel] >= trial.limits.most_after[channel][slot / 2])
            continue;
        behaviour->events[behaviour->count++] = (struct event){time_ns, channel, early};
        counts[channel]++;
        slowest_ns = max_u64(slowest_ns, slowest_from(slot, counts));
        counts[channel]--;
        behaviour->count--;
    }
    return slowest_ns;
}

static void compare_with_every_behaviour(uint64_t cases, uint64_t length_ns, uint64_t reads,
                                         uint64_t writes)
{
    for (uint64_t number = 0; number < cases; number++) {
        uint64_t seed = number;
        uint64_t counts[CHANNELS] = {0};
        uint64_t found_ns = small_trial(&seed, length_ns, reads, writes);
        uint64_t slowest_ns = trial.supply.period_ns + slowest_from(0, counts);

        if (found_ns != slowest_ns)
            test_fail("case %" PRIu64 ": %" PRIu64 ", not %" PRIu64, number, found_ns, slowest_ns);
    }
}

static void it_equals_an_exhaustive_search_of_behaviours(void **state)
{
    (void)state;
    compare_with_every_behaviour(1500, 8, 6, 0);
}

static void it_equals_an_exhaustive_search_with_a_write_budget(void **state)
{
    (void)state;
    compare_with_every_behaviour(500, 6, 3, 3);
}

static uint64_t large_trial(uint64_t *seed, bool limit_writes)
{
    uint64_t period_ns = random_between(seed, 10, 120);

    trial.supply = (struct supply){
        period_ns,
        period_ns - random_between(seed, 0, 5),
        {random_between(seed, 1, 30),
         limit_writes ? random_between(seed, 1, 12) : UNLIMITED_EVENTS},
    };
    trial.run_count = random_between(seed, 1, MAX_RUNS);
    for (size_t r = 0; r < trial.run_count; r++) {
        make_bursty(seed, random_between(seed, MAX_LENGTH_NS / 2, MAX_LENGTH_NS), &trial.behaviour);
        trial.runs[r] = sample_behaviour(seed, &trial.behaviour, 5, random_between(seed, 5, 300));
    }
    return finish_trial();
}

/* Every state of every period, with no shortcut: the least progress for each count of reads. */
static uint64_t search_all_states(void)
{
    static uint64_t now[MAX_EVENTS + 1];
    static uint64_t next[MAX_EVENTS + 1];
    const struct limits *limits = &trial.limits;
    const struct supply *supply = &trial.supply;
    uint64_t total = limits->most_after[READS][limits->length_ns];
    uint64_t worst_ns = 0;

    memset(now, 0xff, sizeof(now));
    now[0] = 0;
    for (uint64_t period = 1; worst_ns + supply->period_ns >= period * supply->period_ns;
         period++) {
        memset(next, 0xff, sizeof(next));
        for (uint64_t reads = 0; reads <= total; reads++) {
            uint64_t at_ns = now[reads];
            uint64_t through_ns = at_ns + supply->progress_ns;
            uint64_t spent = reads + supply->events[READS];

            if (at_ns == UINT64_MAX)
                continue;
            worst_ns = max_u64(worst_ns, (period + 1) * supply->period_ns -
                                             excess_u64(through_ns, limits->length_ns));
            if (through_ns < limits->length_ns) {
                uint64_t forced = max_u64(reads, limits->fewest_by[READS][through_ns]);

                next[forced] = min_u64(next[forced], through_ns);
            }
            while (spent <= total && limits->most_after[READS][at_ns] < spent)
                at_ns++;
            if (spent <= total)
                next[spent] = min_u64(next[spent], at_ns);
        }
        memcpy(now, next, sizeof(now));
    }
    return worst_ns;
}

static void taking_free_moves_first_loses_nothing_on_long_runs(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < 200; number++) {
        uint64_t seed = number;
        uint64_t found_ns = large_trial(&seed, false);

        assert_int_equal(found_ns, search_all_states());
    }
}

/* Wanders between the two sides, now idle and now as busy as the upper side allows. */
static void wander_inside(uint64_t *seed)
{
    struct behaviour *behaviour = &trial.behaviour;
    uint64_t counts[CHANNELS] = {0};
    uint64_t rarity = random_between(seed, 1, 200);

    behaviour->count = 0;
    for (uint64_t t = 0; t < behaviour->length_ns; t++) {
        for (enum channel channel = READS; channel < CHANNELS; channel++) {
            uint64_t burst = random_between(seed, 0, rarity) == 0 ? random_between(seed, 1, 60) : 0;
            uint64_t wanted =
                max_u64(counts[channel] + burst, trial.limits.fewest_by[channel][t + 1]);

            wanted = min_u64(wanted, trial.limits.most_after[channel][t]);
            for (; counts[channel] < wanted; counts[channel]++)
                behaviour->events[behaviour->count++] = (struct event){t, channel, false};
        }
    }
}

static void no_run_inside_the_envelope_exceeds_it_at_any_phase(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < 150; number++) {
        uint64_t seed = number;
        uint64_t found_ns = large_trial(&seed, number % 2 == 0);

        for (int run = 0; run < 8; run++) {
            wander_inside(&seed);
            for (uint64_t phase_ns = 0; phase_ns < trial.supply.period_ns; phase_ns++) {
                uint64_t spent = random_between(&seed, 0, trial.supply.events[READS]);

                assert_in_range(simulate(&trial.behaviour, &trial.supply, phase_ns, spent),
                                trial.limits.length_ns, found_ns);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_equals_an_exhaustive_search_of_behaviours),
        cmocka_unit_test(it_equals_an_exhaustive_search_with_a_write_budget),
        cmocka_unit_test(taking_free_moves_first_loses_nothing_on_long_runs),
        cmocka_unit_test(no_run_inside_the_envelope_exceeds_it_at_any_phase),
    };

    return RUN_TESTS(tests);
}
