#include "support/test.h"

#include "base/clock.h"
#include "privilege.h"

static void record_faults(void)
{
    test_needs_perf_events();
    expect_status(0, "mkdir -p 'a folder' && cd 'a folder' && rtfit record -n 3 --event "
                     "page-faults -o ../a.rtfit -- "
                     "sh -c 'test \"$1\" = \"it'\\''s \" -a -z \"$2\" && echo >>starts && " WORKLOAD
                     " faults 10000 spin 20' - \"it's \" ''");
}

/* The margin is wide enough for any noise: the verdict is under test here, not the figure. */
static void the_recorded_command_runs_again_under_each_budget(void **state)
{
    (void)state;
    record_faults();
    json_t *result = expect_json(
        0, "rtfit verify a.rtfit --json -n 2 --budget 100ev --budget 200ev --margin 100000%%");

    assert_true(json_is_true(json_at(result, "holds")));
    assert_in_range(json_u64_at(result, "predictions.0.typical_ns"), 100 * NS_PER_MS, UINT64_MAX);
    assert_in_range(json_u64_at(result, "predictions.0.measured.median_ns"), 95 * NS_PER_MS,
                    UINT64_MAX);
    assert_in_range(json_u64_at(result, "predictions.1.measured.achieved_bytes_per_s"), 1,
                    200 * 64 * 1050);
    assert_string_equal(expect_status(0, "wc -l <'a folder/starts'").out, "9\n");
}

static void a_run_longer_than_the_bound_exits_with_1(void **state)
{
    (void)state;
    write_text_file("quick.csv", "0.001000000,100,,page-faults,1000000,100.00,,\n");
    test_needs_perf_events();
    assert_contains(expect_status(1, "rtfit verify quick.csv -n 2 --budget 100ev -- " WORKLOAD
                                     " faults 5000 spin 20")
                        .out,
                    "The bound was broken in 2 of 2 runs");
    expect_error(2, "give the command after --", "rtfit verify quick.csv --budget 100ev");
}

static void emulated_times_are_verified_under_the_model_and_say_so(void **state)
{
    (void)state;
    expect_status(0,
                  "rtfit record -n 1 --event model --cache 1MiB,8,32B -o model.rtfit -- " WORKLOAD
                  " read 2");
    struct outcome outcome =
        expect_status(0, "rtfit verify model.rtfit -n 1 --budget 10MiB/s --margin 100000%%");

    assert_contains(outcome.out, "32 B each");
    assert_contains(outcome.out, "These are emulated times");
}

static void what_cannot_be_verified_is_an_error(void **state)
{
    (void)state;
    record_faults();
    expect_error(2, "give the budget", "rtfit verify a.rtfit");
    expect_error(2, "exited with status 1", "rtfit verify a.rtfit --budget 1GiB/s -- false");
    expect_error(2, "cannot be mixed",
                 "rtfit record -n 1 --event model -o model.rtfit -- true && "
                 "rtfit verify a.rtfit model.rtfit --budget 1GiB/s");
    expect_error(2, "traffic was not recorded",
                 "rtfit record --event none -o none.rtfit -- true && "
                 "rtfit verify none.rtfit --budget 1GiB/s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recorded_command_runs_again_under_each_budget),
        cmocka_unit_test(a_run_longer_than_the_bound_exits_with_1),
        cmocka_unit_test(emulated_times_are_verified_under_the_model_and_say_so),
        cmocka_unit_test(what_cannot_be_verified_is_an_error),
    };

    return RUN_TESTS(tests);
}
