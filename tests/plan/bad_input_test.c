/* A fault in the system file is refused with the file, the line and the remedy. */
#include "plan/inputs.h"

#include "import/system_inputs.h"
#include "plan/planner.h"

/* On line 4, after HEAD. */
#define TASK(KEYS) "tasks:\n  - {name: a, " KEYS "}\n"
#define PLAIN TASK("recordings: [10ms], cpu: 0, every: 1s")
#define OF(RECORDING) TASK("recordings: [" RECORDING "], cpu: 0, every: 1s")
#define CALIBRATED "saturation: 90%, partitioned_cache: true, cpu: {fills_dram_at: 1GB/s}"

struct fault {
    const char *system;
    const char *place;
    const char *remedy;
};

static void check_faults(const struct fault *faults, size_t count)
{
    for (const struct fault *fault = faults; fault < faults + count; fault++) {
        struct rtfit_error error = {0};
        struct plan plan = plan_empty();
        struct system system;

        write_text_file("s.yaml", fault->system);
        if (system_load("s.yaml", &system, &error) && plan_make(&system, &plan, &error))
            test_fail("this was accepted:\n%s", fault->system);
        assert_contains(error.message, fault->place);
        assert_contains(error.message, fault->remedy);
        system_release(&system);
        plan_release(&plan);
    }
}

static void a_slip_in_a_key_or_a_value_is_refused(void **state)
{
    static const struct fault faults[] = {
        {HEAD TASK("recordings: [10ms], cpu: 0, every: 1s, dedline: 1s"),
         "s.yaml:4: dedline:", "deadline"},
        {HEAD PLAIN "memroy: 1GiB", "s.yaml:5: memroy:", "memory"},
        {HEAD TASK("recordings: [10ms], cpu: 0, every: 100"),
         "s.yaml:4: every:", "no unit; write it like"},
        {HEAD PLAIN "fixed: [{name: c, bandwidth: 180MiB}]", "s.yaml:5: bandwidth:", "200MiB/s"},
        {BOARD "margin: 0.05\n" PLAIN, "s.yaml:2: margin:", "write it like 5%"},
        {HEAD TASK("recordings: [10ms], cpu: 0, every: 0ms"), "s.yaml:4: every:", "more than 0"},
        {HEAD TASK("recordings: [10ms], cpu: 0"), "s.yaml:4:", "'every' is missing"},
        {HEAD TASK("recordings: [10ms], every: 1s"), "s.yaml:4:", "give it 'cpu', 'cpus' or"},
        {HEAD TASK("recordings: [], cpu: 0, every: 1s"), "s.yaml:4: recordings:", "at least one"},
        {HEAD TASK("recordings: [10ms], cpu: 0, cpus: [1], every: 1s"),
         "s.yaml:4: cpus:", "keep one"},
        {HEAD TASK("recordings: [10ms], cpus: [1, 1], every: 1s"), "s.yaml:4: cpus:", "keep one"},
        {HEAD TASK("recordings: [10ms], cpu: 0, every: 1s, command: a | b"),
         "s.yaml:4: command:", "as a list"},
        {HEAD PLAIN "  - {name: a, recordings: [10ms], cpu: 1, every: 1s}",
         "s.yaml:5: name:", "rename one"},
        {HEAD PLAIN "  - {name: b, recordings: [10ms], cpu: 1, every: 1s, priority: 2}",
         "s.yaml:5:", "every task one, or none"},
        {HEAD PLAIN "best_effort: {cpus: [0]}", "s.yaml:5: best_effort:", "CPUs of its own"},
        {HEAD PLAIN "best_effort: {cpus: [1]}\nspare: tasks",
         "s.yaml:6: spare:", "give each a budget"},
        {HEAD PLAIN "accept: [anything]", "s.yaml:5:", "proxy, emulated, no_thrasher"},
        {HEAD PLAIN "allocator: nvidia", "s.yaml:5: allocator:", "tx2"},
        {HEAD "tasks: []", "s.yaml:3: tasks:", "at least one"},
        {HEAD PLAIN "novelty: 1\nformat: 2", "s.yaml:6: format:", "use a newer one"},
    };

    (void)state;
    check_faults(faults, COUNT_OF(faults));
}

