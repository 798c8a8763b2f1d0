#include "plan/plan_file.h"

#include <unistd.h>

#include "support/test.h"

#define HEAD "format: 1\nperiod: 1ms\nevent_size: 64B\n"

static const char whole_plan[] =
    "format: 1\nsystem: system.yaml\nboard: bench\nboard_cpus: 4\n"
    "enforcer: {name: jailhouse-rt, cell: linux}\n"
    "period: 250us\nevent_size: 64B\nread_event: r17\nwrite_event: r18\nevidence: modelled\n"
    "emulated: yes\nbasis: envelope\nmargin: 2.5%\ncontention_latency: 12ns\n"
    "regulator_time: 3.001us\nregulator_events: 7ev\n"
    "cpus:\n"
    "  - {cpu: 0, budget: 3000ev, write_budget: 900ev, smallest_budget: 2100ev}\n"
    "  - {cpu: 3, role: best effort, budget: 12ev}\n"
    "accelerators:\n"
    "  - {name: apex0, bandwidth: 1025B/s, qos: {device: apex0, map: s32v234,\n"
    "     address: 0x40016480, clock: 533.3MHz, transfer: 128B,\n"
    "     read: {rate: 40, burst: 16}, write: {rate: 9, burst: 2, peak: 5}}}\n"
    "  - {name: gpu, gate: {api: opencl, rate: 100MiB/s, bucket: 1MiB}}\n"
    "tasks:\n"
    "  - {name: 'lanes: \"left\"', cpus: [0], accelerator: gpu, priority: 2, every: 100ms,\n"
    "     alone: 40ms, response: 70000001ns, footprint: 1048577B, recordings: [lanes.rtfit],\n"
    "     command: [./lanes, '', a b]}\n"
    "best_effort: {command: [rtfit, load], event: load}\nmachine: {cpu_id: a53}\n"
    "masters:\n"
    "  - {name: cameras, kind: fixed, bandwidth: 180MiB/s, utilization: 17.5781%, memory: 96MiB}\n"
    "dram_utilization: 101.0001%\nsaturation: 97%\nmemory: 1GiB\nmemory_limit: 1.5GiB\n"
    "violations:\n"
    "  - {constraint: dram, needed: 101.0001%, limit: 97%, problem: Full., cures: [Less., More.]}\n"
    "assumptions: [One.]\nholds: no\n";

static void check_terms(const struct plan *plan)
{
    assert_string_equal(plan->board, "bench");
    assert_int_equal(plan->board_cpu_count, 4);
    assert_string_equal(plan->enforcer.name, "jailhouse-rt");
    assert_string_equal(plan->enforcer.settings.items[0].key, "cell");
    assert_string_equal(plan->enforcer.settings.items[0].value, "linux");
    assert_string_equal(plan->machine.items[0].value, "a53");
    assert_string_equal(plan->best_effort.command.items[1], "load");
    assert_string_equal(plan->best_effort.event, "load");
    assert_int_equal(plan->period_ns, 250000);
    assert_string_equal(plan->write_event, "r18");
    assert_int_equal(plan->evidence, EVIDENCE_MODELLED);
    assert_true(plan->emulated);
    assert_int_equal(plan->basis, BASIS_ENVELOPE);
    assert_int_equal(plan->margin_ppm, 25000);
    assert_int_equal(plan->contention_latency_ns, 12);
    assert_int_equal(plan->overhead.time_ns, 3001);
    assert_int_equal(plan->overhead.events, 7);
}

static void check_settings(const struct plan *plan)
{
    const struct plan_qos *qos = &plan_find_accelerator(plan, "apex0")->qos;

    assert_int_equal(plan_find_cpu(plan, 0)->budget_events, 3000);
    assert_int_equal(plan_find_cpu(plan, 0)->write_budget_events, 900);
    assert_int_equal(plan_find_cpu(plan, 0)->smallest_budget_events, 2100);
    assert_int_equal(plan_find_cpu(plan, 3)->role, ROLE_BEST_EFFORT);
    assert_int_equal(plan_find_cpu(plan, 3)->write_budget_events, NOT_RECORDED);
    assert_int_equal(plan->accelerators.items[0].bytes_per_s, 1025);
    assert_int_equal(qos->address, 0x40016480);
    assert_int_equal(qos->clock_hz, 533300000);
    assert_int_equal(qos->channels[READS].rate, 40);
    assert_int_equal(qos->channels[READS].peak, 0);
    assert_int_equal(qos->channels[WRITES].burst, 2);
    assert_int_equal(qos->channels[WRITES].peak, 5);
    assert_int_equal(plan->accelerators.items[1].control, CONTROL_OPENCL_GATE);
    assert_int_equal(plan->accelerators.items[1].gate.rate_bytes_per_s, 100 << 20);
    assert_int_equal(plan->accelerators.items[1].gate.bucket_bytes, 1 << 20);
}

