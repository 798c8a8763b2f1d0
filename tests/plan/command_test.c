/*
 * `rtfit plan` as users run it. At 500 events a period, the steady run of T ms takes 2T + 1.1 ms:
 * 2T stalls, the last sample, and a period for the start. At 2,000 it takes T + 1 ms.
 */
#include "plan/inputs.h"

#include <math.h>
#include <string.h>

#include "memory/recorded.h"
#include "plan/plan_file.h"

#define LANES "tasks: [{name: lanes, recordings: [100ms], cpu: 0, every: 201.1ms}]\n"
#define TWO_ON_ONE_CPU                                         \
    "tasks:\n"                                                 \
    "  - {name: low, recordings: [30ms], cpu: 0, every: 1s}\n" \
    "  - {name: high, recordings: [10ms], cpu: 0, every: 50ms}\n"

static uint64_t ppm_at(json_t *root, const char *path)
{
    return (uint64_t)llround(json_real_value(json_at(root, path)) * 1e6);
}

static uint64_t us_at(json_t *root, const char *path)
{
    return json_u64_at(root, path) / NS_PER_US;
}

static void assert_assumes(json_t *plan, const char *part)
{
    json_t *assumptions = json_at(plan, "assumptions");

    for (size_t i = 0; i < json_array_size(assumptions); i++) {
        if (strstr(json_string_value(json_array_get(assumptions, i)), part))
            return;
    }
    test_fail("no assumption has '%s'", part);
}

static void a_task_gets_the_smallest_budget_and_the_rest_is_slack(void **state)
{
    (void)state;
    json_t *plan = plan_of(0, HEAD LANES);

    assert_true(json_is_true(json_at(plan, "holds")));
    assert_int_equal(json_u64_at(plan, "cpus.0.budget_events"), 500);
    assert_int_equal(us_at(plan, "tasks.0.response_ns"), 201100);
    assert_int_equal(us_at(plan, "tasks.0.deadline_ns"), 201100);
    assert_int_equal(ppm_at(plan, "dram_utilization"), 48000);
    assert_assumes(plan, "writes_per_read holds for lanes");
    assert_assumes(plan, "it names no machine");
    assert_contains(expect_status(0, "rtfit plan system.yaml").out, "92.2% is left as slack");
}

static void spare_bandwidth_goes_to_best_effort_or_to_the_tasks(void **state)
{
    (void)state;
    json_t *plan = plan_of(0, HEAD LANES "fixed: [{name: cameras, bandwidth: 442MB/s}]\n"
                                         "best_effort: {cpus: [2, 3]}\n");

    /* 48% is left, or 5,000 events, and the sum must stay under saturation. */
    assert_int_equal(json_u64_at(plan, "cpus.0.budget_events"), 500);
    assert_int_equal(json_u64_at(plan, "cpus.1.budget_events"), 2499);
    assert_int_equal(json_u64_at(plan, "cpus.2.cpu"), 3);
    assert_int_equal(json_u64_at(plan, "cpus.2.budget_events"), 2499);

    plan = plan_of(0, HEAD LANES "spare: tasks\n");
    assert_int_equal(json_u64_at(plan, "cpus.0.budget_events"), 970000 / 96);
    assert_int_equal(json_u64_at(plan, "cpus.0.smallest_budget_events"), 500);
    assert_int_equal(us_at(plan, "tasks.0.response_ns"), 101000);
}

static void a_preempting_job_costs_its_whole_periods(void **state)
{
    (void)state;
    json_t *plan = plan_of(0, HEAD TWO_ON_ONE_CPU "budgets: {0: 500ev}\n");

    assert_int_equal(us_at(plan, "tasks.1.response_ns"), 21100);
    assert_int_equal(us_at(plan, "tasks.0.response_ns"), 61100 + 3 * 22000);
    plan = plan_of(0, HEAD TWO_ON_ONE_CPU "budgets: {0: 128MB/s}\n");
    assert_int_equal(us_at(plan, "tasks.0.response_ns"), 31000 + 11000);

    plan = plan_of(0, HEAD "budgets: {0: 2000ev}\ntasks:\n"
                           "  - {name: a, recordings: [30ms], cpu: 0, every: 1s, priority: 9}\n"
                           "  - {name: b, recordings: [10ms], cpu: 0, every: 50ms, priority: 1}\n");
    assert_int_equal(us_at(plan, "tasks.0.response_ns"), 31000);
    assert_int_equal(us_at(plan, "tasks.1.response_ns"), 42000);
}

