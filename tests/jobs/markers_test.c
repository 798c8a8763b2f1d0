/* <rtfit/job.h>, and what record, predict and verify make of the jobs that it marks. */
#include <sqlite3.h>

#include "base/clock.h"
#include "jobs/recorded.h"
#include "target/privilege.h"

#define COMPILE \
    " -O1 -D_GNU_SOURCE -DMARKED -I$SOURCE/include $SOURCE/tests/jobs/programs/frames.c "

static void change_recording(const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open("a.rtfit", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static void the_header_is_strict_c_and_links_with_nothing(void **state)
{
    (void)state;
    write_text_file("begin.c", "#include <rtfit/job.h>\nvoid finish(void);\n"
                               "int main(void) { rtfit_job_begin(); finish(); return 0; }\n");
    write_text_file("end.c", "#include <rtfit/job.h>\nvoid finish(void);\n"
                             "void finish(void) { rtfit_job_end(); }\n");
    expect_status(0, "cc -std=c89 -pedantic -Wall -Wextra -Werror -I$SOURCE/include begin.c end.c");
    assert_string_equal(expect_status(0, "./a.out").err, "");
    json_t *recorded = expect_json(0, RECORD "--event none -- ./a.out");

    assert_int_equal(json_u64_at(recorded, "runs.0.job_count"), 1);
    assert_int_equal(json_array_size(json_at(recorded, "runs.0.flags")), 0);
    assert_contains(expect_status(0, "RTFIT_JOBS=0:1 ./a.out").err, "its jobs are lost");
}

static void each_job_is_a_run_with_its_own_traffic(void **state)
{
    (void)state;
    test_needs_perf_events();
    json_t *run = expect_jobs(FAULTS MARKED "plain 10 200 2", 10, 200);

    assert_true(json_u64_at(run, "median_job_ns") >= 2 * NS_PER_MS);
    assert_false(has_flag(run, "markers-unbalanced") || has_flag(run, "jobs-overlap"));
    /* 200 events at 10 a period. */
    json_t *predicted = expect_json(0, "rtfit predict a.rtfit --budget 10ev --deadline 9s --json");

    assert_true(json_u64_at(predicted, "predictions.0.worst_run_ns") >= 20 * NS_PER_MS);
    assert_int_equal(json_u64_at(predicted, "program_run_count"), 1);
    assert_contains(expect_status(0, "rtfit predict a.rtfit").err, "fewer than 3 runs");

    json_t *whole = expect_json(0, "rtfit predict a.rtfit --whole-runs --json");

    assert_int_equal(json_u64_at(whole, "run_count"), 1);
    assert_true(json_u64_at(whole, "read_events") >= 4000);
}

static void jobs_with_no_traffic_and_too_few_jobs_are_judged(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_jobs(FAULTS MARKED "plain 9 0", 9, 0);
    expect_status(0, "rtfit predict a.rtfit");
    assert_contains(expect_status(1, "rtfit predict a.rtfit --deadline 9s").out,
                    "fewer than 10 jobs");
}

static void static_programs_cpp_threads_and_children_are_followed(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(0, "cc -static -DSTATIC -o static" COMPILE);
    expect_jobs(FAULTS "-- ./static fork 3 200", 6, 200);
    expect_status(0, "c++ -Wall -Wextra -Werror -o cpp -x c++" COMPILE);
    expect_jobs(FAULTS "-- ./cpp plain 3 200", 3, 200);
    expect_jobs(FAULTS "-- sh -c './static plain 2 200; ./static plain 3 200'", 5, 200);
    assert_true(has_flag(expect_jobs(FAULTS MARKED "threads 3 200", 6, 200), "jobs-overlap"));
}

static void the_model_follows_them_on_both_architectures(void **state)
{
    (void)state;
    expect_jobs(MODEL MARKED "fork 3 200", 6, 200);
    test_needs_aarch64();
    expect_status(0, "aarch64-linux-gnu-gcc -o arm" COMPILE);
    expect_jobs(MODEL "-- ./arm plain 3 200", 3, 200);
}

static void faulty_markers_are_kept_and_reported(void **state)
{
    (void)state;
    test_needs_perf_events();
    assert_true(has_flag(expect_jobs(FAULTS MARKED "nested 3 100", 3, 300), "jobs-nested"));
    assert_true(has_flag(expect_jobs(FAULTS MARKED "unbegun 4 100", 5, 100), "markers-unbalanced"));
    assert_true(
        has_flag(expect_jobs(FAULTS MARKED "unfinished 4 100", 5, 100), "markers-unbalanced"));
    /* The last job has the 1,000 faults at the program's end. */
    json_t *predicted = expect_json(0, "rtfit predict a.rtfit --budget 10ev --json");

    assert_true(json_u64_at(predicted, "predictions.0.worst_run_ns") >= 100 * NS_PER_MS);
    assert_contains(expect_status(0, "rtfit predict a.rtfit").err, "no begin or no end");
}

static void lost_markers_predict_nothing(void **state)
{
    (void)state;
    test_needs_perf_events();
    /* rtfit is the keeper's parent, and reads nothing while it is stopped. */
    write_text_file("flood", "rtfit=$(cut -d' ' -f4 /proc/$PPID/stat)\nkill -STOP $rtfit\n"
                             "$PROGRAMS/frames-marked tight 5000 0\nkill -CONT $rtfit\n");
    assert_true(
        has_flag(json_at(expect_json(0, RECORD FAULTS "-- sh flood"), "runs.0"), "markers-lost"));
    expect_error(2, "lost job markers", "rtfit predict a.rtfit");
    expect_status(0, "rtfit predict a.rtfit --whole-runs");
}

static void a_cold_first_job_counts_unless_it_is_left_out(void **state)
{
    (void)state;
    test_needs_perf_events();
    json_t *run = expect_jobs(FAULTS MARKED "cold 5 100", 5, 100);

    assert_true(has_flag(run, "first-job-cold"));
    assert_true(json_u64_at(run, "longest_job_ns") >= 200 * NS_PER_MS);
    run = expect_jobs(FAULTS "--warmup-jobs 1 " MARKED "cold 5 100", 4, 100);
    assert_false(has_flag(run, "first-job-cold"));
    expect_error(2, "lower --warmup-jobs", RECORD FAULTS "--warmup-jobs 2 " MARKED "plain 2 1");
    expect_error(2, "marked none", RECORD FAULTS "--warmup-jobs 2 " PLAIN "plain 2 1");
}

static void jobs_do_not_mix_with_whole_runs_and_damage_is_refused(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(0, RECORD FAULTS PLAIN "plain 1 1 && mv a.rtfit whole.rtfit");
    expect_jobs(FAULTS MARKED "plain 2 100", 2, 100);
    expect_error(2, "has no jobs and the runs before it have some",
                 "rtfit predict a.rtfit whole.rtfit");
    change_recording("UPDATE jobs SET end_ns = 1e15");
    expect_error(2, "does not lie within its run", "rtfit predict a.rtfit");
    change_recording("DROP TABLE jobs");
    assert_string_equal(json_string_at(expect_json(0, "rtfit predict a.rtfit --json"), "unit"),
                        "run");
}

static void verify_holds_each_job_against_the_bound(void **state)
{
    (void)state;
    test_needs_throttle();
    expect_jobs(FAULTS MARKED "plain 4 100", 4, 100);
    const char *verify = "rtfit verify a.rtfit --budget 20ev -n 1 --warmup 0 --json";
    json_t *measured = json_at(expect_json(0, "%s --margin 100000%% -o saved.json", verify),
                               "predictions.0.measured");

    assert_int_equal(json_u64_at(measured, "run_count"), 4);
    assert_true(json_u64_at(measured, "median_ns") >= 3 * NS_PER_MS);
    assert_int_equal(json_u64_at(expect_json(0, "cat saved.json"), "rtfit_verify"), 1);

    /* Recorded jobs of a microsecond, against 800 faults at 20 a period. */
    change_recording("UPDATE jobs SET start_ns = 0, end_ns = 1000, counted_ns = 1000");
    measured = json_at(expect_json(1, "%s --margin 0 " MARKED "plain 3 800", verify),
                       "predictions.0.measured");
    assert_int_equal(json_u64_at(measured, "runs_over_bound"), 3);
    expect_error(2, "marked none", "%s " PLAIN "plain 1 1", verify);
    expect_error(2, "would replace", "%s -o a.rtfit", verify);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_is_strict_c_and_links_with_nothing),
        cmocka_unit_test(each_job_is_a_run_with_its_own_traffic),
        cmocka_unit_test(jobs_with_no_traffic_and_too_few_jobs_are_judged),
        cmocka_unit_test(static_programs_cpp_threads_and_children_are_followed),
        cmocka_unit_test(the_model_follows_them_on_both_architectures),
        cmocka_unit_test(faulty_markers_are_kept_and_reported),
        cmocka_unit_test(lost_markers_predict_nothing),
        cmocka_unit_test(a_cold_first_job_counts_unless_it_is_left_out),
        cmocka_unit_test(jobs_do_not_mix_with_whole_runs_and_damage_is_refused),
        cmocka_unit_test(verify_holds_each_job_against_the_bound),
    };

    return RUN_TESTS(tests);
}
