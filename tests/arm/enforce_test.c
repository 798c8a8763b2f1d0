/* The regulator on whole CPUs, which only a machine of the tests' own may be put through. */
#include <stdlib.h>

#include "arm/guest.h"
#include "base/clock.h"

static uint64_t took_ms(const char *name)
{
    return strtoull(guest_status(0, name).out, NULL, 10) / NS_PER_MS;
}

/* The machine's clock counts instructions, so times are exact: 2,000 faults at 20 a millisecond. */
static void a_program_that_rtfit_knows_nothing_of_is_held_on_that_cpu_alone(void **state)
{
    (void)state;
    assert_string_equal(json_string_at(guest_json(0, "enforce/apply"), "limits.0.state"),
                        "confirmed");
    assert_in_range(took_ms("enforce/free"), 0, 30);
    assert_in_range(took_ms("enforce/held"), 99, 106);
    assert_in_range(took_ms("enforce/other-cpu"), 0, 30);
    assert_string_equal(json_string_at(guest_json(0, "enforce/running"), "state"), "in_force");
}

static void a_killed_regulator_frees_the_cpu_and_shows(void **state)
{
    (void)state;
    assert_in_range(took_ms("enforce/after-kill"), 0, 30);
    assert_contains(json_string_at(guest_json(1, "enforce/dead"), "limits.0.remark"), "is dead");
    guest_status(0, "enforce/restore");
}

static void the_kernels_ration_is_lifted_while_a_plan_is_in_force(void **state)
{
    (void)state;
    assert_string_equal(guest_status(0, "enforce/ration-lifted").out, "-1\n");
    assert_string_equal(guest_status(0, "enforce/ration-restored").out, "950000\n");
    assert_in_range(took_ms("enforce/tight"), 1099, 1130);
    guest_status(0, "enforce/tight-status");
}

static void a_budget_that_the_ration_breaks_is_reported(void **state)
{
    (void)state;
    assert_in_range(took_ms("enforce/leaked"), 800, 1400);
    assert_in_range(json_u64_at(guest_json(125, "enforce/rationed"), "unheld_periods"), 1, 600);
}

static void a_thread_above_the_regulator_is_reported_and_does_not_hang_the_cpu(void **state)
{
    (void)state;
    guest_status(0, "enforce/unpreempted");
    assert_in_range(took_ms("enforce/after-debt"), 9, 150);
    assert_contains(json_string_at(guest_json(1, "enforce/overrun"), "limits.0.remark"),
                    "did not hold");
}

/* The emulated PMU has the event for refills, and it stays at 0. */
static void a_counter_that_does_not_count_is_refused(void **state)
{
    (void)state;
    assert_contains(guest_status(2, "enforce/stuck").err, "r17 stayed at 0");
    assert_string_equal(json_string_at(guest_json(1, "enforce/nothing"), "state"), "nothing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_that_rtfit_knows_nothing_of_is_held_on_that_cpu_alone),
        cmocka_unit_test(a_killed_regulator_frees_the_cpu_and_shows),
        cmocka_unit_test(the_kernels_ration_is_lifted_while_a_plan_is_in_force),
        cmocka_unit_test(a_budget_that_the_ration_breaks_is_reported),
        cmocka_unit_test(a_thread_above_the_regulator_is_reported_and_does_not_hang_the_cpu),
        cmocka_unit_test(a_counter_that_does_not_count_is_refused),
    };

    return RUN_TESTS(tests);
}
