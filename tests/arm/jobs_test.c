/* Jobs on aarch64, from markers and from --job-function with its hardware breakpoints. */
#include "arm/guest.h"

#define FRAMES UINT64_C(12)
#define PAGES 200

static uint64_t jobs_in(const char *name)
{
    return json_u64_at(guest_json(0, name), "runs.0.job_count");
}

static void assert_each_job_is_a_frame_and_holds_its_bound(const char *name)
{
    json_t *result = guest_json(0, name);

    assert_int_equal(json_u64_at(result, "run_count"), FRAMES);
    assert_in_range(json_u64_at(result, "read_events"), PAGES, PAGES + 5);
    assert_int_equal(json_u64_at(result, "predictions.0.measured.run_count"), FRAMES);
    assert_int_equal(json_u64_at(result, "predictions.0.measured.runs_over_bound"), 0);
    assert_true(json_u64_at(result, "predictions.0.measured.median_ns") >
                3 * json_u64_at(result, "isolated_ns"));
}

static void markers_make_each_frame_a_job(void **state)
{
    (void)state;
    assert_each_job_is_a_frame_and_holds_its_bound("jobs/verify-marked");
}

static void each_call_of_a_function_is_a_job(void **state)
{
    (void)state;
    assert_each_job_is_a_frame_and_holds_its_bound("jobs/verify-plain");
}

static void threads_signals_recursion_and_libraries_lose_no_call(void **state)
{
    (void)state;
    assert_int_equal(jobs_in("jobs/threads"), 2 * FRAMES);
    assert_int_equal(jobs_in("jobs/signals"), FRAMES);
    assert_int_equal(jobs_in("jobs/nested"), 4);
    assert_int_equal(jobs_in("jobs/dlopen"), FRAMES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markers_make_each_frame_a_job),
        cmocka_unit_test(each_call_of_a_function_is_a_job),
        cmocka_unit_test(threads_signals_recursion_and_libraries_lose_no_call),
    };

    return RUN_TESTS(tests);
}