static void check_results(const struct plan *plan)
{
    const struct plan_task *task = plan_find_task(plan, "lanes: \"left\"");

    assert_int_equal(task->deadline_ns, 100000000);
    assert_int_equal(task->response_ns, 70000001);
    assert_int_equal(task->footprint_bytes, 1048577);
    assert_string_equal(task->command.items[1], "");
    assert_string_equal(task->command.items[2], "a b");
    assert_null(task->command.items[3]);
    assert_int_equal(plan->masters.items[0].utilization_ppm, 175781);
    assert_int_equal(plan->masters.items[0].memory_bytes, 96 << 20);
    assert_int_equal(plan->memory_limit_bytes, 3 << 29);
    assert_int_equal(plan->violations.items[0].needed, 1010001);
    assert_string_equal(plan->violations.items[0].cures.items[1], "More.");
    assert_string_equal(plan->assumptions.items[0], "One.");
    assert_false(plan->holds);
}

static void a_plan_saved_elsewhere_keeps_every_figure_and_finds_its_files(void **state)
{
    struct rtfit_error error;
    struct plan plan;

    (void)state;
    expect_status(0, "mkdir -p in inner/out && touch in/system.yaml in/lanes.rtfit");
    write_text_file("in/plan.yaml", whole_plan);
    assert_ok(plan_load("in/plan.yaml", &plan, &error), error);
    assert_ok(plan_save(&plan, "inner/out/plan.yaml", &error), error);
    plan_release(&plan);
    assert_ok(plan_load("inner/out/plan.yaml", &plan, &error), error);
    check_terms(&plan);
    check_settings(&plan);
    check_results(&plan);
    assert_string_equal(plan.directory, "inner/out/../../in");
    assert_string_equal(plan.tasks.items[0].recordings.items[0], "inner/out/../../in/lanes.rtfit");
    plan_release(&plan);
}

static void a_plan_that_is_cut_short_anywhere_is_refused(void **state)
{
    struct rtfit_error error;
    struct plan plan;

    (void)state;
    write_text_file("cut.yaml", whole_plan);
    assert_true(plan_recognise("cut.yaml"));
    for (off_t length = sizeof(whole_plan) - 3; length >= 0; length--) {
        assert_int_equal(truncate("cut.yaml", length), 0);
        assert_false(plan_load("cut.yaml", &plan, &error));
        plan_release(&plan);
    }
}

static void a_faulty_plan_is_refused_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"format: 2\nholds: yes\n", "p.yaml:1: format: this rtfit reads plans up to format 1"},
        {"board: b.yaml\ntasks: []\n", "p.yaml is a system file"},
        {HEAD "cpus: [{cpu: 0, budget: 0ev}]\nholds: yes", "p.yaml:4: budget: a budget is at"},
        {HEAD "cpus: [{cpu: 0, budget: 9}]\nholds: yes", "p.yaml:4: budget: '9' has no unit"},
        {HEAD "cpus: [{cpu: 0, budget: 9ev},\n {cpu: 0, budget: 1ev}]\nholds: yes",
         "p.yaml:5: CPU 0 has a budget already"},
        {HEAD "tasks: [{name: a, cpus: 1, every: 1s}]\nholds: yes",
         "p.yaml:4: CPU 1 has no budget"},
        {HEAD "accelerators: [{name: a}]\nholds: yes", "p.yaml:4: give a either 'qos' or 'gate'"},
        {HEAD "accelerators: [{name: a, qos: {read: {rate: 0, burst: 1}}}]\nholds: yes",
         "p.yaml:4: read: a rate or burst of 0 turns regulation off"},
        {HEAD "accelerators: [{name: a, qos: {read: {rate: 4096, burst: 1}}}]\nholds: yes",
         "p.yaml:4: read: the registers cannot hold that"},
        {HEAD "violations: [{constraint: memory, problem: Full.}]\nholds: yes",
         "p.yaml:5: holds: the plan lists violations"},
    };
    struct rtfit_error error;
    struct plan plan;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text_file("p.yaml", cases[i][0]);
        assert_false(plan_load("p.yaml", &plan, &error));
        assert_contains(error.message, cases[i][1]);
        plan_release(&plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_saved_elsewhere_keeps_every_figure_and_finds_its_files),
        cmocka_unit_test(a_plan_that_is_cut_short_anywhere_is_refused),
        cmocka_unit_test(a_faulty_plan_is_refused_with_its_line),
    };

    return RUN_TESTS(tests);
}
