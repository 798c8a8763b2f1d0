/* The real regulator on real programs. Only counts and lower bounds on time are asserted. */
#include "support/test.h"

#include <stdlib.h>

#include "base/clock.h"
#include "privilege.h"

#define RUN_FAULTS "rtfit run --json --event page-faults "

/* The program's own count of its events, over its budget, is a time that it cannot beat. */
static void assert_held(json_t *run, const char *channel, uint64_t known_events,
                        uint64_t slack_periods)
{
    json_t *counts = json_at(run, channel);
    uint64_t least_periods = known_events / json_u64_at(counts, "budget_events") - slack_periods;

    assert_in_range(json_u64_at(counts, "events"), known_events, 2 * known_events);
    assert_in_range(json_u64_at(run, "wall_ns"), least_periods * json_u64_at(run, "period_ns"),
                    UINT64_MAX);
    assert_in_range(json_u64_at(run, "stalled_periods"), 1, json_u64_at(run, "periods"));
}

static void assert_held_exactly(json_t *run, uint64_t known_events)
{
    uint64_t budget = json_u64_at(run, "reads.budget_events");

    assert_string_equal(json_string_at(run, "method"), "throttle");
    assert_held(run, "reads", known_events, 3);
    assert_in_range(json_u64_at(run, "reads.overshoot_p99_events"), 0, budget / 4);
}

static void the_throttle_holds_a_program_without_a_signal(void **state)
{
    (void)state;
    test_needs_throttle();
    assert_held_exactly(
        expect_json(0, RUN_FAULTS "--budget 50ev -- " WORKLOAD " faults 20000 signals"), 20000);

    /* By the program's own clock too, and with its output untouched. */
    struct outcome outcome = expect_status(
        0, "rtfit run --event page-faults --budget 50ev -- " WORKLOAD " faults 10000");

    assert_in_range(strtoull(outcome.out, NULL, 10), 198 * NS_PER_MS, UINT64_MAX);
    assert_contains(outcome.err, "exact (throttle thread)");
}

static void threads_that_each_stay_under_the_budget_share_it(void **state)
{
    (void)state;
    test_needs_throttle();
    assert_held_exactly(expect_json(0, RUN_FAULTS "--budget 100ev -- " WORKLOAD " threads 50 8 80"),
                        32000);
}

static void children_and_static_binaries_share_it(void **state)
{
    (void)state;
    test_needs_throttle();
    assert_held_exactly(expect_json(0, RUN_FAULTS "--budget 100ev -- sh -c '" WORKLOAD
                                                  "-static faults 10000 & setsid " WORKLOAD
                                                  " faults 10000 & " WORKLOAD " faults 10000'"),
                        30000);
}

static void a_program_that_moves_to_another_cpu_is_still_held(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_two_cpus();
    json_t *run =
        expect_json(0, RUN_FAULTS "--cpu 1 --budget 100ev -- " WORKLOAD " move 0 faults 30000");

    assert_held(run, "reads", 30000, 10);
    assert_string_equal(json_string_at(run, "cpus"), "0-1");
}

static void each_cpu_has_a_budget_of_its_own(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_two_cpus();
    json_t *run =
        expect_json(0, RUN_FAULTS "--cpu 0-1 --budget 100ev -- sh -c '" WORKLOAD
                                  " move 0 faults 20000 & " WORKLOAD " move 1 faults 20000; wait'");

    assert_held(run, "reads", 40000, 203);
    assert_in_range(json_u64_at(run, "periods"), 397, UINT64_MAX);
}

static void other_programs_do_not_spend_the_budget(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_two_cpus();
    json_t *run =
        expect_json(0, WORKLOAD " move 1 faults 100000 >/dev/null & " RUN_FAULTS
                                "--cpu 1 --budget 400ev -- " WORKLOAD "-static spin 100; wait");

    assert_in_range(json_u64_at(run, "reads.events"), 1, 399);
    assert_int_equal(json_u64_at(run, "stalled_periods"), 0);
}

