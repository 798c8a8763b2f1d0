/* `predict` on runs of 100 ms with 100 events in every tenth of a millisecond. */
#include "support/test.h"

#include "base/clock.h"

#define PREDICT "rtfit predict --json "

static int write_runs(void **state)
{
    return test_enter_scratch(state) ||
           run_command("for run in 0 1 2 3 4 5 6 7 8 9; do seq 1000 | awk '{ printf "
                       "\"%%.9f,100,,r17,9,100.00,,\\n\", "
                       "$1 / 10000 }' >run$run; done")
               .status;
}

static void a_budget_of_half_the_rate_doubles_the_time(void **state)
{
    (void)state;
    json_t *result = expect_json(0, PREDICT "run? --budget 32MB/s --budget 2000ev");

    assert_int_equal(json_u64_at(result, "isolated_ns"), 100 * NS_PER_MS);
    assert_int_equal(json_u64_at(result, "predictions.0.budget_events"), 500);
    assert_int_equal(json_u64_at(result, "predictions.0.period_ns"), NS_PER_MS);
    assert_int_equal(json_u64_at(result, "predictions.0.typical_ns"), 199500 * NS_PER_US);
    /* 200 stalls, the last sample's time after them, and a period for the start. */
    assert_int_equal(json_u64_at(result, "predictions.0.worst_run_ns"), 201100 * NS_PER_US);
    assert_int_equal(json_u64_at(result, "predictions.0.bound_ns"), 201100 * NS_PER_US);
    assert_int_equal(json_u64_at(result, "predictions.0.envelope_ns"), 201100 * NS_PER_US);
    assert_int_equal(json_u64_at(result, "predictions.1.typical_ns"), 100 * NS_PER_MS);
    assert_string_equal(json_string_at(result, "overhead.source"), "not recorded");
}

static void the_table_plots_each_bound_against_the_longest(void **state)
{
    (void)state;
    const char *table = expect_status(0, "rtfit predict run? --budget 500ev --budget 250ev").out;

    assert_contains(table, "201.1 ms  ██████████▏\n");
    assert_contains(table, "401.1 ms  ████████████████████\n");
}

static void a_board_gives_the_overheads_the_latency_and_the_line(void **state)
{
    (void)state;
    write_text_file("board.yaml", "format: 1\nline: 128B\nregulator: {time: 200us, events: 100}\n");
    json_t *result =
        expect_json(0, PREDICT "run0 --board board.yaml --budget 76.8MB/s --budget 5000ev");

    assert_int_equal(json_u64_at(result, "predictions.0.budget_events"), 600);
    assert_int_equal(json_u64_at(result, "predictions.0.typical_ns"), 199700 * NS_PER_US);
    assert_int_equal(json_u64_at(result, "predictions.1.typical_ns"), 125 * NS_PER_MS);
    expect_error(2, "takes 100 of the 100 events",
                 PREDICT "run0 --board board.yaml --budget 100ev");

    write_text_file("board.yaml", "contention_latency: 500ns\n");
    result = expect_json(0, PREDICT "run0 --board board.yaml --budget 5000ev");
    assert_int_equal(json_u64_at(result, "predictions.0.typical_ns"), 150 * NS_PER_MS);

    write_text_file("board.yaml", "name: x\ncontention_latency: 500\n");
    expect_error(2, "board.yaml:2: contention_latency: '500' has no unit",
                 PREDICT "run0 --board board.yaml");
}

static void a_deadline_gives_the_smallest_budget_that_meets_it(void **state)
{
    (void)state;
    json_t *result = expect_json(0, PREDICT "run? --deadline 201.1ms");

    assert_int_equal(json_u64_at(result, "deadline.smallest_budget_events"), 500);
    assert_int_equal(json_u64_at(result, "predictions.0.budget_events"), 500);
    assert_contains(expect_status(1, "rtfit predict run? --deadline 201.1ms --budget 499ev").out,
                    "needs a budget of at least 500ev");
    expect_status(0, PREDICT "run? --deadline 201.1ms --budget 500ev --basis envelope");
}

static void a_deadline_that_cannot_be_passed_exits_with_1_and_says_why(void **state)
{
    (void)state;
    assert_contains(
        expect_status(1, "rtfit predict run? --deadline 100ms").out,
        "No budget meets the deadline of 100 ms: with no limit on reads the bound is still 101 ms");
    assert_contains(expect_status(1, "rtfit predict run[1-9] --deadline 1s").out,
                    "fewer than 10 runs");
    assert_true(json_is_false(json_at(expect_json(1, PREDICT "run0 --deadline 1s --budget 1GiB/s"),
                                      "predictions.0.meets_deadline")));
    expect_status(0, PREDICT "run0 --deadline 1s --margin 5%%");
}

static void with_no_question_it_spans_tight_budgets_to_one_that_never_binds(void **state)
{
    (void)state;
    json_t *predictions = json_at(expect_json(0, PREDICT "run?"), "predictions");
    json_t *last = json_array_get(predictions, json_array_size(predictions) - 1);

    assert_in_range(json_array_size(predictions), 4, 8);
    assert_int_equal(json_u64_at(predictions, "0.budget_events"), 250);
    assert_int_equal(json_u64_at(last, "worst_run_ns"), 101 * NS_PER_MS);
}

static void coarse_samples_and_missing_overheads_are_warned_of(void **state)
{
    (void)state;
    expect_error(0, "coarser than a tenth of the 200 us period", PREDICT "run0 --period 200us");
    expect_error(0, "overheads were not recorded", PREDICT "run0");
}

static void bad_input_names_its_cause(void **state)
{
    (void)state;
    expect_error(2, "--budget: '0ev' is zero", PREDICT "run0 --budget 0ev");
    expect_error(2, "--budget: '200' has no unit", PREDICT "run0 --budget 200");
    expect_error(2, "writes were not recorded", PREDICT "run0 --write-budget 1GiB/s");
    expect_error(2, "give a recording", PREDICT);
    expect_error(2, "cannot open missing: No such file", PREDICT "missing");
    expect_error(2, "is empty", "touch empty; " PREDICT "empty");
    expect_error(2, "in no format that rtfit reads", PREDICT "/bin/sh");
    expect_error(2, "give files of one event",
                 "sed s/r17/page-faults/ run0 >faults; " PREDICT "run0 faults");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_of_half_the_rate_doubles_the_time),
        cmocka_unit_test(the_table_plots_each_bound_against_the_longest),
        cmocka_unit_test(a_board_gives_the_overheads_the_latency_and_the_line),
        cmocka_unit_test(a_deadline_gives_the_smallest_budget_that_meets_it),
        cmocka_unit_test(a_deadline_that_cannot_be_passed_exits_with_1_and_says_why),
        cmocka_unit_test(with_no_question_it_spans_tight_budgets_to_one_that_never_binds),
        cmocka_unit_test(coarse_samples_and_missing_overheads_are_warned_of),
        cmocka_unit_test(bad_input_names_its_cause),
    };

    return cmocka_run_group_tests(tests, write_runs, test_leave_scratch);
}
