/* The regulator on programs that were already running. Whole CPUs are tested in tests/arm. */
#include "support/test.h"

#include <stdlib.h>

#include "base/clock.h"
#include "privilege.h"

#define HOLD "rtfit run --json --event page-faults "
/* Starts a program as $program, whose `await`s wait for GO. */
#define START(program) \
    "rm -f go said took; mkfifo go; exec 3<>go; taskset -c 0 " program " <go >took & program=$!\n"
#define UNTIL(condition)                  \
    "for i in $(seq 3000); do " condition \
    " && break; sleep 0.01; done; test $i -lt 3000 || exit 9\n"
#define PINNED UNTIL("grep -q 'Cpus_allowed_list:.0$' /proc/$program/status")
#define IN_FORCE " 2>said & rtfit=$!\n" UNTIL("grep -qs 'in force' said")
#define GO "echo >&3\n"
#define IS_STOPPED(pid) "grep -q '^State:.T' /proc/" pid "/status"

/* By the program's own clock. */
static void assert_took_at_least(uint64_t periods)
{
    assert_in_range(strtoull(expect_status(0, "cat took").out, NULL, 10), periods * NS_PER_MS,
                    UINT32_MAX * NS_PER_MS);
}

static void a_running_program_is_held_until_it_ends(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *run =
        expect_json(0, START(WORKLOAD " await faults 10000 signals") PINNED HOLD
                    "--budget 50ev --pid $program" IN_FORCE GO "wait $program && wait $rtfit");

    assert_took_at_least(197);
    assert_in_range(json_u64_at(run, "reads.events"), 10000, 10300);
    assert_in_range(json_u64_at(run, "reads.overshoot_p99_events"), 0, 12);
    assert_string_equal(json_string_at(run, "cpus"), "0");
}

static void its_children_old_and_new_and_other_programs_share_the_budget(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *run = expect_json(
        0, START("sh -c '" WORKLOAD " await faults 5000 <go & read x; " WORKLOAD
                 " threads 10 4 125; wait'") PINNED
        "first=$program; taskset -c 0 " WORKLOAD
        " await faults 5000 <go >took & program=$!\n" PINNED
        "until test -n \"$(pgrep -P $first)\"; do sleep 0.01; done\n" HOLD
        "--budget 100ev --pid $first --pid $program" IN_FORCE
        "until ! kill -0 $rtfit 2>/dev/null || grep -qs '^State:.Z' /proc/$rtfit/status; do " GO
        "sleep 0.02; done; wait $rtfit");

    assert_in_range(json_u64_at(run, "reads.events"), 15000, 16500);
    assert_in_range(json_u64_at(run, "wall_ns"), 147 * NS_PER_MS, UINT64_MAX);
}

static void a_program_that_keeps_starting_threads_is_held(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *run = expect_json(0, START(WORKLOAD " threads 20000 4 50") PINNED HOLD
                              "--budget 100ev --pid $program" IN_FORCE
                              "faults() { cut -d' ' -f10 /proc/$program/stat; }\n"
                              "before=$(faults); sleep 0.2; echo $(($(faults) - before)) >took\n"
                              "kill $rtfit; wait $rtfit; status=$?; kill $program; exit $status");
    uint64_t faults = strtoull(expect_status(0, "cat took").out, NULL, 10);

    /* The kernel's own count of its faults shows that no thread went uncounted. */
    assert_in_range(faults, 1, json_u64_at(run, "reads.events"));
    assert_in_range(faults, 1, 100 * (json_u64_at(run, "wall_ns") / NS_PER_MS + 20));
}

static void it_is_held_on_a_cpu_that_it_moves_to(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_two_cpus();
    json_t *run = expect_json(0, START(WORKLOAD " await move 1 faults 20000") PINNED HOLD
                              "--budget 100ev --pid $program" IN_FORCE GO "wait $rtfit");

    assert_took_at_least(190);
    assert_string_equal(json_string_at(run, "cpus"), "0-1");
}