static void a_task_that_sleeps_pays_for_what_those_behind_it_spend(void **state)
{
    static const char system[] = HEAD "budgets: {0: 2000ev}\ntasks:\n"
                                      "  - {name: high, recordings: [a.rtfit], cpu: 0, every: 1s}\n"
                                      "  - {name: low, recordings: [30ms], cpu: 0, every: 2s}\n";

    (void)state;
    write_recording("a.rtfit", (struct recipe){.busy_percent = 100});
    assert_int_equal(us_at(plan_of(0, system), "tasks.0.response_ns"), 11000);
    /* Its own 10 ms, a stall for each 2,000 of both tasks' 40,000 events, and the start. */
    write_recording("a.rtfit", (struct recipe){.busy_percent = 50});
    assert_int_equal(us_at(plan_of(0, system), "tasks.0.response_ns"), 10000 + 20000 + 1000);
}

static void the_board_gives_overheads_latency_and_base_load(void **state)
{
    (void)state;
    expect_status(0, "mkdir -p sub");
    write_text_file("sub/board.yaml",
                    "saturation: 90%\npartitioned_cache: yes\nline: 128B\n"
                    "contention_latency: 500ns\nregulator: {time: 250us, events: 7}\n"
                    "cpu: {fills_dram_at: 2GB/s, writes_fill_dram_at: 1GB/s,\n"
                    "      base_utilization: 3%}\n");
    write_text_file("sub/system.yaml",
                    "board: board.yaml\nmargin: 10%\nbudgets: {1: 2500ev}\n"
                    "tasks: [{name: a, recordings: ../100ms, cpu: 1, every: 1s}]");
    json_t *plan = expect_json(0, "rtfit plan sub/system.yaml --json");

    /* 150 ms of progress at 0.75 ms a period, and the start. */
    assert_int_equal(us_at(plan, "tasks.0.response_ns"), 201000 * 11 / 10);
    assert_int_equal(ppm_at(plan, "dram_utilization"), 30000 + 160000 + 320000);
}

static void recorded_writes_count_at_their_peak_or_get_a_budget(void **state)
{
#define WRITER \
    "tasks: [{name: a, recordings: [w], cpu: 0, every: 1s, event: r17, write_event: r18}]\n"
    (void)state;
    /* 20 writes a sample, but for 2 ms with 300 and no reads. */
    expect_status(
        0, "seq 1000 | awk '{ b = $1 > 500 && $1 <= 520; t = $1 / 10000; printf \"%%.9f,%%d,,r17,9,"
           "100.00,,\\n%%.9f,%%d,,r18,9,100.00,,\\n\", t, b ? 0 : 100, t, b ? 300 : 20 }' >w");
    json_t *plan = plan_of(0, HEAD WRITER "budgets: {0: 500ev}\n");

    assert_int_equal(json_u64_at(plan, "masters.0.bytes_per_s"), (500 + 3000) * 64000);
    assert_true(json_is_null(json_at(plan, "cpus.0.write_budget_events")));

    /* 25,600 writes to 98,000 reads. */
    plan = plan_of(0, HEAD WRITER "budgets: {0: 500ev}\nregulate_writes: true\n");
    assert_int_equal(json_u64_at(plan, "cpus.0.write_budget_events"), 131);
    assert_int_equal(json_u64_at(plan, "masters.0.bytes_per_s"), (500 + 131) * 64000);
    assert_in_range(us_at(plan, "tasks.0.response_ns"), 196000 + 6000 / 131 * 1000, 245000);
}