static void what_the_board_lacks_is_refused(void **state)
{
    static const struct fault faults[] = {
        {"board: {cpus: 2, " CALIBRATED "}\n" TASK("recordings: [10ms], cpus: [1, 2], every: 1s"),
         "s.yaml:3: cpus: the board has no CPU 2", "from 0 to 1"},
        {"board: {cpus: 2, " CALIBRATED "}\n" PLAIN "best_effort: {cpus: [7]}",
         "s.yaml:4: cpus:", "from 0 to 1"},
        {HEAD TASK("recordings: [10ms], accelerator: dsp, every: 1s"),
         "s.yaml:4: accelerator:", "one of gpu, npu"},
        {"board: {partitioned_cache: true}\n" PLAIN, "s.yaml:1:", "run 'rtfit calibrate"},
        {"\nboard: s32v234\n" PLAIN, "s.yaml:2: the board is not", "run 'rtfit calibrate"},
        {"board: nowhere.yaml\n" PLAIN, "s.yaml:1: board:", "nowhere.yaml"},
        {"board: {" CALIBRATED ",\n accelerators: {dsp: {gate: opencl}}}\n" TASK(
             "recordings: [10ms], accelerator: dsp, every: 1s"),
         "s.yaml:2: dsp is not calibrated", "fills_dram_at"},
        {"board: {" CALIBRATED ",\n accelerators: {dsp: {fills_dram_at: 1GB/s}}}\n" TASK(
             "recordings: [10ms], accelerator: dsp, every: 1s"),
         "s.yaml:2: nothing limits dsp", "give it qos"},
        {"board: {regulator: {time: 30us}, " CALIBRATED "}\nperiod: 20us\n" PLAIN,
         "s.yaml:2: period:", "a longer period"},
    };

    (void)state;
    check_faults(faults, COUNT_OF(faults));
}

static void a_budget_that_cannot_be_expressed_is_refused(void **state)
{
#define ON_NPU TASK("recordings: [10ms], accelerator: npu, every: 1s")
    static const struct fault faults[] = {
        {HEAD ON_NPU "budgets: {npu: 1MB/s}", "s.yaml:5: npu: its QoS cannot express",
         "give from 12.21 MiB/s"},
        {HEAD ON_NPU "budgets: {npu: 100GB/s}", "s.yaml:5: npu: its QoS cannot express",
         "to 48.82 GiB/s"},
        {HEAD ON_NPU "budgets: {npu: 100ev}", "s.yaml:5: npu:", "a bandwidth"},
        {HEAD PLAIN "budgets: {0: 1kB/s}", "s.yaml:5: 0:", "62.50 KiB/s"},
        {HEAD PLAIN "budgets: {1: 100ev}", "s.yaml:5: 1: nothing runs there",
         "leave the budget out"},
        {"board: {regulator: {time: 1us, events: 9}, " CALIBRATED "}\n" PLAIN "budgets: {0: 9ev}",
         "s.yaml:4: 0:", "give from 10ev"},
    };

    (void)state;
    check_faults(faults, COUNT_OF(faults));
}

