#include "support/test.h"

#include <stdlib.h>

#include "bandwidth/budget_search.h"
#include "bandwidth/replay.h"
#include "base/random.h"
#include "behaviours.h"

static const struct prediction_terms plain_terms = {
    .period_ns = 1000,
    .write_budget_events = UNLIMITED_EVENTS,
    .margin_ppm = NOT_RECORDED,
};

static struct behaviour behaviour;

static struct prediction predict(const struct samples *runs, size_t run_count,
                                 const struct prediction_terms *terms, uint64_t budget_events)
{
    struct prediction prediction;
    struct predictor predictor;
    struct rtfit_error error;

    assert_ok(predictor_init(&predictor, runs, run_count, terms, &error), error);
    assert_ok(predictor_predict(&predictor, budget_events, &prediction, &error), error);
    predictor_release(&predictor);
    return prediction;
}

static void no_bursty_run_exceeds_the_worst_run_of_its_own_coarse_samples(void **state)
{
    uint64_t typical_too_low = 0;

    (void)state;
    for (uint64_t number = 0; number < 400; number++) {
        uint64_t seed = number;
        struct prediction_terms terms = plain_terms;
        uint64_t budget = random_between(&seed, 3, 30);

        terms.period_ns = random_between(&seed, 20, 100);
        terms.overhead =
            (struct overhead){random_between(&seed, 0, 4), random_between(&seed, 0, 2)};
        if (number % 2 == 0)
            terms.write_budget_events = random_between(&seed, 1, 12);
        const struct supply supply = {terms.period_ns,
                                      terms.period_ns - terms.overhead.time_ns,
                                      {budget - terms.overhead.events, terms.write_budget_events}};

        make_bursty(&seed, 5000, &behaviour);
        struct samples run = sample_behaviour(&seed, &behaviour, terms.period_ns / 2,
                                              terms.period_ns * random_between(&seed, 1, 8));
        struct prediction prediction = predict(&run, 1, &terms, budget);

        for (uint64_t phase_ns = 0; phase_ns < terms.period_ns; phase_ns++)
            assert_in_range(simulate(&behaviour, &supply, phase_ns, phase_ns % (budget + 1)), 5000,
                            prediction.worst_run_ns);
        assert_in_range(prediction.typical_ns, 5000, prediction.worst_run_ns);
        typical_too_low += prediction.typical_ns < simulate(&behaviour, &supply, 0, 0);
        free(run.items);
    }
    /* The runs are bursty enough that spreading their events evenly would not have been a bound. */
    assert_in_range(typical_too_low, 200, 400);
}

static void replay_matches_times_worked_out_by_hand(void **state)
{
    static const struct {
        struct sample samples[2];
        struct supply supply;
        uint64_t time_ns;
    } cases[] = {
        /* A budget that is never reached. */
        {{{5000, 0, 50}, {10000, 0, 100}}, {1000, 1000, {11, UNLIMITED_EVENTS}}, 10000},
        /* 20 periods of 5 events, the last of which ends half way. */
        {{{5000, 0, 50}, {10000, 0, 100}}, {1000, 1000, {5, UNLIMITED_EVENTS}}, 19500},
        /* The same, on writes. */
        {{{5000, 0, 0, 50}, {10000, 0, 0, 100}}, {1000, 1000, {5, 5}}, 19500},
        /* Three periods for 30 events, then 2500 of quiet. */
        {{{30, 0, 30}, {2530, 0, 30}}, {1000, 1000, {10, UNLIMITED_EVENTS}}, 5500},
        /* 900 of progress a period: 11 periods, then the overhead and the last 100. */
        {{{5000, 0, 0}, {10000, 0, 0}}, {1000, 900, {5, UNLIMITED_EVENTS}}, 11200},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct samples run = {(struct sample *)cases[i].samples, 2};

        assert_int_equal(replay_regulated_ns(&run, &cases[i].supply), cases[i].time_ns);
    }
}

static void the_margin_is_the_spread_unless_one_is_given(void **state)
{
    struct sample ends[] = {{10000, 0, 1}, {12000, 0, 1}, {19000, 0, 1}};
    const struct samples runs[] = {{&ends[0], 1}, {&ends[1], 1}, {&ends[2], 1}};
    struct prediction_terms terms = plain_terms;
    struct prediction prediction = predict(runs, 3, &terms, 100);

    (void)state;
    assert_int_equal(prediction.typical_ns, 12000);
    assert_int_equal(prediction.worst_run_ns, 20000);
    assert_int_equal(prediction.bound_ns, 27000);
    assert_true(prediction.fails_leave_one_out);

    terms.margin_ppm = 50000;
    assert_int_equal(predict(runs, 3, &terms, 100).bound_ns, 21000);
}

static void the_smallest_budget_equals_trying_each_in_turn(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < 60; number++) {
        uint64_t seed = number;
        uint64_t deadline_ns = random_between(&seed, 4000, 20000);
        enum basis basis = number % 2 == 0 ? BASIS_BOUND : BASIS_ENVELOPE;
        const struct prediction_terms terms = {100, UNLIMITED_EVENTS, {3, 2}, 20000};
        struct samples runs[3];
        struct predictor predictor;
        struct rtfit_error error;
        uint64_t expected = NOT_RECORDED;
        uint64_t found;

        for (size_t r = 0; r < COUNT_OF(runs); r++) {
            make_bursty(&seed, random_between(&seed, 4000, 5000), &behaviour);
            runs[r] = sample_behaviour(&seed, &behaviour, 10, 30);
        }
        assert_ok(predictor_init(&predictor, runs, COUNT_OF(runs), &terms, &error), error);
        for (uint64_t budget = 3; expected == NOT_RECORDED && budget < 1000; budget++) {
            struct prediction at;

            assert_ok(predictor_predict(&predictor, budget, &at, &error), error);
            if ((basis == BASIS_BOUND ? at.bound_ns : at.envelope_ns) <= deadline_ns)
                expected = budget;
        }
        assert_ok(smallest_budget(&predictor, basis, deadline_ns, &found, &error), error);
        assert_int_equal(found, expected);
        predictor_release(&predictor);
        for (size_t r = 0; r < COUNT_OF(runs); r++)
            free(runs[r].items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_bursty_run_exceeds_the_worst_run_of_its_own_coarse_samples),
        cmocka_unit_test(replay_matches_times_worked_out_by_hand),
        cmocka_unit_test(the_margin_is_the_spread_unless_one_is_given),
        cmocka_unit_test(the_smallest_budget_equals_trying_each_in_turn),
    };

    return RUN_TESTS(tests);
}
