/*
 * verify PLAN. No check needs a quiet machine: each is a count, or a time that the schedule or the
 * budget makes the least possible.
 */
#include <stdio.h>

#include "base/clock.h"
#include "jobs/recorded.h"
#include "target/privilege.h"

#define VERIFY "rtfit verify plan.yaml --json "
#define ONE_CPU "cpus: [{cpu: 1, budget: 1000ev}]\n"

static void write_plan(const char *event, const char *rest)
{
    char text[2048];

    snprintf(text, sizeof(text),
             "format: 1\nperiod: 1ms\nevent_size: 64B\nread_event: %s\nholds: yes\n%s", event,
             rest);
    write_text_file("plan.yaml", text);
}

static void record_as(const char *name, const char *arguments)
{
    test_needs_two_cpus();
    expect_status(0, RECORD "%s && mv a.rtfit %s.rtfit", arguments, name);
}

static void a_response_runs_from_the_release_and_includes_higher_tasks(void **state)
{
    (void)state;
    test_needs_throttle();
    record_as("high", FAULTS MARKED "plain 4 10 20");
    record_as("low", FAULTS "--job-function frame " PLAIN "plain 4 10 1");
    write_plan("page-faults", ONE_CPU
               "tasks:\n"
               "- {name: low, cpus: [1], priority: 5, every: 200ms, deadline: 15ms, response: 2ms,"
               " recordings: [low.rtfit]}\n"
               "- {name: high, cpus: [1], priority: 9, every: 200ms, recordings: [high.rtfit]}\n");
    json_t *result = expect_json(1, VERIFY "-o saved.json");

    assert_true(json_is_true(json_at(result, "realtime")) &&
                json_is_false(json_at(result, "holds")));
    assert_int_equal(json_u64_at(result, "tasks.0.job_count"), 4);
    assert_int_equal(json_u64_at(result, "tasks.0.deadline_misses"), 4);
    assert_int_equal(json_u64_at(result, "tasks.0.jobs_over_bound"), 4);
    assert_true(json_u64_at(result, "tasks.0.median_ns") >= 21 * NS_PER_MS);
    assert_int_equal(json_u64_at(result, "tasks.1.deadline_misses"), 0);
    assert_true(json_u64_at(result, "together_ns") >= 800 * NS_PER_MS);
    assert_int_equal(json_u64_at(expect_json(0, "cat saved.json"), "deadline_misses"), 4);
}

static void a_task_that_sleeps_is_charged_its_wait_for_the_cpu_but_not_its_sleep(void **state)
{
    (void)state;
    test_needs_throttle();
    record_as("slow", FAULTS MARKED "slow 2 10");
    record_as("busy", FAULTS MARKED "plain 1 10");
    write_plan("page-faults", ONE_CPU "tasks:\n"
                                      "- {name: slow, cpus: [1], priority: 1, every: 100ms, "
                                      "deadline: 45ms, recordings: [slow.rtfit]}\n");
    assert_int_equal(json_u64_at(expect_json(0, VERIFY), "tasks.0.job_count"), 2);

    /* Busy from 0 to 200 and 300 to 500 ms. The first job ends at 200, and the next wakes at 350.
     */
    write_plan("page-faults", ONE_CPU
               "tasks:\n"
               "- {name: slow, cpus: [1], priority: 1, every: 300ms, deadline: 100ms, recordings: "
               "[slow.rtfit]}\n"
               "- {name: busy, cpus: [1], priority: 2, every: 300ms, recordings: [busy.rtfit],"
               " command: [sh, -c, '$PROGRAMS/frames-marked plain 2 10 200']}\n");
    assert_int_equal(json_u64_at(expect_json(1, VERIFY), "tasks.0.deadline_misses"), 2);
}

