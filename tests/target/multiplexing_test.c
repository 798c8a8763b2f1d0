/* A stand-in counter that gets the hardware for half of the time, since no real one here does. */
#include "support/test.h"

#include "target/recorder.h"
#include "target/regulator/regulator.h"

static bool read_half_of_the_time(struct meter *meter, struct reading *reading,
                                  struct rtfit_error *error)
{
    (void)meter;
    (void)error;
    *reading = (struct reading){{500}, .enabled_ns = 2 * NS_PER_S, .running_ns = NS_PER_S};
    return true;
}

static bool have_no_alarm(struct meter *meter, enum channel channel, struct rtfit_error *error)
{
    (void)meter;
    (void)channel;
    return FAIL(error, "the stand-in has no alarm");
}

static const struct counter_kind kind = {.read = read_half_of_the_time,
                                         .open_alarm = have_no_alarm};
static struct counter counter = {&kind, {EVIDENCE_MEASURED, false, "shared", "", 64}};
static struct placement placement;

static struct invocation run_true(void)
{
    static char *const words[] = {"true", NULL};
    struct rtfit_error error;

    assert_ok(placement_choose(NULL, false, &placement, &error), error);
    return (struct invocation){words, &placement.measured};
}

static void its_counts_are_scaled_up_and_the_run_is_flagged(void **state)
{
    struct record_plan plan = {run_true(), &counter, &placement, .runs = 1,
                               .interval_ns = NS_PER_MS};
    struct recording *recording;
    struct rtfit_error error;

    (void)state;
    assert_ok(recording_create(NULL, "test", &recording, &error), error);
    assert_ok(record_runs(&plan, recording, &error), error);
    assert_int_equal(recording_run(recording, 0)->reads, 1000);
    assert_true(recording_run(recording, 0)->flags & RUN_MULTIPLEXED);
    recording_close(recording);
}

static void a_budget_on_it_is_reported_as_not_in_force(void **state)
{
    struct invocation invocation = run_true();
    struct regulator_setup setup = {
        &counter, &placement, {NS_PER_MS, {1000, UNLIMITED_EVENTS}}, METHOD_SIGNALS};
    struct regulated_run run;
    struct rtfit_error error;
    struct launch launch;

    (void)state;
    assert_ok(launch_init(&launch, &invocation, NULL, &error), error);
    assert_false(regulator_run(&setup, &launch, &run, &error));
    assert_contains(error.message, "the budget was not in force");
    launch_release(&launch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_counts_are_scaled_up_and_the_run_is_flagged),
        cmocka_unit_test(a_budget_on_it_is_reported_as_not_in_force),
    };

    return RUN_TESTS(tests);
}
