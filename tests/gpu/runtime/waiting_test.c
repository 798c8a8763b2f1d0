/* Kernels that wait for their program. `timeout` turns a hang into a failure. */
#include "commands.h"

#define AWAIT WITH_PTXAS "timeout 120 rtfit gpu run --json "
#define KERNELS "--kernel await --kernel vector_add "

static void one_that_waits_for_the_host_is_counted_to_its_end(void **state)
{
    json_t *run =
        expect_json(0, AWAIT KERNELS "--wait 20ms --tool traffic --" FINDER "await release");

    (void)state;
    assert_int_equal(json_u64_at(run, "instrumented_launches"), 1);
    assert_true(json_u64_at(run, "results.0.buffers.0.read_bytes") >= 4);
    assert_int_equal(json_u64_at(run, "results.0.buffers.0.written_bytes"), 4);
    assert_int_equal(json_array_size(json_at(run, "warnings")), 0);
}

static void its_records_are_read_meanwhile_and_the_next_launch_has_its_own(void **state)
{
    json_t *run = expect_json(0, AWAIT KERNELS "--channel 16KiB --tool mem-divergence --" FINDER
                                               "await release 64");

    (void)state;
    assert_int_equal(json_u64_at(run, "lost_records"), 0);
    assert_true(json_u64_at(run, "results.0.accesses") >= 2);
    assert_int_equal(json_u64_at(run, "results.1.accesses"), 3 * 64 / 32);
}

static void a_launch_that_it_waits_for_runs_unpatched_and_is_named(void **state)
{
    json_t *run =
        expect_json(0, AWAIT KERNELS "--wait 20ms --tool traffic --" FINDER "await 64 release");

    (void)state;
    assert_string_equal(json_string_at(run, "results.0.kernel"), "await");
    assert_string_equal(json_string_at(run, "unpatched.0.kernel"), "vector_add");
    assert_contains(json_string_at(run, "unpatched.0.reason"), "launch of await had not ended");
}

static void once_it_is_excluded_the_launch_behind_it_is_counted(void **state)
{
    json_t *run =
        expect_json(0, AWAIT "--kernel vector_add --tool traffic --" FINDER "await 64 release");

    (void)state;
    assert_int_equal(json_u64_at(run, "results.0.read_bytes"), 8 * 64);
}

static void one_that_never_ends_lets_its_process_go(void **state)
{
    const char *run = AWAIT KERNELS "--wait 20ms --tool instr-count --" FINDER "await";

    (void)state;
    assert_contains(json_string_at(expect_json(0, "%s", run), "unpatched.0.reason"),
                    "still running patched when the process exited");
    assert_contains(json_string_at(expect_json(0, "%s _exit", run), "warnings.0"),
                    "a launch has no results");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_that_waits_for_the_host_is_counted_to_its_end),
        cmocka_unit_test(its_records_are_read_meanwhile_and_the_next_launch_has_its_own),
        cmocka_unit_test(a_launch_that_it_waits_for_runs_unpatched_and_is_named),
        cmocka_unit_test(once_it_is_excluded_the_launch_behind_it_is_counted),
        cmocka_unit_test(one_that_never_ends_lets_its_process_go),
    };

    return RUN_TESTS(tests);
}