static void budgets_bind_and_a_heavier_job_leaves_its_envelope(void **state)
{
    (void)state;
    test_needs_throttle();
    record_as("light", FAULTS MARKED "plain 3 100");
    write_plan("page-faults", "cpus: [{cpu: 1, budget: 20ev}]\ntasks:\n"
                              "- {name: same, cpus: [1], priority: 2, every: 200ms, most_reads: "
                              "120ev, recordings: [light.rtfit]}\n"
                              "- {name: heavy, cpus: [1], priority: 1, every: 200ms, most_reads: "
                              "120ev, recordings: [light.rtfit],"
                              " command: [sh, -c, '$PROGRAMS/frames-marked plain 3 600']}\n");
    json_t *result = expect_json(0, VERIFY);

    assert_int_equal(json_u64_at(result, "tasks.0.jobs_over_envelope"), 0);
    assert_int_equal(json_u64_at(result, "tasks.1.jobs_over_envelope"), 3);
    assert_in_range(json_u64_at(result, "tasks.1.most_read_events"), 400, 620);
    /* Both share the CPU's 20 a period. */
    assert_true(json_u64_at(result, "tasks.1.median_ns") >= 33 * NS_PER_MS);
    assert_true(json_u64_at(result, "cpus.0.stalled_periods") >= 100);
    result = expect_json(0, VERIFY "--no-budgets");
    assert_string_equal(json_string_at(result, "method"), "none");
    assert_int_equal(json_array_size(json_at(result, "cpus")), 0);
}

static void a_task_with_no_jobs_is_a_process_each_period_beside_the_best_effort(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_two_cpus();
    write_plan(
        "page-faults",
        "cpus: [{cpu: 1, budget: 1000ev}, {cpu: 0, role: best effort, budget: 500ev}]\n"
        "best_effort: {command: [rtfit, load, --size, 1MiB], event: load}\ntasks:\n"
        "- {name: once, cpus: [1], priority: 1, every: 50ms, deadline: 1s,"
        " command: [sh, -c, 'grep Cpus_allowed_list /proc/self/status >>runs; sleep 0.01 &']}\n");
    json_t *result = expect_json(0, VERIFY "--warmup 2");

    assert_int_equal(json_u64_at(result, "tasks.0.job_count"), 10);
    assert_true(json_u64_at(result, "tasks.0.median_ns") >= 10 * NS_PER_MS);
    assert_true(json_is_true(json_at(result, "best_effort")));
    assert_in_range(json_u64_at(result, "cpus.1.achieved_bytes_per_s"), 1, 500 * 64 * 1100);
    assert_string_equal(expect_status(0, "grep -c '\t1$' runs").out, "12\n");
    result = expect_json(0, VERIFY "--duration 120ms -n 2 --no-best-effort");
    assert_int_equal(json_u64_at(result, "tasks.0.job_count"), 6);
    assert_true(json_is_false(json_at(result, "best_effort")));
}

static void a_job_that_never_ends_is_a_miss_and_nothing_outlives_rtfit(void **state)
{
    (void)state;
    test_needs_perf_events();
    test_needs_two_cpus();
    write_plan("page-faults", ONE_CPU "tasks: [{name: stuck, cpus: [1], priority: 1, every: 50ms,"
                                      " command: [sh, -c, 'echo $$ >pid; exec sleep 30']}]\n");
    assert_int_equal(
        json_u64_at(expect_json(1, VERIFY "--warmup 0 --duration 20ms"), "deadline_misses"), 1);
    expect_status(1, "kill -0 $(cat pid)");
    expect_status(
        0, "rm pid; rtfit verify plan.yaml & until test -s pid; do sleep 0.02; done; kill -9 $!; "
           "for i in $(seq 200); do grep -qs 'State:.[RS]' /proc/$(cat pid)/status || exit 0; "
           "sleep 0.05; done; exit 1");
}

static void an_ordinary_user_runs_two_tasks_under_one_model(void **state)
{
    (void)state;
    test_share_build();
    expect_status(0, "cp $PROGRAMS/frames-marked shared/");
    record_as("model", MODEL "-- shared/frames-marked plain 3 400");
    write_plan("model", "cpus: [{cpu: 1, budget: 50ev}]\ntasks:\n"
                        "- {name: a, cpus: [1], priority: 2, every: 100ms, deadline: 9s, "
                        "recordings: [model.rtfit]}\n"
                        "- {name: b, cpus: [1], priority: 1, every: 100ms, deadline: 9s, "
                        "recordings: [model.rtfit]}\n");
    json_t *result = expect_json(0, UNPRIVILEGED " verify plan.yaml --json");

    assert_string_equal(json_string_at(result, "method"), "signals");
    assert_true(json_is_false(json_at(result, "realtime")) &&
                json_is_true(json_at(result, "emulated")));
    assert_contains(json_string_at(result, "warnings.0"), "the limit is approximate");
    assert_int_equal(json_u64_at(result, "tasks.1.job_count"), 3);
    assert_true(json_is_null(json_at(result, "tasks.1.jobs_over_envelope")));
    assert_true(json_u64_at(result, "cpus.0.stalled_periods") > 0);
    test_needs_throttle();
    assert_true(json_u64_at(expect_json(0, VERIFY), "tasks.1.median_ns") >= 14 * NS_PER_MS);
}

