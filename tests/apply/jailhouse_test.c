#include "machine.h"

#define HELD "cd root/hypervisor; grep . *"

static void set_up(const char *dialect, const char *plan)
{
    make_machine();
    add_jailhouse(dialect);
    write_plan(plan);
    remember_machine();
}

static void assert_refused(const char *message)
{
    expect_error(2, message, APPLY "plan.yaml --enforcer jailhouse");
    assert_nothing_applied();
}

static void minerva_limits_each_cpu_and_nothing_is_called_confirmed(void **state)
{
    (void)state;
    set_up("minerva", TWO_CPUS APEX("s32v234"));
    expect_status(0, "echo '1 1 0' >root/hypervisor/apex1-ar; sed -i s/r17/r2a/ plan.yaml");
    remember_machine();
    assert_contains(expect_status(0, APPLY "plan.yaml").out, "written, not confirmed");
    assert_output(HELD, "apex0-ar:40 16 0\napex0-aw:9 2 5\napex1-ar:1 1 0\n"
                        "cpu0:1000 3000 0x2a\ncpu2:1000 1000 0x2a\n");
    json_t *limits = json_at(expect_json(0, APPLY "--status --json"), "limits");

    assert_int_equal(json_array_size(limits), 4);
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(json_string_at(json_array_get(limits, i), "state"), "unconfirmed");
    /* The other device keeps its setting. */
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
    assert_contains(expect_status(1, APPLY
                                  "plan.yaml; echo 0 >root/sys/devices/jailhouse/enabled; " APPLY
                                  "--status")
                        .out,
                    "Jailhouse is not enabled");
    expect_status(0, APPLY "--restore && test ! -e " JOURNAL);
}

static void jailhouse_rt_gives_a_cell_the_one_budget_that_keeps_the_plan(void **state)
{
    (void)state;
    set_up("rt", "cpus:\n- {cpu: 0, budget: 3000ev, smallest_budget: 2000ev, utilization: 30%}\n"
                 "- {cpu: 2, role: best effort, budget: 1000ev, utilization: 10%}\n"
                 "- {cpu: 3, budget: 77ev}\ndram_utilization: 80%\nsaturation: 97%\n");
    /* Linux does not see the CPUs of another cell. */
    expect_status(0, "echo 0-2 >root/sys/devices/system/cpu/online");
    remember_machine();
    json_t *result = expect_json(0, APPLY "plan.yaml --json");

    assert_int_equal(json_u64_at(result, "limits.1.planned_bytes_per_s"), 64000000);
    assert_int_equal(json_u64_at(result, "limits.1.in_force_bytes_per_s"), 128000000);
    assert_output(HELD, "cell0:1000 2000\ncell1:1000 77\n");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

/* CPU 0 gives up a third of its 30%, which leaves room for CPU 2 to double, but not always. */
static void a_cell_whose_one_budget_would_saturate_dram_is_refused(void **state)
{
    (void)state;
    set_up("rt", TWO_CPUS);
    expect_status(0, "sed -i 's/80%%/96%%/' plan.yaml");
    expect_status(0, APPLY "plan.yaml && " APPLY "--restore");
    expect_status(0, "sed -i 's/smallest_budget: 2000/smallest_budget: 2100/' plan.yaml");
    assert_refused("210.0% of it takes DRAM to 98.0%, past its saturation at 97.0%");
    assert_refused("CPUs 0-2 are one cell");
}

static void what_it_cannot_do_is_refused(void **state)
{
    (void)state;
    set_up("rt", "cpus: [{cpu: 0, budget: 9ev, write_budget: 9ev}]\n");
    assert_refused("plan.yaml:7: Jailhouse cannot limit writes");
    write_plan("cpus: [{cpu: 5, budget: 9ev}]\n");
    assert_refused("has CPU 5");
    write_plan("cpus: [{cpu: 3, budget: 4294967296ev}]\n");
    assert_refused("cannot express the budget of CPU 3");
    write_plan(TWO_CPUS);
    expect_error(2, "is jailhouse-rt, not jailhouse-minerva",
                 APPLY "plan.yaml --enforcer jailhouse-minerva");
    expect_status(0, "sed -i s/r17/r2a/ plan.yaml");
    assert_refused("record with --event r17");
    set_up("stock", TWO_CPUS);
    assert_refused("has no MemGuard or QoS");
}

static void a_name_stays_text(void **state)
{
    (void)state;
    set_up("rt",
           "accelerators:\n- {name: 'gpu:ar_r=0,$(touch x)', qos: {read: {rate: 1, burst: 1}, "
           "write: {rate: 1, burst: 1}}}\n");
    assert_refused("cannot be a device of Jailhouse's");
    expect_status(0, "sed -i 's/qos: {/qos: {map: zynqmp, device: gpu, /' plan.yaml");
    json_t *result = expect_json(0, APPLY "plan.yaml --json && test ! -e x");

    assert_string_equal(json_string_at(result, "limits.0.subject"), "gpu:ar_r=0,$(touch x)");
    assert_output(HELD, "gpu-ar:1 1 0\ngpu-aw:1 1 0\n");
}

static void a_command_that_fails_after_having_an_effect_is_undone_too(void **state)
{
    (void)state;
    set_up("minerva", TWO_CPUS);
    expect_error(2, "said: JAILHOUSE_MEMGUARD: Invalid argument; all is as it was before",
                 "touch root/fail-once; " APPLY "plan.yaml");
    assert_nothing_applied();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(minerva_limits_each_cpu_and_nothing_is_called_confirmed),
        cmocka_unit_test(jailhouse_rt_gives_a_cell_the_one_budget_that_keeps_the_plan),
        cmocka_unit_test(a_cell_whose_one_budget_would_saturate_dram_is_refused),
        cmocka_unit_test(what_it_cannot_do_is_refused),
        cmocka_unit_test(a_name_stays_text),
        cmocka_unit_test(a_command_that_fails_after_having_an_effect_is_undone_too),
    };

    return RUN_TESTS(tests);
}
