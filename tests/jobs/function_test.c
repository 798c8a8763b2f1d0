/* record --job-function, with hardware breakpoints and under the cache model. */
#include <stdio.h>

#include "base/array.h"
#include "jobs/recorded.h"
#include "target/privilege.h"

#define COMPILE " -O1 -D_GNU_SOURCE $SOURCE/tests/jobs/programs/frames.c "

static json_t *expect_calls(const char *event, const char *rest, uint64_t jobs, uint64_t reads)
{
    char arguments[512];

    snprintf(arguments, sizeof(arguments), "%s --job-function %s", event, rest);
    return expect_jobs(arguments, jobs, reads);
}

static void follows_every_kind_of_program(const char *event)
{
    expect_calls(event, "frame " PLAIN "fork 3 200", 6, 200);
    expect_calls(event, "frame " PLAIN "signals 20 200", 20, 200);
    expect_calls(event, "frame -- sh -c 'true; $PROGRAMS/frames plain 2 200'", 2, 200);
    /* Its own markers are ignored. */
    assert_false(
        has_flag(expect_calls(event, "frame " MARKED "plain 3 200", 3, 200), "jobs-nested"));
    assert_true(
        has_flag(expect_calls(event, "frame " PLAIN "threads 3 200", 6, 200), "jobs-overlap"));
    assert_true(
        has_flag(expect_calls(event, "frame " PLAIN "nested 3 100", 3, 300), "jobs-nested"));
    expect_calls(event,
                 "library_frame -- env FRAME_LIBRARY=$PROGRAMS/frame-library.so "
                 "$PROGRAMS/frames dlopen 3 200",
                 3, 200);
    expect_status(0, "test -e static || cc -static -DSTATIC -o static" COMPILE);
    expect_calls(event, "frame -- ./static plain 3 200", 3, 200);
}

static void breakpoints_follow_every_kind_of_program(void **state)
{
    (void)state;
    test_needs_perf_events();
    follows_every_kind_of_program(FAULTS);
}

static void the_model_follows_every_kind_of_program(void **state)
{
    (void)state;
    follows_every_kind_of_program(MODEL);
    test_needs_aarch64();
    expect_status(0, "aarch64-linux-gnu-gcc -o arm" COMPILE);
    expect_calls(MODEL, "frame -- ./arm nested 3 100", 3, 300);
}

static json_t *record_calls(const char *event, const char *name, const char *program)
{
    return json_at(expect_json(0, RECORD "%s --job-function '%s' -- %s", event, name, program),
                   "runs.0");
}

static void cpp_names_and_exceptions_are_understood(void **state)
{
    static const struct {
        const char *name;
        uint64_t calls;
    } cases[] = {
        {"vision::Detector::step", 5},
        {"Detector::step(double)", 3},
        {"_ZN6vision8Detector4stepEi", 2},
        {"step_back", 4},
        {"vision::filter", 4},
        {"catches", 4},
    };

    (void)state;
    expect_status(0, "c++ -O2 -g -o names $SOURCE/tests/jobs/programs/names.cpp");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(
            json_u64_at(record_calls("--event none", cases[i].name, "./names"), "job_count"),
            cases[i].calls);
    assert_int_equal(json_u64_at(record_calls(MODEL, "catches", "./names"), "job_count"), 4);
    /* The call that threw runs on into the next. */
    json_t *run = record_calls("--event none", "throws", "./names");

    assert_int_equal(json_u64_at(run, "job_count"), 3);
    assert_true(has_flag(run, "jobs-nested"));
    assert_true(has_flag(record_calls(MODEL, "throws", "./names"), "markers-unbalanced"));
    expect_error(2, "more than 2 functions", RECORD "--event none --job-function many -- ./names");
    expect_error(2, "has a function Detector",
                 RECORD "--event none --job-function Detector -- ./names");
}

static void a_function_that_cannot_be_followed_is_an_error(void **state)
{
    static const char *const events[] = {"--event none ", MODEL};
    static const char *const cases[][2] = {
        {"absent " PLAIN, "has a function absent"},
        {"never_called " PLAIN, "never_called was never called"},
        {"inlined_frame " PLAIN, "inlined_frame is inlined"},
        {"frame -- ./stripped", "./stripped is stripped"},
        {"strlen " PLAIN, "chosen as the program loads"},
    };

    (void)state;
    expect_status(0, "strip -o stripped $PROGRAMS/frames && echo earlier >a.rtfit");
    for (size_t i = 0; i < COUNT_OF(events) * COUNT_OF(cases); i++)
        expect_error(2, cases[i / 2][1], RECORD "%s --job-function %s plain 1 1", events[i % 2],
                     cases[i / 2][0]);
    assert_string_equal(expect_status(0, "cat a.rtfit").out, "earlier\n");
    /* A stripped program still has its libraries' functions: one call before, after and in each
     * frame. */
    assert_int_equal(
        json_u64_at(record_calls(events[0], "usleep", "./stripped plain 3 1"), "job_count"), 5);
}

static void it_needs_no_privilege_and_verify_follows_it_too(void **state)
{
    (void)state;
    test_share_build();
    expect_status(0, "cp $PROGRAMS/frames shared/ && mkdir -m 777 out");
    json_t *recorded =
        expect_json(0, UNPRIVILEGED " record --event none -o out/a.rtfit --json --job-function "
                                    "frame -- shared/frames plain 4 1");

    assert_int_equal(json_u64_at(recorded, "runs.0.job_count"), 4);
    expect_status(0, UNPRIVILEGED " record -n 1 --warmup 0 -o out/b.rtfit " MODEL
                                  "--job-function frame -- shared/frames plain 4 100");
    json_t *verified =
        expect_json(0, UNPRIVILEGED " verify out/b.rtfit --budget 50ev -n 1 --warmup 0 "
                                    "--margin 100000%% --json");

    assert_string_equal(json_string_at(verified, "method"), "signals");
    assert_int_equal(json_u64_at(verified, "predictions.0.measured.run_count"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(breakpoints_follow_every_kind_of_program),
        cmocka_unit_test(the_model_follows_every_kind_of_program),
        cmocka_unit_test(cpp_names_and_exceptions_are_understood),
        cmocka_unit_test(a_function_that_cannot_be_followed_is_an_error),
        cmocka_unit_test(it_needs_no_privilege_and_verify_follows_it_too),
    };

    return RUN_TESTS(tests);
}
