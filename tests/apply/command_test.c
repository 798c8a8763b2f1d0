/* What `apply` refuses of any plan, its dry run, and its command line. */
#include <string.h>

#include "machine.h"

static void set_up(const char *plan)
{
    make_machine();
    add_memguard(4);
    add_s32v234();
    write_plan(plan);
    remember_machine();
}

static void a_dry_run_prints_the_steps_of_the_real_one_and_changes_nothing(void **state)
{
    (void)state;
    set_up(TWO_CPUS APEX("s32v234"));
    const char *text = expect_status(0, APPLY "plan.yaml --dry-run && test ! -e root/run").out;

    assert_contains(text, "/memguard/read_limit '3000 16384 1000 16384'\n");
    assert_contains(text, "/dev/mem 0x4001648c 0x00000007 0x00000003\n");
    assert_nothing_applied();
    json_t *dry = json_deep_copy(json_at(expect_json(0, APPLY "plan.yaml -n --json"), "steps"));
    json_t *real = json_at(expect_json(0, APPLY "plan.yaml --json"), "steps");

    assert_int_equal(json_array_size(dry), 9);
    assert_int_equal(json_array_size(real), 9);
    for (size_t i = 0; i < 9; i++)
        assert_true(json_equal(json_at(json_array_get(dry, i), "action"),
                               json_at(json_array_get(real, i), "action")));
    json_decref(dry);

    remember_machine();
    assert_contains(expect_status(0, APPLY "--restore --dry-run").out,
                    "read_limit '16384 16384 16384 16384'\n");
    assert_machine_as_remembered();
}

static void a_dry_run_elsewhere_shows_the_steps_and_why_they_would_be_refused(void **state)
{
    (void)state;
    make_machine();
    write_plan("machine: {architecture: sparc}\n" TWO_CPUS APEX("s32v234"));
    const char *text = expect_status(0, APPLY "plan.yaml -n --enforcer memguard").out;

    assert_contains(text, "read_limit '3000 16384 1000 16384'");
    assert_contains(text, "Obstacle: plan.yaml:7: the plan belongs to another machine");
    assert_contains(text, "Obstacle: the MemGuard module is not loaded");
    assert_contains(text, "would be REFUSED");
    assert_contains(expect_status(0, APPLY "plan.yaml -n --enforcer jailhouse-rt").out,
                    "run jailhouse cell memguard 0 1000 2000\n");
    assert_contains(expect_status(0, APPLY "plan.yaml -n").out, "cpu0=3000ev cpu2=1000ev\n");
}

static void a_plan_that_does_not_hold_or_is_anothers_is_refused(void **state)
{
    (void)state;
    set_up("machine: {cpu_id: arm-00-000}\n" TWO_CPUS);
    expect_error(2,
                 "plan.yaml:7: the plan belongs to another machine or clock setting: its cpu_id is "
                 "'arm-00-000'",
                 APPLY "plan.yaml");
    write_text_file("plan.yaml", PLAN_HEAD TWO_CPUS
                    "violations: [{constraint: dram, problem: Too much.}]\nholds: no\n");
    expect_error(2, "does not hold", APPLY "plan.yaml");
    expect_error(2, "Too much.", APPLY "plan.yaml --dry-run");
    write_plan("");
    expect_error(2, "limits no CPU and no accelerator", APPLY "plan.yaml");
    assert_nothing_applied();

    write_plan(TWO_CPUS);
    expect_status(0, "echo \"machine: {architecture: $(uname -m), kernel: '2.6'}\" >>plan.yaml");
    assert_contains(expect_status(0, APPLY "plan.yaml").out, "recorded with kernel '2.6'");
}

static void enforcers_are_chosen_by_option_then_plan_then_machine(void **state)
{
    (void)state;
    set_up("enforcer: qos\n" TWO_CPUS APEX("s32v234"));
    add_jailhouse("minerva");
    json_t *result = expect_json(0, APPLY "plan.yaml -n --json");

    assert_string_equal(json_string_at(result, "limits.0.enforcer"), "qos");
    assert_string_equal(json_string_at(result, "limits.2.enforcer"), "jailhouse");
    result = expect_json(0, APPLY "plan.yaml -n --json --enforcer memguard --enforcer jailhouse");
    assert_string_equal(json_string_at(result, "limits.0.enforcer"), "jailhouse");
    assert_string_equal(json_string_at(result, "limits.2.enforcer"), "memguard");
    assert_contains(expect_status(0, APPLY "plan.yaml -n").out, "MemGuard module is loaded");
}

static void a_command_line_that_cannot_be_meant_is_refused(void **state)
{
    (void)state;
    set_up(TWO_CPUS);
    expect_error(2, "give one plan", APPLY);
    expect_error(2, "takes no plan", APPLY "--restore plan.yaml");
    expect_error(2, "neither", APPLY "--restore --status");
    expect_error(2, "did you mean 'memguard'?", APPLY "plan.yaml --enforcer memgaurd");
    expect_error(2, "would do nothing", APPLY "plan.yaml --enforcer memguard --enforcer resctrl");
    expect_error(2, "are for the regulator", APPLY "plan.yaml --event r19");
    expect_error(2, "cannot use nowhere as the root", APPLY "plan.yaml --root nowhere");
    expect_error(2, "would stall this machine's CPUs", APPLY "plan.yaml --enforcer regulator");
    expect_error(2, "plan.yaml:1: 'cgroup' is not an enforcer; there are jailhouse,",
                 "sed -i '1i enforcer: cgroup' plan.yaml; " APPLY "plan.yaml");
    assert_nothing_applied();
    assert_string_equal(json_string_at(expect_json(1, APPLY "--status --json"), "state"),
                        "nothing");
    assert_contains(expect_status(0, APPLY "--restore").out, "No plan is applied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dry_run_prints_the_steps_of_the_real_one_and_changes_nothing),
        cmocka_unit_test(a_dry_run_elsewhere_shows_the_steps_and_why_they_would_be_refused),
        cmocka_unit_test(a_plan_that_does_not_hold_or_is_anothers_is_refused),
        cmocka_unit_test(enforcers_are_chosen_by_option_then_plan_then_machine),
        cmocka_unit_test(a_command_line_that_cannot_be_meant_is_refused),
    };

    return RUN_TESTS(tests);
}
