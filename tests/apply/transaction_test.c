/* Whole or not at all: something goes wrong at every call that changes the machine or the journal.
 */
#include <string.h>
#include <unistd.h>

#include "machine.h"

/* The process that cleans up holds the lock until it has. */
#define SETTLED "; status=$?; flock root/run/rtfit true; exit $status"

static void set_up_files_and_registers(void)
{
    make_machine();
    add_memguard(4);
    add_s32v234();
    expect_status(0, "sed -i 's/reclaim: 0/reclaim: 1/' " MEMGUARD "/control");
    write_plan(TWO_CPUS APEX("s32v234"));
    remember_machine();
}

static void set_up_commands(void)
{
    make_machine();
    add_jailhouse("minerva");
    write_plan(TWO_CPUS APEX("s32v234"));
    remember_machine();
}

static void set_up_groups(void)
{
    make_machine();
    add_resctrl("mib");
    write_plan("enforcer: resctrl\n" TWO_CPUS);
    remember_machine();
}

/* With the number of steps that each takes. */
static const struct {
    void (*set_up)(void);
    int steps;
} systems[] = {{set_up_files_and_registers, 10}, {set_up_commands, 3}, {set_up_groups, 6}};

static struct outcome run_with_fault(const char *fault, int call, const char *words)
{
    unlink("faulted");
    return run_command("FAULT=%s FAULT_AT=%d " APPLY "%s" SETTLED, fault, call, words);
}

/* The journal is saved before each step, and once at the end. */
static void at_every_call(const char *fault, void (*check)(struct outcome outcome, bool is_last))
{
    for (size_t i = 0; i < sizeof(systems) / sizeof(*systems); i++) {
        int calls = 2 * systems[i].steps + 1;

        systems[i].set_up();
        for (int call = 1; call <= calls; call++) {
            struct outcome outcome = run_with_fault(fault, call, "plan.yaml");

            assert_int_equal(access("faulted", F_OK), 0);
            check(outcome, call == calls);
            assert_nothing_applied();
        }
        assert_int_equal(run_with_fault(fault, calls + 1, "plan.yaml").status, 0);
        assert_int_not_equal(access("faulted", F_OK), 0);
    }
}

static void check_undone(struct outcome outcome, bool is_last)
{
    (void)is_last;
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "all is as it was before");
}

static void a_failure_at_any_call_undoes_everything(void **state)
{
    (void)state;
    at_every_call("fail", check_undone);
}

/* One that comes with the last save is too late, and then the plan is whole. */
static void check_interrupted(struct outcome outcome, bool is_last)
{
    if (!is_last) {
        check_undone(outcome, false);
        return;
    }
    assert_int_equal(outcome.status, 0);
    expect_status(0, APPLY "--status && " APPLY "--restore");
}

static void an_interrupt_at_any_call_undoes_everything(void **state)
{
    (void)state;
    at_every_call("interrupt", check_interrupted);
}

static void check_killed(struct outcome outcome, bool is_last)
{
    (void)is_last;
    assert_int_equal(outcome.status, 137);
}

static void a_kill_at_any_call_is_undone_with_no_further_command(void **state)
{
    (void)state;
    at_every_call("kill", check_killed);
}

static void check_crashed(struct outcome outcome, bool is_last)
{
    assert_int_equal(outcome.status, 137);
    if (is_last) {
        assert_string_equal(json_string_at(expect_json(1, APPLY "--status --json"), "state"),
                            "interrupted");
        expect_error(2, "was left partly applied", APPLY "plan.yaml");
    }
    assert_string_equal(expect_status(0, APPLY "--restore >/dev/null && ls root/run/rtfit").out,
                        "");
}

static void after_a_crash_at_any_call_the_journal_restores_everything(void **state)
{
    (void)state;
    at_every_call("crash", check_crashed);
}

static void a_restore_that_fails_or_crashes_at_any_call_can_be_repeated(void **state)
{
    (void)state;
    set_up_files_and_registers();
    for (int call = 2; call <= systems[0].steps + 1; call++) {
        bool crashes = call % 2;

        expect_status(0, APPLY "plan.yaml");
        assert_int_equal(run_with_fault(crashes ? "crash" : "fail", call, "--restore").status,
                         crashes ? 137 : 2);
        expect_status(0, "test -e " JOURNAL " && " APPLY "--restore");
        assert_nothing_applied();
    }
    expect_status(0, APPLY "plan.yaml");
    assert_int_equal(run_with_fault("kill", 5, "--restore").status, 137);
    assert_nothing_applied();
}