static void an_accelerator_gets_a_qos_rate_and_its_tasks_block_each_other(void **state)
{
    (void)state;
    /* A step of the rate is 100 transfers a millisecond, so 100 ms of 1,000 take 1 s / rate. */
    json_t *plan =
        plan_of(0, HEAD "tasks: [{name: a, recordings: [100ms], accelerator: npu, every: 260ms}]");

    assert_int_equal(json_u64_at(plan, "accelerators.0.qos.read.rate"), 4);
    assert_int_equal(json_u64_at(plan, "accelerators.0.qos.write.rate"), 4);
    assert_in_range(us_at(plan, "tasks.0.response_ns"), 250000, 251000);
    assert_int_equal(ppm_at(plan, "dram_utilization"), 8 * 12800);

    plan = plan_of(0, HEAD "budgets: {npu: 64MB/s}\ntasks:\n"
                           "  - {name: a, recordings: [10ms], accelerator: npu, every: 100ms}\n"
                           "  - {name: b, recordings: [30ms], accelerator: npu, every: 200ms}\n");
    assert_in_range(us_at(plan, "tasks.0.alone_ns"), 20000, 20500);
    assert_in_range(us_at(plan, "tasks.0.response_ns"), 20000 + 60000, 81000);
    assert_assumes(plan, "npu takes its tasks' commands in the order of their arrival");
}

static void a_gated_kernel_loads_the_dram_at_its_own_speed(void **state)
{
    (void)state;
    write_recording("a.rtfit", (struct recipe){.command_bytes = 8000000});
    json_t *plan = plan_of(
        0,
        HEAD "tasks: [{name: a, recordings: [a.rtfit], cpu: 0, accelerator: gpu, every: 100ms}]");

    assert_in_range(json_u64_at(plan, "accelerators.0.gate.rate_bytes_per_s"), 80000000, 400000000);
    assert_int_equal(ppm_at(plan, "masters.1.utilization"), 500000);
    assert_string_equal(json_string_at(plan, "evidence"), "modelled");
    expect_status(1, "sed s,4GB/s,2GB/s, system.yaml >a.yaml && rtfit plan a.yaml >text");
    expect_status(0, "grep 'A gate cannot slow a command' text");
}

static void the_system_file_of_the_manual_plans_and_its_plan_reads_back(void **state)
{
    struct rtfit_error error;
    struct plan saved;

    (void)state;
    write_recording("lanes.rtfit", (struct recipe){.properties = {"cpu_id", "arm-41-d03"}});
    expect_status(0, "cp 10ms fusion.rtfit && cp 30ms detect.rtfit && mkdir -p out && "
                     "sed -n '/^```yaml/,/^```/{/^```/d;p}' $SOURCE/docs/plan.md >all && "
                     "sed -n '/^board:$/,/apex0/p' all >system.yaml && "
                     "sed -n '/^period/,/^best_effort/{/^memory/d;p}' all >>system.yaml");
    json_t *plan = expect_json(0, "rtfit plan system.yaml -o out/plan.yaml --json");

    assert_int_equal(json_array_size(json_at(plan, "cpus")), 4);
    assert_int_equal(json_u64_at(plan, "cpus.1.budget_events"),
                     json_u64_at(plan, "cpus.2.budget_events"));
    assert_int_equal(us_at(plan, "tasks.0.deadline_ns"), 80000);
    assert_in_range(ppm_at(plan, "dram_utilization"), 969900, 969999);
    assert_ok(plan_load("out/plan.yaml", &saved, &error), error);
    assert_true(saved.holds);
    assert_int_equal(saved.cpus.items[3].budget_events, json_u64_at(plan, "cpus.3.budget_events"));
    assert_int_equal(saved.tasks.items[2].response_ns, json_u64_at(plan, "tasks.2.response_ns"));
    assert_string_equal(saved.tasks.items[1].recordings.items[0], "out/../fusion.rtfit");
    assert_string_equal(saved.machine.items[0].value, "arm-41-d03");
    plan_release(&saved);
}

static void an_ewarp_file_takes_its_clock_and_unit_from_the_task(void **state)
{
    (void)state;
    expect_status(0, "seq 1000 | awk '{ print $1 \",100000,50000,10,100,50\" }' >ewarp.csv");
    json_t *plan =
        plan_of(0, HEAD "tasks: [{name: a, recordings: [ewarp.csv], cpu: 0, every: 201.1ms,"
                        " clock: 1GHz, event_size: 64B}]");

    assert_int_equal(json_u64_at(plan, "cpus.0.budget_events"), 500);
    assert_int_equal(ppm_at(plan, "dram_utilization"), 48000);
}

