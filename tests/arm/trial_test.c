/* The releases of `verify PLAN`, by markers and by a job function, on an aarch64 kernel. */
#include "arm/guest.h"
#include "base/clock.h"

/* The machine has no noise, so the responses are the tasks' 6 ms, and 6 + 2 ms, and little more. */
static void a_plan_is_released_together_and_timed_from_the_release(void **state)
{
    (void)state;
    json_t *result = guest_json(1, "trial/plan");

    assert_in_range(json_u64_at(result, "tasks.0.longest_ns"), 6 * NS_PER_MS, 8 * NS_PER_MS);
    assert_in_range(json_u64_at(result, "tasks.1.longest_ns"), 8 * NS_PER_MS, 12 * NS_PER_MS);
    assert_int_equal(json_u64_at(result, "tasks.0.deadline_misses"), 0);
    assert_int_equal(json_u64_at(result, "tasks.1.deadline_misses"), 2);
}

static void a_plan_that_is_applied_is_not_held_twice(void **state)
{
    (void)state;
    assert_string_equal(json_string_at(guest_json(1, "trial/plan"), "method"), "throttle");
    json_t *result = guest_json(1, "trial/applied");

    assert_string_equal(json_string_at(result, "method"), "applied");
    assert_int_equal(json_array_size(json_at(result, "cpus")), 0);
    assert_int_equal(json_u64_at(result, "tasks.1.job_count"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_is_released_together_and_timed_from_the_release),
        cmocka_unit_test(a_plan_that_is_applied_is_not_held_twice),
    };

    return RUN_TESTS(tests);
}