/* Call 2 writes a peak of 0 over a 0, which no reading could tell from being ignored. */
static void a_write_that_is_accepted_and_does_nothing_is_caught(void **state)
{
    (void)state;
    set_up_files_and_registers();
    for (int call = 4; call <= 2 * systems[0].steps; call += 2) {
        assert_contains(run_with_fault("ignore", call, "plan.yaml").err, "did not take");
        assert_nothing_applied();
    }
    set_up_groups();
    for (int call = 2; call <= 2 * systems[2].steps; call += 2) {
        check_undone(run_with_fault("ignore", call, "plan.yaml"), false);
        assert_nothing_applied();
    }
    set_up_files_and_registers();
    expect_status(0, APPLY "plan.yaml");
    assert_contains(run_with_fault("ignore", 4, "--restore").err, "still reads back as 3,000ev");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void two_at_once_are_refused(void **state)
{
    (void)state;
    set_up_commands();
    struct outcome outcome = expect_status(
        0, "FAULT=pause FAULT_AT=4 " APPLY "plan.yaml >/dev/null & first=$!\n"
           "for i in $(seq 3000); do test -e faulted && break; sleep 0.01; done\n" APPLY
           "plan.yaml; echo $?; " APPLY "--restore; echo $?; " APPLY
           "--status; touch resume; wait $first");

    assert_contains(outcome.out, "2\n2\n");
    assert_contains(outcome.out, "is at work");
    assert_contains(outcome.err, "another 'rtfit apply' is at work");
    expect_error(2, "is applied already", APPLY "plan.yaml");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void an_earlier_boots_values_are_not_written_into_this_one(void **state)
{
    (void)state;
    set_up_files_and_registers();
    expect_status(0, APPLY "plan.yaml; echo second-boot >root/proc/sys/kernel/random/boot_id");
    add_memguard(4);
    set_register(0x400164ac, 0x12300000);
    remember_machine();
    assert_contains(expect_status(1, APPLY "--status").out, "has restarted");
    expect_status(0, APPLY "plan.yaml && " APPLY "--restore");
    assert_nothing_applied();
}

/* Every later release must restore from this. */
static void a_journal_of_format_1_restores(void **state)
{
    (void)state;
    set_up_files_and_registers();
    expect_status(
        0, APPLY
        "plan.yaml && sed \"s|ROOT|$PWD/root|g\" $SOURCE/tests/apply/journal-1.json >" JOURNAL);
    expect_status(0, APPLY "--status && " APPLY "--restore");
    assert_nothing_applied();
}

static void a_journal_that_cannot_be_trusted_is_kept_and_not_acted_on(void **state)
{
    (void)state;
    set_up_files_and_registers();
    expect_status(0, APPLY "plan.yaml && cp " JOURNAL " whole");
    remember_machine();
    expect_error(2, "is damaged", "head -c 900 whole >" JOURNAL "; " APPLY "--restore");
    expect_error(2, "is damaged", APPLY "plan.yaml");
    expect_error(2, "is not an action",
                 "sed 's/\"write\"/\"erase\"/' whole >" JOURNAL "; " APPLY "--restore");
    expect_error(2, "has format 2",
                 "sed 's/\"format\": 1/\"format\": 2/' whole >" JOURNAL "; " APPLY "--restore");
    expect_error(2, "cannot be trusted",
                 "cp whole " JOURNAL "; chmod o+w root/run/rtfit; " APPLY "--restore");
    assert_machine_as_remembered();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_at_any_call_undoes_everything),
        cmocka_unit_test(an_interrupt_at_any_call_undoes_everything),
        cmocka_unit_test(a_kill_at_any_call_is_undone_with_no_further_command),
        cmocka_unit_test(after_a_crash_at_any_call_the_journal_restores_everything),
        cmocka_unit_test(a_restore_that_fails_or_crashes_at_any_call_can_be_repeated),
        cmocka_unit_test(a_write_that_is_accepted_and_does_nothing_is_caught),
        cmocka_unit_test(two_at_once_are_refused),
        cmocka_unit_test(an_earlier_boots_values_are_not_written_into_this_one),
        cmocka_unit_test(a_journal_of_format_1_restores),
        cmocka_unit_test(a_journal_that_cannot_be_trusted_is_kept_and_not_acted_on),
    };

    return RUN_TESTS(tests);
}