/* The kernel would hand the program a twentieth of each second behind a spinning thread's back. */
static void a_program_that_is_nearly_always_stalled_does_not_escape(void **state)
{
    (void)state;
    test_needs_throttle();
    assert_held(
        expect_json(0, RUN_FAULTS "--period 10ms --budget 20ev -- " WORKLOAD " faults 5000"),
        "reads", 5000, 5);
}

static void writes_have_a_budget_of_their_own(void **state)
{
    (void)state;
    test_needs_throttle();
    /* 8 MiB of lines, all but the 2 MiB that are still in the cache written back. */
    assert_held(
        expect_json(
            0, "rtfit run --json --event model --budget 1GiB/s --write-budget 200ev -- " WORKLOAD
               " write 8"),
        "writes", 6 * 16384, 3);
    assert_held(
        expect_json(0, RUN_FAULTS
                    "--write-event minor-faults --budget 1GiB/s --write-budget 100ev -- " WORKLOAD
                    " faults 20000"),
        "writes", 20000, 3);
}

static void the_cache_model_is_held_exactly(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *run = expect_json(0, "rtfit run --json --event model --budget 301ev -- sh -c '" WORKLOAD
                                 " read 8; true'");

    assert_held_exactly(run, 8 * 16384);
    assert_string_equal(json_string_at(run, "evidence"), "modelled");
}

/* What the last poll did not see is never repaid, so the work ends with a quiet stretch. */
static void signals_hold_threads_and_children_on_average(void **state)
{
    (void)state;
    test_needs_perf_events();
    json_t *run = expect_json(
        0, RUN_FAULTS "--method signals --budget 100ev -- sh -c 'setsid " WORKLOAD
                      " threads 25 8 80 spin 100 & " WORKLOAD " faults 16000 spin 100; wait'");

    assert_true(json_is_true(json_at(run, "approximate")));
    assert_held(run, "reads", 32000, 20);
}

static void a_user_denied_perf_events_gets_an_approximate_limit_and_is_told(void **state)
{
    const char *command = UNPRIVILEGED " run --event model --budget 200ev";

    (void)state;
    test_share_build();
    json_t *run = expect_json(0, "%s --json -- " SHARED_WORKLOAD " read 8 spin 100", command);

    assert_string_equal(json_string_at(run, "method"), "signals");
    assert_held(run, "reads", 8 * 16384, 20);
    expect_error(0, "the limit is approximate", "%s -- true", command);
    expect_error(125, "SCHED_FIFO is denied", "%s --method throttle -- true", command);
    expect_error(125, "perf_event_paranoid",
                 UNPRIVILEGED " run --event page-faults --budget 1ev -- true");
}

/* Kills rtfit while the program is stopped. Each part of it writes its file only by finishing. */
static void assert_survives_kill(const char *method)
{
    expect_status(0,
                  "rm -f pid a b; bash -c 'set -m; rtfit run --event page-faults --period 100ms "
                  "--budget 1000ev --method %s -- "
                  "sh -c \"echo \\$PPID \\$\\$ >pid; setsid sh -c \\\"" WORKLOAD
                  " faults 100000 >a\\\" & " WORKLOAD " faults 100000 >b; wait\" & rtfit=$!\n"
                  "until test -s pid; do sleep 0.01; done; read keeper program <pid\n"
                  "for i in $(seq 3000); do grep -q \"^State:.T\" /proc/$program/status && break; "
                  "sleep 0.01; done\n"
                  "test $i -lt 3000 && kill -KILL $rtfit' &&\n"
                  "for i in $(seq 600); do test -s a -a -s b && exit 0; sleep 0.05; done; exit 1",
                  method);
}

static void a_killed_rtfit_never_leaves_the_program_stopped(void **state)
{
    (void)state;
    test_needs_perf_events();
    assert_survives_kill("signals");
    test_needs_throttle();
    assert_survives_kill("throttle");
}