static void running_loads_are_held_on_the_counter_that_they_publish(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *run = expect_json(
        0, "rm -f said; rtfit load --cpu 0 --size 1MiB --duration 60s >a & first=$!; rtfit load "
           "--cpu 0 --size 1MiB --duration 60s >b & "
           "second=$!\n" UNTIL("test $(cat /proc/$first/maps /proc/$second/maps | grep -c SYSV) = "
                               "2") "sleep 0.3; rtfit run --json --event load --budget 2000ev "
                                    "--pid $first --pid $second" IN_FORCE
                                    "sleep 0.3; kill $rtfit; wait $rtfit; status=$?; kill $first "
                                    "$second; wait; exit $status");

    assert_in_range(json_u64_at(run, "stalled_periods"), 1, UINT64_MAX);
    assert_in_range(json_u64_at(run, "reads.events"), 2000,
                    2100 * (json_u64_at(run, "wall_ns") / NS_PER_MS + 20));
}

static void a_killed_regulator_leaves_no_process_stopped(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(0, START("sh -c '" WORKLOAD " await faults 100000 <go; true'")
                         PINNED UNTIL("child=$(pgrep -P $program)") HOLD
                  "--method signals --period 1s --budget 10ev --pid $program" IN_FORCE GO UNTIL(
                      IS_STOPPED("$child") " && " IS_STOPPED(
                          "$program")) "kill -KILL $rtfit\n" UNTIL("test -s took") "wait $program");
}

static void only_the_program_that_spent_the_budget_is_signalled(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_two_cpus();
    expect_status(0, "rm -f end; mkfifo end; exec 4<>end; taskset -c 1 " WORKLOAD
                     " await signals <end & bystander=$!\n" START(WORKLOAD " await faults 100000")
                         PINNED HOLD
                  "--period 1s --budget 1000ev --pid $program --pid $bystander" IN_FORCE GO UNTIL(
                      IS_STOPPED("$program")) "kill $rtfit; wait $rtfit && wait $program && "
                                              "echo >&4 && wait $bystander");
}

static void what_cannot_be_held_is_refused(void **state)
{
    (void)state;
    expect_error(125, "there is no process", "true & wait; " HOLD "--budget 9ev --pid $!");
    expect_error(125, "would stall the regulator", HOLD "--budget 9ev --pid $$");
    expect_error(125, "not a process id", HOLD "--budget 9ev --pid -1");
    expect_error(125, "only one of", HOLD "--budget 9ev --pid $$ -- true");
    expect_error(125, "taskset", HOLD "--budget 9ev --pid $$ --cpu 0");
    expect_error(125, "needs the CPUs", HOLD "--budget 9ev --whole-cpus");
    expect_error(125, "only the programs that rtfit starts",
                 "sleep 9 & rtfit run --event model --budget 9ev --pid $!; s=$?; kill $!; exit $s");
    expect_error(125, "counted twice",
                 "sh -c 'sleep 9; true' & program=$!\n" UNTIL("child=$(pgrep -P $program)") HOLD
                 "--budget 9ev --pid $child --pid $program; s=$?; kill $child; exit $s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_running_program_is_held_until_it_ends),
        cmocka_unit_test(its_children_old_and_new_and_other_programs_share_the_budget),
        cmocka_unit_test(a_program_that_keeps_starting_threads_is_held),
        cmocka_unit_test(it_is_held_on_a_cpu_that_it_moves_to),
        cmocka_unit_test(running_loads_are_held_on_the_counter_that_they_publish),
        cmocka_unit_test(a_killed_regulator_leaves_no_process_stopped),
        cmocka_unit_test(only_the_program_that_spent_the_budget_is_signalled),
        cmocka_unit_test(what_cannot_be_held_is_refused),
    };

    return RUN_TESTS(tests);
}