/* Each frame of the example's edge detector moves over 10 MB, and its gate lets 100 MB/s through.
 */
static void the_examples_programs_run_behind_their_gate(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(0, "$PROGRAMS/lanes 8");
    if (run_command("test -x $PROGRAMS/edges && ls /etc/OpenCL/vendors/*pocl*").status != 0)
        test_skip("it needs ocl-icd-opencl-dev and pocl-opencl-icd");
    record_as("edges", "--event opencl -- $PROGRAMS/edges 3");
    write_plan("page-faults", ONE_CPU
               "accelerators: [{name: gpu0, bandwidth: 100MB/s, gate: {api: opencl, rate: 100MB/s, "
               "bucket: 1MB}}]\n"
               "tasks: [{name: edges, accelerator: gpu0, priority: 1, every: 300ms, deadline: 50ms,"
               " recordings: [edges.rtfit]}]\n");
    json_t *result = expect_json(1, VERIFY);

    assert_int_equal(json_u64_at(result, "deadline_misses"), 3);
    assert_int_equal(json_u64_at(result, "accelerators.0.commands"), 12);
    assert_true(json_u64_at(result, "accelerators.0.delayed_commands") >= 3);
    assert_true(json_is_true(json_at(result, "accelerators.0.limited")));
}

static void what_cannot_be_verified_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"command: [sh, -c, 'exit 3']", "t: sh exited with status 3"},
        {"command: [./absent]", "t: cannot start ./absent"},
        {"recordings: [absent.rtfit]", "plan.yaml:7: task t: cannot read its recording"},
        {"recordings: [plan.yaml]", "give the task a `command`"},
        {"recordings: [marked.rtfit], command: ['true']", "marked none"},
    };
    char tasks[256];

    (void)state;
    test_needs_perf_events();
    record_as("marked", FAULTS MARKED "plain 1 1");
    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        snprintf(tasks, sizeof(tasks),
                 ONE_CPU "tasks: [{name: t, cpus: [1], priority: 1, every: 9ms, %s}]\n",
                 cases[i][0]);
        write_plan("page-faults", tasks);
        expect_error(2, cases[i][1], VERIFY);
    }
    expect_error(2, "is a plan", VERIFY "--budget 5ev");
    expect_error(2, "is a plan", VERIFY "--period 1ms");
    expect_error(2, "cannot write", VERIFY "-o absent/out.json");
    expect_error(2, "are for a plan", "rtfit verify marked.rtfit --budget 5ev --no-budgets");
    write_plan("page-faults",
               "cpus: [{cpu: 999, budget: 9ev}]\n"
               "tasks: [{name: t, cpus: [999], priority: 1, every: 9ms, command: ['true']}]\n");
    expect_error(2, "t runs on CPU 999", VERIFY);
    write_plan("alignment-faults", ONE_CPU
               "tasks: [{name: t, cpus: [1], priority: 1, every: 9ms, command: ['true']}]\n");
    expect_error(2, "never moved", VERIFY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_response_runs_from_the_release_and_includes_higher_tasks),
        cmocka_unit_test(a_task_that_sleeps_is_charged_its_wait_for_the_cpu_but_not_its_sleep),
        cmocka_unit_test(budgets_bind_and_a_heavier_job_leaves_its_envelope),
        cmocka_unit_test(a_task_with_no_jobs_is_a_process_each_period_beside_the_best_effort),
        cmocka_unit_test(a_job_that_never_ends_is_a_miss_and_nothing_outlives_rtfit),
        cmocka_unit_test(an_ordinary_user_runs_two_tasks_under_one_model),
        cmocka_unit_test(the_examples_programs_run_behind_their_gate),
        cmocka_unit_test(what_cannot_be_verified_is_refused),
    };

    return RUN_TESTS(tests);
}
