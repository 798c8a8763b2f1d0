/* What `record` keeps when things go wrong. */
#include "support/test.h"

#include "privilege.h"

#define RECORD "rtfit record --event none --warmup 0 "
/* The shell runs `what` in the third run. */
#define THIRD_RUN(what) " -n 5 -- sh -c 'echo >>count; test $(wc -l <count) != 3 || " what "'"
#define WHEN_THIRD_RUNS(what) " &\nuntil test -s pid; do sleep 0.01; done; " what "; wait $!"

static void make_earlier_recording(void)
{
    expect_status(0, "rm -f count pid a.rtfit*; " RECORD
                     "-n 7 -o a.rtfit -- true && cp a.rtfit earlier");
}

static void assert_runs(const char *path, const char *count)
{
    assert_string_equal(
        expect_status(0, "printf %%s $(sqlite3 %s 'SELECT count(*) FROM runs')", path).out, count);
}

static void a_program_that_cannot_start_or_fails_leaves_the_earlier_recording(void **state)
{
    static const char *const cases[][2] = {
        {"-- no-such-program", "not on PATH"},
        {"-- ./bad-interpreter", "interpreter or dynamic linker"},
        {"-- false", "exited with status 1"},
        {"-- sh -c 'kill -SEGV $$'", "killed by signal 11"},
        {"--event no-such-event -- true", "no such event"},
        {"-n 0 -- true", "more than zero"},
        {"--interval 5 -- true", "has no unit"},
        {"--cpu 1- -- true", "not a list of CPUs"},
    };

    (void)state;
    make_earlier_recording();
    expect_status(0, "echo '#!/no/such' >bad-interpreter; chmod +x bad-interpreter");
    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        expect_error(2, cases[i][1], RECORD "-o a.rtfit %s", cases[i][0]);
        assert_string_equal(expect_status(0, "cmp a.rtfit earlier && ls a.rtfit*").out,
                            "a.rtfit\n");
    }
    expect_status(0, RECORD "-o a.rtfit --any-status -- false");
    assert_runs("a.rtfit", "1");
}

static void a_later_failure_keeps_both_the_earlier_recording_and_the_finished_runs(void **state)
{
    (void)state;
    make_earlier_recording();
    expect_error(2, "a.rtfit.partial has the 2 runs so far",
                 RECORD "-o a.rtfit" THIRD_RUN("exit 3"));
    expect_status(0, "cmp a.rtfit earlier");
    assert_runs("a.rtfit.partial", "2");
}

static void an_interrupt_keeps_the_finished_runs_and_ends_the_program(void **state)
{
    (void)state;
    make_earlier_recording();
    expect_error(130, "has the 2 runs so far",
                 RECORD "-o a.rtfit" THIRD_RUN("{ trap \"\" TERM; echo $$ >pid; exec sleep 60; }")
                     WHEN_THIRD_RUNS("kill -INT $!"));
    assert_runs("a.rtfit", "2");
    expect_status(0, "cmp a.rtfit.old earlier && ! test -e /proc/$(cat pid)");
}

static void a_kill_costs_only_the_run_in_progress(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(137, "rm -f count pid a.rtfit*; rtfit record --event page-faults --warmup 0 -o "
                       "a.rtfit" THIRD_RUN("{ echo $$ >pid; exec sleep 60; }")
                           WHEN_THIRD_RUNS("kill -KILL $! $(cat pid)"));
    assert_int_equal(json_u64_at(expect_json(0, "rtfit predict --json a.rtfit"), "run_count"), 2);
}

static void a_full_disk_costs_only_the_run_in_progress(void **state)
{
    (void)state;
    test_needs_perf_events();
    test_needs_mount_namespace();
    expect_error(2, "the disk is full",
                 "mkdir small; unshare -m sh -c 'mount -t tmpfs -o size=160k none small && rtfit "
                 "record -n 5000 "
                 "--event page-faults --interval 20us -o small/a.rtfit -- sleep 0.05; status=$?\n"
                 "mount -o remount,ro small && "
                 "rtfit predict --json small/a.rtfit >after || exit 9; exit $status'");
    assert_in_range(json_u64_at(expect_json(0, "cat after"), "run_count"), 1, 4999);
}

static void an_output_that_cannot_be_written_is_refused_before_any_run(void **state)
{
    (void)state;
    expect_error(2, "cannot create missing/a.rtfit", RECORD "-o missing/a.rtfit -- touch ran");
    expect_error(2, "not a regular file", RECORD "-o . -- touch ran");
    expect_status(1, "test -e ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_that_cannot_start_or_fails_leaves_the_earlier_recording),
        cmocka_unit_test(a_later_failure_keeps_both_the_earlier_recording_and_the_finished_runs),
        cmocka_unit_test(an_interrupt_keeps_the_finished_runs_and_ends_the_program),
        cmocka_unit_test(a_kill_costs_only_the_run_in_progress),
        cmocka_unit_test(a_full_disk_costs_only_the_run_in_progress),
        cmocka_unit_test(an_output_that_cannot_be_written_is_refused_before_any_run),
    };

    return RUN_TESTS(tests);
}
