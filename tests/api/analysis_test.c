/* The public library, on a run of 100 ms with 100 events in every tenth of a millisecond. */
#include <pthread.h>

#include <rtfit/analysis.h>

#include "support/test.h"

static const char *const run[] = {"run", NULL};

static int write_inputs(void **state)
{
    return test_enter_scratch(state) ||
           run_command("seq 1000 | awk '{ printf \"%%.9f,100,,r17,9,100.00,,\\n\", $1 / 10000 }' "
                       ">run; printf 'Thread,Time,Action,Pointer,Size,Stream\\n"
                       "1,10:00:00.5,allocate,0xa0,300,0x0\\n' >log")
               .status;
}

static uint64_t integer_at(const struct rtfit_result *result, const char *path)
{
    struct rtfit_error error;
    uint64_t value;

    assert_ok(rtfit_result_integer(result, path, &value, &error), error);
    return value;
}

static void a_prediction_is_the_commands_own(void **state)
{
    struct rtfit_predict_options options = {
        .size = sizeof(options),
        .budgets = (const char *[]){"32MB/s", "2000ev", NULL},
        .deadline_ns = 150000000,
        .margin = "0%",
    };
    struct rtfit_result *result;
    struct rtfit_error error;
    size_t count;
    bool met;

    (void)state;
    assert_ok(rtfit_predict(run, &options, &result, &error), error);
    assert_int_equal(integer_at(result, "predictions.0.typical_ns"), 199500000);
    assert_false(rtfit_result_holds(result));
    assert_true(rtfit_result_count(result, "predictions", &count, &error) && count == 2);
    assert_true(rtfit_result_flag(result, "predictions.1.meets_deadline", &met, &error) && met);
    assert_contains(rtfit_result_warning(result, 0), "overheads were not recorded");
    assert_null(rtfit_result_warning(result, 1));
    assert_string_equal(rtfit_result_json(result),
                        expect_status(1, "rtfit predict run --json --budget 32MB/s --budget 2000ev "
                                         "--deadline 150ms --margin 0%%")
                            .out);
    rtfit_result_close(result);
}

static void missing_evidence_never_reads_as_a_number(void **state)
{
    struct rtfit_footprint_options options = {.size = sizeof(options),
                                              .allocators = (const char *[]){"tx2", NULL},
                                              .limit_bytes = 1 << 20};
    struct rtfit_result *result;
    struct rtfit_error error;
    uint64_t value;
    double real;

    (void)state;
    assert_ok(rtfit_footprint((const char *[]){"log", NULL}, &options, &result, &error), error);
    assert_int_equal(integer_at(result, "peak_reserved_bytes"), 2 << 20);
    assert_true(rtfit_result_real(result, "peak_requested_bytes", &real, &error) && real == 300);
    assert_false(rtfit_result_holds(result));
    assert_false(rtfit_result_integer(result, "observed_peak_reserved_bytes", &value, &error));
    assert_string_equal(error.message, "observed_peak_reserved_bytes was not recorded");
    assert_false(rtfit_result_integer(result, "memories.first", &value, &error));
    assert_string_equal(error.message, "the result has no memories.first");
    assert_false(rtfit_result_integer(result, "evidence", &value, &error));
    rtfit_result_close(result);
}

static void a_plan_is_made_and_saved(void **state)
{
    struct rtfit_plan_options options = {.size = sizeof(options), .output = "plan.yaml"};
    struct rtfit_result *result;
    struct rtfit_error error;

    (void)state;
    write_text_file(
        "system.yaml",
        "board: {saturation: 97%, partitioned_cache: true, cpu: {fills_dram_at: 1GB/s}}\n"
        "margin: 0%\n"
        "tasks: [{name: a, recordings: [run], cpu: 0, every: 202ms}]\n");
    assert_ok(rtfit_plan("system.yaml", &options, &result, &error), error);
    assert_true(rtfit_result_holds(result));
    /* 100,000 events in the 200 periods that the deadline leaves after the start and the end. */
    assert_int_equal(integer_at(result, "cpus.0.budget_events"), 498);
    rtfit_result_close(result);
    expect_status(0, "grep -q 'budget.*498' plan.yaml");
    options.output = "run";
    assert_false(rtfit_plan("system.yaml", &options, &result, &error));
    assert_contains(error.message, "run exists and is not a plan");
}

static void options_of_other_releases_are_taken_unless_one_would_be_ignored(void **state)
{
    struct {
        struct rtfit_predict_options known;
        uint64_t later;
    } newer = {.known = {.size = sizeof(newer)}};
    size_t oldest = sizeof(oldest);
    struct rtfit_result *result;
    struct rtfit_error error;

    (void)state;
    assert_ok(rtfit_predict(run, (void *)&oldest, &result, &error), error);
    rtfit_result_close(result);
    assert_ok(rtfit_predict(run, &newer.known, &result, &error), error);
    rtfit_result_close(result);
    newer.later = 1;
    assert_false(rtfit_predict(run, &newer.known, &result, &error));
    assert_contains(error.message, "does not have");
    assert_null(result);
}

static void bad_input_is_named(void **state)
{
    struct rtfit_predict_options options = {.margin = "wide"};
    struct rtfit_result *result;
    struct rtfit_error error;

    (void)state;
    assert_false(rtfit_predict(run, &options, &result, &error));
    assert_contains(error.message, "set the options' `size`");
    options.size = sizeof(options);
    assert_false(rtfit_predict(run, &options, &result, &error));
    assert_contains(error.message, "margin: ");
    assert_false(rtfit_footprint((const char *[]){"absent", NULL}, NULL, &result, &error));
    assert_int_equal(error.system_error, ENOENT);
    assert_false(rtfit_footprint(NULL, NULL, &result, &error));
}

static void *predict_in_thread(void *result)
{
    struct rtfit_error error;

    rtfit_predict(run, NULL, result, &error);
    return NULL;
}

static void each_thread_gets_its_own_warnings(void **state)
{
    struct rtfit_result *results[4];
    pthread_t threads[4];

    (void)state;
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, predict_in_thread, &results[i]), 0);
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_non_null(results[i]);
        assert_non_null(rtfit_result_warning(results[i], 0));
        assert_null(rtfit_result_warning(results[i], 1));
        rtfit_result_close(results[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prediction_is_the_commands_own),
        cmocka_unit_test(missing_evidence_never_reads_as_a_number),
        cmocka_unit_test(a_plan_is_made_and_saved),
        cmocka_unit_test(options_of_other_releases_are_taken_unless_one_would_be_ignored),
        cmocka_unit_test(bad_input_is_named),
        cmocka_unit_test(each_thread_gets_its_own_warnings),
    };

    return cmocka_run_group_tests(tests, write_inputs, test_leave_scratch);
}