static void a_deadline_that_no_budget_meets_is_named_with_its_cure(void **state)
{
    (void)state;
    json_t *plan = plan_of(
        1, HEAD "tasks: [{name: a, recordings: [30ms], cpu: 0, every: 1s, deadline: 25ms}]");

    assert_true(json_is_false(json_at(plan, "holds")));
    assert_int_equal(json_array_size(json_at(plan, "violations")), 1);
    assert_string_equal(json_string_at(plan, "violations.0.constraint"), "deadline");
    assert_int_equal(us_at(plan, "violations.0.needed_ns"), 31000);
    assert_contains(json_string_at(plan, "violations.0.problem"),
                    "a misses its deadline of 25 ms by 6 ms");
    assert_string_equal(json_string_at(plan, "violations.0.cures.0"), "Give a 'deadline: 31ms'.");
    assert_in_range(json_u64_at(plan, "cpus.0.budget_events"), 1000, 1200);

    plan = plan_of(1, HEAD LANES "budgets: {0: 250ev}");
    assert_true(json_is_null(json_at(plan, "tasks.0.response_ns")));
    assert_contains(json_string_at(plan, "violations.0.cures.0"), "'every: 403ms'");
    assert_contains(json_string_at(plan, "violations.0.cures.1"), "CPU 0 needs 500ev");
}

static void saturation_is_named_with_its_excess_and_cures_that_work(void **state)
{
    (void)state;
    json_t *plan = plan_of(1, HEAD LANES "fixed: [{name: cameras, bandwidth: 946MB/s}]\n");

    assert_string_equal(json_string_at(plan, "violations.0.constraint"), "dram");
    assert_int_equal(ppm_at(plan, "violations.0.needed_utilization"), 994000);
    assert_contains(json_string_at(plan, "violations.0.problem"), "2.4% past saturation");
    /* Under 2.4% is 249 events: 401 stalls and the start. And 922 MB/s are 879.3 MiB/s. */
    assert_contains(json_string_at(plan, "violations.0.cures.0"), "'every: 403ms'");
    assert_contains(json_string_at(plan, "violations.0.cures.1"), "cameras to 879MiB/s");
    expect_status(0, "sed s/201.1ms/403ms/ system.yaml >a.yaml && rtfit plan a.yaml");
    expect_status(0, "sed s,946MB,879MiB, system.yaml >a.yaml && rtfit plan a.yaml");
    expect_status(1, "sed s,946MB,880MiB, system.yaml >a.yaml && rtfit plan a.yaml -o no.yaml");
    expect_status(0, "grep -x 'holds: false' no.yaml");
}

static void footprints_add_up_and_unknown_ones_pass_no_limit(void **state)
{
#define MEMORY_USERS(KEY)                                                                \
    "fixed: [{name: cameras, memory: 96MiB}]\ntasks:\n"                                  \
    "  - {name: a, recordings: [10ms, heap.rtfit], cpu: 0, every: 1s, allocator: tx2}\n" \
    "  - {name: b, recordings: [10ms], cpu: 1, every: 1s" KEY "}\n"
    (void)state;
    begin_recording("heap.rtfit");
    allocated(64 * MIB);
    host_had(10 * MIB, 6 * MIB);
    end_recording();
    json_t *plan = plan_of(0, HEAD MEMORY_USERS(", memory: 24MiB") "memory: 200MiB\n");

    assert_int_equal(json_u64_at(plan, "tasks.0.footprint_bytes"), 80 * MIB);
    assert_int_equal(json_u64_at(plan, "memory_bytes"), 200 * MIB);

    plan = plan_of(1, HEAD MEMORY_USERS(", memory: 25MiB") "memory: 200MiB\n");
    assert_int_equal(json_u64_at(plan, "violations.0.needed_bytes"), 201 * MIB);
    assert_contains(json_string_at(plan, "violations.0.problem"), "Memory is short by 1 MiB");

    plan = plan_of(1, HEAD MEMORY_USERS("") "memory: 1GiB\n");
    assert_true(json_is_null(json_at(plan, "memory_bytes")));
    assert_contains(json_string_at(plan, "violations.0.problem"), "memory of b is not recorded");
    assert_assumes(plan_of(0, HEAD MEMORY_USERS("")), "gives no 'memory'");
}

static void native_memory_stands_beside_emulated_traffic(void **state)
{
    (void)state;
    write_recording("a.rtfit", (struct recipe){{EVIDENCE_MODELLED, true, "model", "", 64}});
    begin_recording("heap.rtfit");
    allocated(64 * MIB);
    host_had(10 * MIB, 6 * MIB);
    end_recording();
    json_t *plan =
        plan_of(0, HEAD "accept: emulated\nallocator: tx2\nmemory: 1GiB\n"
                        "tasks: [{name: a, recordings: [a.rtfit, heap.rtfit], cpu: 0, every: 1s}]");

    assert_int_equal(json_u64_at(plan, "memory_bytes"), 80 * MIB);
}

