/* The commands on the emulated PMU, whose cycles count and whose cache events stay at zero. */
#include <string.h>

#include "arm/guest.h"
#include "base/clock.h"

#define BUDGET UINT64_C(250000)

static json_t *check_of(json_t *doctor, const char *id)
{
    json_t *check;
    size_t i;

    json_array_foreach(json_at(doctor, "checks"), i, check)
    {
        if (strcmp(json_string_at(check, "id"), id) == 0)
            return check;
    }
    test_fail("doctor has no check %s", id);
}

static void doctor_knows_the_core_and_finds_that_its_event_is_dead(void **state)
{
    json_t *doctor = guest_json(0, "pmu/doctor");

    (void)state;
    assert_contains(json_string_at(check_of(doctor, "cpu"), "detail"), "Cortex-A53 (arm-41-d03)");
    assert_true(json_is_false(json_at(check_of(doctor, "pmu"), "ok")));
    assert_contains(json_string_at(check_of(doctor, "pmu"), "detail"), "r17 opens, and never");
    assert_true(json_is_true(json_at(check_of(doctor, "regulator"), "ok")));
    assert_true(json_is_true(json_at(check_of(doctor, "hooks"), "ok")));
}

static void a_pmu_that_debian_denies_is_an_error_with_the_remedy(void **state)
{
    (void)state;
    assert_contains(guest_status(2, "pmu/denied").err, "kernel.perf_event_paranoid is 3");
}

static void reads_that_stay_at_zero_are_flagged_and_pass_nothing(void **state)
{
    json_t *record = guest_json(0, "pmu/record");

    (void)state;
    assert_string_equal(json_string_at(record, "event"), "r17");
    assert_string_equal(json_string_at(record, "write_event"), "r18");
    assert_string_equal(json_string_at(record, "runs.0.flags.0"), "reads-never-moved");
    assert_contains(guest_status(1, "pmu/predict").out, "a counter that never moved");
    assert_contains(guest_status(2, "pmu/verify").err, "r17 never moved");
    assert_contains(guest_status(0, "pmu/run").err, "the limit on reads did nothing");
    assert_contains(guest_status(0, "pmu/run").err, "Limit:   none");
}

static void writes_that_stay_at_zero_pass_no_write_budget(void **state)
{
    (void)state;
    assert_contains(guest_status(0, "pmu/predict-reads").err, "writes-never-moved");
    assert_contains(guest_status(1, "pmu/predict-writes").out, "a counter that never moved");
    assert_contains(guest_status(2, "pmu/verify-writes").err, "r18 never moved");
}

/* The program is never idle, so it takes one period for each budget that it spends. */
static void assert_spends_each_budget(json_t *run)
{
    uint64_t budgets = json_u64_at(run, "reads.events") / BUDGET;

    assert_true(budgets > 50);
    assert_in_range(json_u64_at(run, "wall_ns") / NS_PER_MS, budgets - 3, budgets + 3);
}

static void the_overflow_interrupt_holds_a_budget(void **state)
{
    json_t *run = guest_json(0, "pmu/user");

    (void)state;
    assert_string_equal(json_string_at(run, "method"), "throttle");
    assert_spends_each_budget(run);
    assert_in_range(json_u64_at(run, "reads.peak_period_events"), BUDGET, BUDGET + BUDGET / 100);
    assert_true(json_u64_at(run, "reads.overshoot_p99_events") <=
                json_u64_at(run, "reads.overshoot_max_events"));
    /* The regulator's own cycles ring its alarm, and that must not stand in for the stall. */
    assert_true(json_u64_at(run, "stalled_periods") > json_u64_at(run, "periods") * 9 / 10);
}

/* The emulator loses an overflow that comes during a context switch. The excess is repaid. */
static void the_mean_holds_where_interrupts_are_lost(void **state)
{
    (void)state;
    assert_spends_each_budget(guest_json(0, "pmu/kernel"));
}

static void a_prediction_from_cycles_holds(void **state)
{
    json_t *result = guest_json(0, "pmu/verify-cycles");

    (void)state;
    assert_string_equal(json_string_at(result, "evidence"), "proxy");
    assert_true(json_is_true(json_at(result, "holds")));
    assert_true(json_u64_at(result, "predictions.0.measured.median_ns") >
                2 * json_u64_at(result, "isolated_ns"));
}

static void the_recorded_overhead_is_what_a_busy_program_loses(void **state)
{
    uint64_t alone_ns = json_u64_at(guest_json(0, "pmu/period-1s"), "wall_ns");
    uint64_t wall_ns = json_u64_at(guest_json(0, "pmu/period-1ms"), "wall_ns");
    uint64_t lost_ns = (wall_ns - alone_ns) / (wall_ns / NS_PER_MS);
    json_t *forecast = expect_json(0, "rtfit predict --json '%s'", guest_path("pmu/writes.rtfit"));

    (void)state;
    assert_in_range(json_u64_at(forecast, "overhead.time_ns"), lost_ns * 8 / 10, lost_ns * 12 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(doctor_knows_the_core_and_finds_that_its_event_is_dead),
        cmocka_unit_test(a_pmu_that_debian_denies_is_an_error_with_the_remedy),
        cmocka_unit_test(reads_that_stay_at_zero_are_flagged_and_pass_nothing),
        cmocka_unit_test(writes_that_stay_at_zero_pass_no_write_budget),
        cmocka_unit_test(the_overflow_interrupt_holds_a_budget),
        cmocka_unit_test(the_mean_holds_where_interrupts_are_lost),
        cmocka_unit_test(a_prediction_from_cycles_holds),
        cmocka_unit_test(the_recorded_overhead_is_what_a_busy_program_loses),
    };

    return RUN_TESTS(tests);
}