static void the_program_is_continued_even_if_the_keeper_is_killed_too(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(0, "rm -f pid a; rtfit run --event page-faults --method signals --period 1s "
                     "--budget 1000ev -- "
                     "sh -c 'echo $PPID $$ >pid; exec " WORKLOAD
                     " faults 300000 spin 300 >a' & rtfit=$!\n"
                     "until test -s pid; do sleep 0.01; done; read keeper program <pid\n"
                     "for i in $(seq 3000); do grep -q '^State:.T' /proc/$program/status && break; "
                     "sleep 0.01; done\n"
                     "test $i -lt 3000 && kill -STOP $rtfit && kill -KILL $keeper $rtfit &&\n"
                     "for i in $(seq 600); do test -s a && exit 0; sleep 0.05; done; exit 1");
}

static void the_status_is_the_programs_or_says_why_there_is_none(void **state)
{
    const char *run = "rtfit run --event page-faults --budget 1GiB/s";

    (void)state;
    test_needs_perf_events();
    expect_status(7, "%s -- sh -c 'exit 7'", run);
    expect_error(139, "killed by signal 11", "%s -- sh -c 'kill -SEGV $$'", run);
    expect_error(127, "not on PATH", "%s -- no-such-program", run);
    expect_error(126, "chmod +x", "touch plain; %s -- ./plain", run);
    expect_error(126, "#! line", "echo true >script; chmod +x script; %s -- ./script", run);
    expect_status(
        42,
        "rm -f up; %s -- sh -c 'trap \"exit 42\" TERM; touch up; while :; do sleep 0.01; done' &\n"
        "until test -e up; do sleep 0.01; done; kill -TERM $!; wait $!",
        run);
}

static void a_limit_that_cannot_work_is_refused_or_reported(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_error(125, "is zero", RUN_FAULTS "--budget 0MiB/s -- true");
    expect_error(125, "has no unit", RUN_FAULTS "--budget 200 -- true");
    expect_error(125, "less than one event", RUN_FAULTS "--budget 1KiB/s -- true");
    expect_error(125, "give a budget", RUN_FAULTS "-- true");
    expect_error(125, "give the program", RUN_FAULTS "--budget 1ev");
    expect_error(125, "--write-budget would do nothing",
                 RUN_FAULTS "--budget 9ev --write-budget 9ev -- true");
    expect_error(125, "cannot keep a period", RUN_FAULTS "--budget 9ev --period 1us -- true");
    expect_error(125, "cannot use CPU 1000", RUN_FAULTS "--budget 9ev --cpu 1000 -- true");
    expect_error(125, "cannot be none", "rtfit run --event none --budget 9ev -- true");
    expect_error(0, "never moved, so the limit on reads did nothing",
                 "rtfit run --event emulation-faults --budget 9ev -- true");
}

static void it_emulates_only_when_asked(void **state)
{
    (void)state;
    test_needs_mount_namespace();
    expect_error(125, "no PMU", WITH_FAKE_PMUS "rtfit run --budget 1GiB/s -- true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_throttle_holds_a_program_without_a_signal),
        cmocka_unit_test(threads_that_each_stay_under_the_budget_share_it),
        cmocka_unit_test(children_and_static_binaries_share_it),
        cmocka_unit_test(a_program_that_moves_to_another_cpu_is_still_held),
        cmocka_unit_test(each_cpu_has_a_budget_of_its_own),
        cmocka_unit_test(other_programs_do_not_spend_the_budget),
        cmocka_unit_test(a_program_that_is_nearly_always_stalled_does_not_escape),
        cmocka_unit_test(writes_have_a_budget_of_their_own),
        cmocka_unit_test(the_cache_model_is_held_exactly),
        cmocka_unit_test(signals_hold_threads_and_children_on_average),
        cmocka_unit_test(a_user_denied_perf_events_gets_an_approximate_limit_and_is_told),
        cmocka_unit_test(a_killed_rtfit_never_leaves_the_program_stopped),
        cmocka_unit_test(the_program_is_continued_even_if_the_keeper_is_killed_too),
        cmocka_unit_test(the_status_is_the_programs_or_says_why_there_is_none),
        cmocka_unit_test(a_limit_that_cannot_work_is_refused_or_reported),
        cmocka_unit_test(it_emulates_only_when_asked),
    };

    return RUN_TESTS(tests);
}