static void a_fit_error_is_set_aside_whatever_the_method(void **state)
{
#define FITTED(METHOD)                                                                         \
    "board: {saturation: 97%, partitioned_cache: true, cpu: {fills_dram_at: 1GB/s},"           \
    " calibration: {method: " METHOD ", evidence: measured, fit_error: 20%, saturated: true, " \
    "highest_load: 1GB/s}}\nmargin: 0%\n" LANES
    (void)state;
    assert_int_equal(ppm_at(plan_of(0, FITTED("knee")), "dram_utilization"), 264000);
    assert_int_equal(ppm_at(plan_of(0, FITTED("busy cycles")), "dram_utilization"), 264000);
}

static void a_job_that_leaves_its_commands_running_passes_nothing(void **state)
{
    (void)state;
    write_recording("a.rtfit", (struct recipe){.command_bytes = 1000, .job_ns = 5 * NS_PER_MS});
    json_t *plan = plan_of(
        1, HEAD "tasks: [{name: a, recordings: [a.rtfit], cpu: 0, accelerator: gpu, every: 1s}]");

    assert_contains(json_string_at(plan, "violations.0.problem"), "ended before its commands");
}

static void missing_evidence_passes_nothing(void **state)
{
#define SHARED_CACHE                                                      \
    "board: {saturation: 97%, cpu: {fills_dram_at: 1GB/s}}\nmargin: 0%\n" \
    "tasks: [{name: a, recordings: [a.rtfit], cpu: 0, every: 1s}]\n"
    (void)state;
    assert_contains(json_string_at(plan_of(1, BOARD LANES), "violations.0.problem"),
                    "1 recorded run, too few");

    expect_status(0, "sed s/,100,/,0,/ 10ms >zero");
    json_t *plan = plan_of(1, HEAD "tasks: [{name: a, recordings: [zero], cpu: 0, every: 1s}]");

    assert_contains(json_string_at(plan, "violations.0.problem"), "The counter never moved");

    write_recording("a.rtfit", (struct recipe){0});
    assert_contains(json_string_at(plan_of(1, SHARED_CACHE), "violations.0.cures.0"),
                    "record --beside");
    assert_assumes(plan_of(0, SHARED_CACHE "accept: no_thrasher"), "No neighbour evicts");
    write_recording("a.rtfit", (struct recipe){.properties = {"beside", "thrasher"}});
    plan_of(0, SHARED_CACHE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_gets_the_smallest_budget_and_the_rest_is_slack),
        cmocka_unit_test(spare_bandwidth_goes_to_best_effort_or_to_the_tasks),
        cmocka_unit_test(a_preempting_job_costs_its_whole_periods),
        cmocka_unit_test(a_task_that_sleeps_pays_for_what_those_behind_it_spend),
        cmocka_unit_test(the_board_gives_overheads_latency_and_base_load),
        cmocka_unit_test(recorded_writes_count_at_their_peak_or_get_a_budget),
        cmocka_unit_test(an_accelerator_gets_a_qos_rate_and_its_tasks_block_each_other),
        cmocka_unit_test(a_gated_kernel_loads_the_dram_at_its_own_speed),
        cmocka_unit_test(the_system_file_of_the_manual_plans_and_its_plan_reads_back),
        cmocka_unit_test(an_ewarp_file_takes_its_clock_and_unit_from_the_task),
        cmocka_unit_test(a_deadline_that_no_budget_meets_is_named_with_its_cure),
        cmocka_unit_test(saturation_is_named_with_its_excess_and_cures_that_work),
        cmocka_unit_test(footprints_add_up_and_unknown_ones_pass_no_limit),
        cmocka_unit_test(native_memory_stands_beside_emulated_traffic),
        cmocka_unit_test(a_fit_error_is_set_aside_whatever_the_method),
        cmocka_unit_test(a_job_that_leaves_its_commands_running_passes_nothing),
        cmocka_unit_test(missing_evidence_passes_nothing),
    };

    return cmocka_run_group_tests(tests, write_steady_runs, test_leave_scratch);
}
