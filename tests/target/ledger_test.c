#include "support/test.h"

#include "target/regulator/ledger.h"

static struct ledger ledger;

static void update(uint64_t now_ns, uint64_t reads, uint64_t writes)
{
    ledger_update(&ledger, now_ns, (const uint64_t[CHANNELS]){reads, writes});
}

static void unused_budget_is_lost_and_overshoot_is_repaid(void **state)
{
    (void)state;
    ledger_open(&ledger, &(struct regulation){1000, {100, UNLIMITED_EVENTS}}, 0);
    update(1000, 30, 0);
    assert_int_equal(ledger_left(&ledger, READS), 100);

    update(1500, 30 + 250, 0);
    assert_true(ledger_calls_for_stall(&ledger));
    update(2000, 280, 0);
    assert_true(ledger_calls_for_stall(&ledger));
    update(3000, 280, 0);
    assert_false(ledger_calls_for_stall(&ledger));
    assert_int_equal(ledger_left(&ledger, READS), 50);
    assert_int_equal(ledger.tally.periods, 3);
    assert_int_equal(ledger.tally.stalled_periods, 2);
    assert_int_equal(ledger.tally.peak_events[READS], 250);
}

static void either_budget_stalls_the_period(void **state)
{
    (void)state;
    ledger_open(&ledger, &(struct regulation){1000, {100, 10}}, 0);
    update(10, 5, 9);
    assert_false(ledger_calls_for_stall(&ledger));
    update(20, 5, 10);
    assert_true(ledger_calls_for_stall(&ledger));
}

static void the_99th_percentile_of_overshoot_never_errs_low(void **state)
{
    static const uint64_t rare[] = {7, 127, 128, 1000, 123456789, UINT64_C(1) << 61};

    (void)state;
    for (size_t i = 0; i < sizeof(rare) / sizeof(rare[0]); i++) {
        for (uint64_t bad_periods = 2; bad_periods <= 3; bad_periods++) {
            uint64_t reads = 0;

            ledger_open(&ledger, &(struct regulation){1000, {100, UNLIMITED_EVENTS}}, 0);
            for (uint64_t period = 1; period <= 200; period++) {
                reads += 100 + (period <= bad_periods ? rare[i] : 1);
                update(period * 1000, reads, 0);
            }
            uint64_t expected = bad_periods == 2 ? 1 : rare[i];

            assert_in_range(tally_overshoot_p99(&ledger.tally, READS), expected,
                            expected + expected / 64);
        }
    }
}

static void only_an_excess_that_late_alarms_cannot_explain_is_far_over(void **state)
{
    (void)state;
    assert_true(is_far_over_budget(2770 * 3000, 1600, 3000));
    assert_false(is_far_over_budget(1610 * 3000, 1600, 3000));
    assert_false(is_far_over_budget(40, 1, 2));
    assert_false(is_far_over_budget(UINT64_C(1) << 40, UNLIMITED_EVENTS, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unused_budget_is_lost_and_overshoot_is_repaid),
        cmocka_unit_test(either_budget_stalls_the_period),
        cmocka_unit_test(the_99th_percentile_of_overshoot_never_errs_low),
        cmocka_unit_test(only_an_excess_that_late_alarms_cannot_explain_is_far_over),
    };

    return RUN_TESTS(tests);
}
