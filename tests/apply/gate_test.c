#include <stdlib.h>
#include <unistd.h>

#include "machine.h"
#include "recording/commands.h"
#include "target/gate/gate.h"

#define GATE "root/run/rtfit/%2E%2E%2Fgpu%201.gate"
#define PLAN(recordings)                                                                     \
    "accelerators: [{name: ../gpu 1, gate: {api: opencl, rate: 100MiB/s, bucket: 1MiB}}]\n"  \
    "tasks:\n- {name: edges, accelerator: ../gpu 1, every: 1s, recordings: [edges.rtfit]}\n" \
    "- {name: blur, accelerator: ../gpu 1, every: 1s, recordings: [" recordings "]}\n"       \
    "- {name: lanes, cpus: [0], every: 1s, recordings: [absent.rtfit]}\n" TWO_CPUS

/* One run of one kernel, or of none. */
static void record(const char *path, const char *kernel, uint64_t bytes)
{
    struct traffic_source source = {EVIDENCE_MODELLED, false, OPENCL_READ_EVENT, OPENCL_WRITE_EVENT,
                                    64};
    struct accelerator_command command = {
        1, 1, 256, 0, 10, 20, bytes, 64, command_name_hash(kernel ? kernel : "")};
    struct commands commands = {&command, 1};
    struct samples samples = {0};
    struct recording *recording;
    struct rtfit_error error;

    unlink(path);
    assert_ok(recording_create(path, path, &recording, &error) &&
                  recording_set_traffic_source(recording, &source, &error) &&
                  recording_set_text(recording, PROPERTY_ACCELERATOR_EVENT, OPENCL_EVENT, &error) &&
                  recording_begin_run(recording, &error) &&
                  (!kernel || recording_add_command(recording, &command, kernel, &error)) &&
                  commands_to_samples(&commands, 100, 64, &samples, &error) &&
                  recording_add_samples(recording, &samples, &error),
              error);
    struct run_info run = run_of_samples(&source, &samples, false);

    assert_ok(recording_commit_run(recording, &run, &error), error);
    recording_close(recording);
    free(samples.items);
}

static void set_up(const char *plan)
{
    make_machine();
    add_memguard(4);
    record("edges.rtfit", "sobel", 6400);
    record("blur.rtfit", "blur", 1280);
    write_plan(plan);
    remember_machine();
}

static void assert_charge(const struct gate_state *gate, const char *kernel, uint64_t expected)
{
    uint64_t bytes;

    assert_true(charges_find(gate->charges.items, gate->charges.count, command_name_hash(kernel),
                             256, &bytes));
    assert_int_equal(bytes, expected);
}

static void a_gate_has_the_plans_bucket_and_the_charges_of_all_its_tasks(void **state)
{
    (void)state;
    struct gate_state gate;
    struct rtfit_error error;

    set_up(PLAN("blur.rtfit"));
    assert_contains(expect_status(0, APPLY "plan.yaml").out, "no command has come to the gate yet");
    assert_ok(gate_read(GATE, &gate, &error), error);
    assert_int_equal(gate.api, GATE_OPENCL);
    assert_int_equal(gate.setting.bytes_per_s, 100 << 20);
    assert_int_equal(gate.setting.burst_bytes, 1 << 20);
    assert_charge(&gate, "sobel", 6464);
    assert_charge(&gate, "blur", 1344);

    gate.setting.burst_bytes *= 2;
    assert_ok(gate_put(GATE, &gate, &error), error);
    free(gate.charges.items);
    assert_contains(expect_status(1, APPLY "--status").out,
                    "reads back as 100 MiB/s, bucket 2 MiB");
    assert_output(APPLY "--restore >/dev/null && ls root/run/rtfit", "");
    assert_nothing_applied();
}

/* Its own file, then MemGuard's two, each after a save of the journal, and the last save. */
static void no_gate_is_left_by_a_failure_or_a_crash(void **state)
{
    (void)state;
    set_up(PLAN("blur.rtfit"));
    for (int call = 1; call <= 7; call++) {
        expect_status(2, "FAULT=fail FAULT_AT=%d " APPLY "plan.yaml", call);
        assert_int_not_equal(access(GATE, F_OK), 0);
        expect_status(137, "FAULT=crash FAULT_AT=%d " APPLY "plan.yaml", call);
        expect_status(0, APPLY "--restore");
        assert_int_not_equal(access(GATE, F_OK), 0);
        assert_nothing_applied();
    }
}

static void a_gate_that_would_charge_too_little_is_refused(void **state)
{
    (void)state;
    set_up(PLAN("missing.rtfit"));
    expect_error(2, "plan.yaml:10: task blur: ", APPLY "plan.yaml");
    write_plan(PLAN("blur.rtfit"));
    record("blur.rtfit", NULL, 0);
    expect_error(2, "task blur: a gate charges commands with their recorded traffic, and none",
                 APPLY "plan.yaml");
    write_plan("accelerators: [{name: gpu, gate: {api: cuda, rate: 1GiB/s, bucket: 1MiB}}]\n");
    expect_error(2, "would charge nothing", APPLY "plan.yaml");
    assert_nothing_applied();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gate_has_the_plans_bucket_and_the_charges_of_all_its_tasks),
        cmocka_unit_test(no_gate_is_left_by_a_failure_or_a_crash),
        cmocka_unit_test(a_gate_that_would_charge_too_little_is_refused),
    };

    return RUN_TESTS(tests);
}
