#include "machine.h"

#define GROUPS                                                                                   \
    "cd " RESCTRL "; for group in */cpus_list; do cat $group; grep ' MB' ${group%/*}/schemata; " \
    "done"
#define FULL "enforcer: {name: resctrl, full_bandwidth: 1GB/s}\n"

static void set_up(const char *unit, const char *plan)
{
    make_machine();
    add_resctrl(unit);
    write_plan(plan);
    remember_machine();
}

static void assert_refused(const char *message)
{
    expect_error(2, message, APPLY "plan.yaml --enforcer resctrl");
    assert_nothing_applied();
}

/* With a write for each read, the two CPUs have 384 and 128 MB/s, or 366.2 and 122.1 MiB/s. */
static void mib_are_rounded_down_to_what_the_kernel_keeps(void **state)
{
    (void)state;
    set_up("mib", TWO_CPUS);
    json_t *result = expect_json(0, APPLY "plan.yaml --enforcer resctrl --json");

    assert_int_equal(json_u64_at(result, "limits.0.planned_bytes_per_s"), 384000000);
    assert_int_equal(json_u64_at(result, "limits.0.in_force_bytes_per_s"), 360 << 20);
    assert_output(GROUPS, "0\n    MB:0= 360;2= 360\n2\n    MB:0= 120;2= 120\n");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void amd_counts_in_eighths_of_a_gigabyte(void **state)
{
    (void)state;
    set_up("amd", "enforcer: resctrl\ncpus: [{cpu: 1, budget: 9000ev, smallest_budget: 8000ev, "
                  "bandwidth: 800MB/s}]\n");
    json_t *result = expect_json(0, APPLY "plan.yaml --json");

    assert_int_equal(json_u64_at(result, "limits.0.in_force_bytes_per_s"), 750000000);
    assert_output(GROUPS, "1\n    MB:0=   6;2=   6\n");
}

static void a_percentage_needs_to_be_told_what_it_is_of(void **state)
{
    (void)state;
    set_up("percent", TWO_CPUS);
    assert_refused("mount it with -o mba_MBps");
    write_plan("enforcer: {name: resctrl, full_bandwidth: 1000}\n" TWO_CPUS);
    assert_refused("plan.yaml:7: full_bandwidth:");
    write_plan("enforcer: {name: resctrl, full: 1GB/s}\n" TWO_CPUS);
    assert_refused(
        "plan.yaml:7: the enforcer resctrl has no key 'full'; it takes 'full_bandwidth'");
    write_plan(FULL TWO_CPUS);
    expect_status(0, APPLY "plan.yaml");
    assert_output(GROUPS, "0\n    MB:0=  30;2=  30\n2\n    MB:0=  10;2=  10\n");
}

/* 384 MB/s lies between 30% and 40%. The first is 2,343ev, and the second adds 1.25% of DRAM. */
static void rounding_goes_the_way_that_keeps_the_plan_or_is_refused(void **state)
{
    (void)state;
    const char *round = "sed -i 's/smallest_budget: [0-9]*/smallest_budget: %d/; "
                        "s/^dram_utilization: .*/dram_utilization: %s%%/' plan.yaml";

    set_up("percent", FULL TWO_CPUS);
    expect_status(0, round, 2343, "97");
    assert_string_equal(
        json_string_at(expect_json(0, APPLY "plan.yaml -n --json"), "limits.0.setting"), "30%");
    expect_status(0, round, 2344, "95.7");
    assert_string_equal(
        json_string_at(expect_json(0, APPLY "plan.yaml -n --json"), "limits.0.setting"), "40%");
    expect_status(0, round, 2344, "95.8");
    assert_refused(
        "plan.yaml:9: resctrl cannot express the budget of CPU 0: 78.1% of it is 2,343ev, "
        "and its tasks need 2,344ev for their deadlines, while 104.2% of it takes DRAM");

    /* Each is below the least setting. One may go up to it, but not both. */
    write_plan(
        FULL
        "cpus:\n- {cpu: 0, budget: 500ev, utilization: 16%}\n"
        "- {cpu: 1, budget: 500ev, utilization: 16%}\ndram_utilization: 80%\nsaturation: 97%\n");
    assert_refused(
        "budget of CPU 1: it has no setting as low, while 156.2% of it takes DRAM to 98.0%");
}

static void a_cpu_stays_in_the_group_that_has_its_part_of_the_cache(void **state)
{
    (void)state;
    set_up("mib", "enforcer: resctrl\n" TWO_CPUS);
    expect_status(0, "cd " RESCTRL "; mkdir lanes; echo 0-1 >lanes/cpus_list; "
                     "printf '    L3:0=00f;2=00f\\n    MB:0= 900;2=  50\\n' >lanes/schemata");
    remember_machine();
    assert_refused("CPU 0 shares the resctrl group");
    expect_status(0, "echo 0 >" RESCTRL "/lanes/cpus_list");
    remember_machine();
    expect_status(0, APPLY "plan.yaml");
    assert_output("cat " RESCTRL "/lanes/schemata", "    L3:0=00f;2=00f\n    MB:0= 360;2= 360\n");
    assert_contains(
        expect_status(1, "echo >" RESCTRL "/rtfit-cpu2/cpus_list; " APPLY "--status").out,
        "not alone in its resctrl group");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void groups_that_cannot_be_made_are_found_first(void **state)
{
    (void)state;
    set_up("mib", TWO_CPUS);
    expect_status(0, "echo 2 >" RESCTRL "/info/L3/num_closids");
    remember_machine();
    assert_refused("no group left for CPU 2");
    expect_status(0, "mkdir " RESCTRL "/rtfit-cpu0");
    remember_machine();
    assert_refused("is there already");
    expect_error(2, "cannot allocate memory bandwidth",
                 "rm -r " RESCTRL "/info/MB; " APPLY "plan.yaml --enforcer resctrl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mib_are_rounded_down_to_what_the_kernel_keeps),
        cmocka_unit_test(amd_counts_in_eighths_of_a_gigabyte),
        cmocka_unit_test(a_percentage_needs_to_be_told_what_it_is_of),
        cmocka_unit_test(rounding_goes_the_way_that_keeps_the_plan_or_is_refused),
        cmocka_unit_test(a_cpu_stays_in_the_group_that_has_its_part_of_the_cache),
        cmocka_unit_test(groups_that_cannot_be_made_are_found_first),
    };

    return RUN_TESTS(tests);
}
