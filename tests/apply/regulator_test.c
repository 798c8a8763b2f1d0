/* The regulator that `apply` leaves running, on programs of the test's own. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "machine.h"
#include "target/privilege.h"

#define UNTIL(condition)                  \
    "for i in $(seq 3000); do " condition \
    " && break; sleep 0.01; done; test $i -lt 3000 || exit 9\n"
#define PROGRAM "$(cat pid)"
#define GO "echo >go\n"

static void set_up(const char *period, const char *plan, const char *program)
{
    test_needs_throttle();
    make_machine();
    write_plan(plan);
    expect_status(
        0,
        "sed -i 's/r17/page-faults/; s/measured/proxy/; s/1ms/%s/' plan.yaml\n"
        "rm -f go took; mkfifo go; taskset -c 0 %s <>go >took 2>&1 & echo $! >pid\n" UNTIL(
            "grep -q 'Cpus_allowed_list:.0$' /proc/$!/status"),
        period, program);
}

/* Nothing is left running, however the test ended. */
static int tear_down(void **state)
{
    (void)state;
    run_command(APPLY "--restore; test /proc/" PROGRAM "/cwd -ef . && kill " PROGRAM "; rm -f pid");
    return 0;
}

static int regulator_pid(void)
{
    const char *remark = json_string_at(expect_json(0, APPLY "--status --json"), "limits.0.remark");

    return (int)strtol(remark + strlen("process "), NULL, 10);
}

static void it_holds_after_apply_has_returned_until_its_program_ends(void **state)
{
    (void)state;
    set_up("1ms", "cpus: [{cpu: 0, budget: 50ev}]\n", WORKLOAD " await faults 10000");
    /* The pipe would never end if the regulator kept it open. */
    assert_contains(expect_status(0, APPLY "plan.yaml --pid " PROGRAM " | cat").out, "is in force");
    expect_status(0, APPLY "--status\n" GO UNTIL("test -s took"));
    assert_in_range(strtoull(expect_status(0, "cat took").out, NULL, 10), 197 * NS_PER_MS,
                    UINT32_MAX * NS_PER_MS);
    expect_status(0, UNTIL(APPLY "--status | grep -q 'its programs have ended'"));
    assert_output(APPLY "--restore >/dev/null && ls root/run/rtfit", "");
}

/* At this budget the program would take 1,000 seconds. */
static void set_up_stalled(void)
{
    set_up("1s", "cpus: [{cpu: 0, budget: 100ev}]\n", WORKLOAD " await faults 100000");
    expect_status(0, APPLY "plan.yaml --pid " PROGRAM
                           "\n" GO UNTIL("grep -q '^State:.T' /proc/" PROGRAM "/status"));
}

static void a_restore_ends_it_and_frees_the_program(void **state)
{
    (void)state;
    set_up_stalled();
    int pid = regulator_pid();

    expect_status(0,
                  APPLY "--restore\n" UNTIL("test -s took")
                      UNTIL("! grep -qs '^State:.[RSD]' /proc/%d/status"),
                  pid);
}

static void its_death_frees_the_program_and_shows_in_the_status(void **state)
{
    (void)state;
    set_up_stalled();
    int pid = regulator_pid();

    kill(pid, SIGSTOP);
    expect_status(0, UNTIL(APPLY "--status | grep -q 'the regulator is stopped'"));
    kill(pid, SIGKILL);
    expect_status(0, UNTIL("test -s took"));
    json_t *status = expect_json(1, APPLY "--status --json");

    assert_string_equal(json_string_at(status, "state"), "broken");
    assert_contains(json_string_at(status, "limits.0.remark"), "the regulator is dead");
    expect_status(0, APPLY "--restore");
}

static void it_does_not_outlast_an_apply_that_failed_or_was_killed(void **state)
{
    (void)state;
    set_up("1ms", "cpus: [{cpu: 0, budget: 50ev}]\n", WORKLOAD " await");
    /* Call 2 is the save after its start. */
    expect_status(2, "FAULT=fail FAULT_AT=2 " APPLY "plan.yaml --pid " PROGRAM);
    assert_output("ls root/run/rtfit", "");
    expect_status(137, "FAULT=kill FAULT_AT=2 " APPLY "plan.yaml --pid " PROGRAM);
    assert_output("flock root/run/rtfit ls root/run/rtfit | sed /tmp$/d", "");
    expect_status(137, "FAULT=crash FAULT_AT=2 " APPLY "plan.yaml --pid " PROGRAM);
    expect_status(0, "test -e root/run/rtfit/regulator.lock");
    assert_output(APPLY "--restore >/dev/null && ls root/run/rtfit", "");
}

static void a_load_on_a_best_effort_cpu_is_held_on_its_own_counter(void **state)
{
    (void)state;
    set_up("1ms",
           "cpus: [{cpu: 0, role: best effort, budget: 5000ev}]\nbest_effort: {event: load}\n",
           "rtfit load --size 1MiB --duration 60s");
    expect_status(0, UNTIL("grep -q SYSV /proc/" PROGRAM "/maps"));
    json_t *result = expect_json(0, APPLY "plan.yaml --json --pid " PROGRAM);

    assert_string_equal(json_string_at(result, "steps.0.action.2"), "event=load");
    assert_int_equal(json_u64_at(result, "limits.0.in_force_bytes_per_s"), 320000000);
    expect_status(0, UNTIL(APPLY "--status | grep -q 'stalled in [1-9]'"));

    /* On a task's CPU too, it would be counted with the tasks' event, and run free. */
    test_needs_two_cpus();
    expect_status(0, APPLY "--restore && taskset -a -p -c 0,1 " PROGRAM
                           " && sed -i 's/^cpus: ./&{cpu: 1, budget: 50ev}, /' plan.yaml");
    expect_error(2, "some are counted with the best-effort event",
                 APPLY "plan.yaml --pid " PROGRAM);
}

static void what_it_could_not_hold_is_refused(void **state)
{
    (void)state;
    set_up("1ms", "cpus: [{cpu: 1, budget: 50ev}]\n", WORKLOAD " await");
    expect_error(2, "may run on CPU 0, which has no budget", APPLY "plan.yaml --pid " PROGRAM);
    expect_error(2, "--pid comes first", APPLY "plan.yaml --enforcer memguard --pid " PROGRAM);
    expect_status(0, "sed -i 's/cpu: 1/cpu: 0/' plan.yaml");
    expect_error(2, "only the programs that rtfit starts",
                 APPLY "plan.yaml --event model --pid " PROGRAM);
    expect_error(2, "is not an 'rtfit load'", APPLY "plan.yaml --event load --pid " PROGRAM);
    expect_error(2, "cannot keep a period",
                 "sed -i s/1ms/1us/ plan.yaml; " APPLY "plan.yaml --pid " PROGRAM);
    assert_output("ls root/run/rtfit", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(it_holds_after_apply_has_returned_until_its_program_ends,
                                  tear_down),
        cmocka_unit_test_teardown(a_restore_ends_it_and_frees_the_program, tear_down),
        cmocka_unit_test_teardown(its_death_frees_the_program_and_shows_in_the_status, tear_down),
        cmocka_unit_test_teardown(it_does_not_outlast_an_apply_that_failed_or_was_killed,
                                  tear_down),
        cmocka_unit_test_teardown(a_load_on_a_best_effort_cpu_is_held_on_its_own_counter,
                                  tear_down),
        cmocka_unit_test_teardown(what_it_could_not_hold_is_refused, tear_down),
    };

    return RUN_TESTS(tests);
}