static void recordings_that_a_plan_cannot_rest_on_are_refused(void **state)
{
    static const struct fault faults[] = {
        {HEAD OF("nothing"), "s.yaml:4: recordings: cannot open nothing", "relative to the system"},
        {HEAD OF("10ms, ./10ms"), "s.yaml:4: recordings:", "given twice"},
        {HEAD OF("s.yaml"), "s.yaml:4: recordings:", "s.yaml"},
        {HEAD OF("proxy.rtfit"), "s.yaml:4: recordings:", "'accept: [proxy]'"},
        {HEAD OF("emulated.rtfit") "accept: proxy",
         "s.yaml:4: recordings:", "'accept: [proxy, emulated]'"},
        {HEAD OF("emulated.rtfit") "  - {name: b, recordings: [10ms], cpu: 1, every: 1s}\naccept: "
                                   "emulated",
         "s.yaml:5: recordings:", "record both the same way"},
        {HEAD OF(
             "proxy.rtfit") "  - {name: b, recordings: [10ms], cpu: 1, every: 1s}\naccept: proxy",
         "s.yaml:5: recordings:", "record both with the same"},
        {"board: {machine: {cpu_max_khz: 800000}, " CALIBRATED "}\n" OF("fast.rtfit"),
         "s.yaml:3: recordings: fast.rtfit is from another board or clock", "set the same way"},
        {HEAD OF("parallel.rtfit"), "s.yaml:4: recordings: a kept 2.0 CPUs busy", "more 'cpus'"},
        {HEAD OF("both.rtfit"), "s.yaml:4: recordings:", "name it with 'accelerator'"},
        {HEAD TASK("recordings: [both.rtfit], accelerator: gpu, every: 1s"),
         "s.yaml:4: recordings:", "name it with 'cpu'"},
        {HEAD TASK("recordings: [10ms], cpu: 0, accelerator: npu, every: 1s"),
         "s.yaml:4: recordings:", "--accelerator-event"},
        {HEAD TASK("recordings: [10ms], accelerator: gpu, every: 1s"),
         "s.yaml:4: recordings:", "--accelerator-event"},
        {HEAD PLAIN "regulate_writes: true", "s.yaml:4: recordings:", "--write-event"},
        {HEAD OF("ewarp.csv"), "s.yaml:4: recordings:", "event_size and clock"},
    };

    (void)state;
    write_recording("proxy.rtfit", (struct recipe){{EVIDENCE_PROXY, false, "page-faults", "", 64}});
    write_recording("emulated.rtfit", (struct recipe){{EVIDENCE_MODELLED, true, "model", "", 64}});
    write_recording("fast.rtfit", (struct recipe){.properties = {"cpu_max_khz", "1000000"}});
    write_recording("parallel.rtfit", (struct recipe){.busy_percent = 200});
    write_recording("both.rtfit", (struct recipe){.command_bytes = 1000});
    write_text_file("ewarp.csv", "0,100000,50000,10,100,50\n1,100000,50000,10,100,50\n");
    check_faults(faults, COUNT_OF(faults));

    write_text_file("s.yaml", HEAD OF("emulated.rtfit") "accept: [emulated]");
    assert_contains(expect_status(0, "rtfit plan s.yaml").out, "holds. These are emulated times");
    assert_string_equal(
        json_string_at(plan_of(0, HEAD OF("proxy.rtfit") "accept: proxy"), "evidence"), "proxy");
}

static void a_failure_exits_2_and_overwrites_nothing(void **state)
{
    (void)state;
    write_text_file("s.yaml", HEAD PLAIN);
    expect_error(2, "s.yaml exists and is not a plan", "rtfit plan s.yaml -o s.yaml");
    expect_status(0, "rtfit plan s.yaml -o p.yaml && cp p.yaml before");
    expect_error(2, "p.yaml is a plan; give the system file", "rtfit plan p.yaml");
    write_text_file("s.yaml", HEAD PLAIN "period: 5");
    expect_error(2, "s.yaml:5: period: '5' has no unit", "rtfit plan s.yaml -o p.yaml");
    expect_status(0, "cmp p.yaml before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slip_in_a_key_or_a_value_is_refused),
        cmocka_unit_test(what_the_board_lacks_is_refused),
        cmocka_unit_test(a_budget_that_cannot_be_expressed_is_refused),
        cmocka_unit_test(recordings_that_a_plan_cannot_rest_on_are_refused),
        cmocka_unit_test(a_failure_exits_2_and_overwrites_nothing),
    };

    return cmocka_run_group_tests(tests, write_steady_runs, test_leave_scratch);
}
