/* Every release opens the files of format 1. The figures are as sqlite3 and the files show them. */
#include "support/test.h"

#include <stdlib.h>

#include "memory/model_file.h"
#include "plan/plan_file.h"
#include "plan/system.h"
#include "recording/commands.h"
#include "recording/jobs.h"

#define FOLDER SOURCE_DIR "/tests/fixtures/format-1/"
#define MIB (UINT64_C(1) << 20)

static struct rtfit_error error;

static void copy_fixtures(void)
{
    expect_status(0, "cp '" FOLDER "'* . && chmod u+w *");
}

static void the_files_are_as_they_were_written(void **state)
{
    (void)state;
    assert_string_equal(
        expect_status(0, "cd '" FOLDER "' && LC_ALL=C cksum *.rtfit *.yaml *.json").out,
        "3800741393 65536 accelerator.rtfit\n"
        "15139035 65536 memory.rtfit\n"
        "2711246117 233472 traffic.rtfit\n"
        "1452030184 338 board.yaml\n"
        "2731762814 474 model.yaml\n"
        "1066182191 3404 plan.yaml\n"
        "2328677663 423 system.yaml\n"
        "731744279 1069 verify.json\n");
}

static void a_recording_has_its_samples_and_jobs(void **state)
{
    struct recording *recording;
    struct samples samples = {0};
    struct jobs jobs = {0};

    (void)state;
    copy_fixtures();
    assert_ok(recording_open("traffic.rtfit", &recording, &error), error);
    assert_int_equal(recording_run_count(recording), 2);
    assert_string_equal(recording_text(recording, "command"), "./frames");
    const struct run_info *run = recording_run(recording, 1);

    assert_int_equal(run->flags, RUN_PREEMPTED);
    assert_int_equal(run->preempted_ns, 2655911179);
    assert_ok(recording_read_samples(recording, run, &samples, &error), error);
    assert_int_equal(samples.count, 27929);
    assert_memory_equal(&samples.items[samples.count - 1],
                        (&(struct sample){2863662506, 244944000, 194128, 158644}),
                        sizeof(struct sample));
    assert_ok(recording_read_jobs(recording, run, &jobs, &error), error);
    assert_int_equal(jobs.count, 3);
    assert_int_equal(jobs.items[2].start_ns, 2115688326);
    assert_int_equal(jobs.items[2].end_ns, 2788726551);
    free(samples.items);
    free(jobs.items);
    recording_close(recording);

    json_t *result = expect_json(0, "rtfit predict --json traffic.rtfit --budget 10MiB/s");

    assert_string_equal(json_string_at(result, "evidence"), "modelled");
    assert_true(json_is_true(json_at(result, "emulated")));
    assert_int_equal(json_u64_at(result, "run_count"), 6);
    assert_int_equal(json_u64_at(result, "overhead.time_ns"), 26755);
    /* The middle two jobs took 636,939,145 and 649,778,090 ns. */
    assert_int_equal(json_u64_at(result, "isolated_ns"), 643358618);
}

static void a_recording_has_its_allocations_and_commands(void **state)
{
    struct recording *recording;
    struct commands commands = {0};

    (void)state;
    copy_fixtures();
    json_t *result = expect_json(0, "rtfit footprint --json memory.rtfit --allocator model.yaml");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 3000000 + MIB);
    assert_contains(expect_status(0, "rtfit footprint memory.rtfit --allocator model.yaml").out,
                    "main in frames+0x16b2");
    result = expect_json(0, "rtfit footprint --json accelerator.rtfit --allocator model.yaml");
    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 2 * MIB + 1000);
    /* The two large buffers fill one pool, and the small one opens another. */
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 4 * MIB);

    assert_ok(
        recording_open("accelerator.rtfit", &recording, &error) &&
            recording_read_commands(recording, recording_run(recording, 0), &commands, &error),
        error);
    assert_int_equal(commands.count, 4);
    assert_int_equal(commands.items[3].start_ns, 380977001);
    assert_int_equal(commands.items[3].end_ns, 381026073);
    assert_int_equal(commands.items[3].read_bytes, MIB);
    assert_int_equal(commands.items[3].written_bytes, MIB);
    free(commands.items);
    recording_close(recording);
}

static void a_model_has_its_rules(void **state)
{
    struct allocator_model model;

    (void)state;
    assert_ok(model_load(FOLDER "model.yaml", &model, &error), error);
    assert_int_equal(model.class_count, 1);
    assert_int_equal(model.classes[0].pool_bytes, 2 * MIB);
    assert_int_equal(model.classes[0].granularity_bytes, 512);
    assert_int_equal(model.large_multiple_bytes, 4096);
    assert_int_equal(model.fit, FIT_BEST);
    assert_int_equal(model.shrinking, SHRINKING_ANY);
}

static void a_system_has_its_board_and_tasks(void **state)
{
    static struct system system;
    const struct board *board = &system.board;

    (void)state;
    copy_fixtures();
    assert_ok(system_read("system.yaml", &system, &error), error);
    assert_int_equal(board->cpu_count, 4);
    assert_int_equal(board->saturation_ppm, 970000);
    assert_int_equal(board->contention_latency_ns, 5);
    assert_int_equal(board->overhead.time_ns, 3000);
    assert_int_equal(board->cpu.fills_bytes_per_s[READS], 1024 * MIB);
    assert_int_equal(board->cpu.writes_per_read_ppm, 500000);
    assert_int_equal(board->accelerators[0].qos.clock_hz, 500000000);
    assert_int_equal(system.memory_bytes, 1536 * MIB);
    assert_int_equal(system.margin_ppm, 50000);
    assert_int_equal(system.tasks.count, 2);
    assert_int_equal(system.tasks.items[0].deadline_ns, 1500000000);
    assert_string_equal(system.tasks.items[1].accelerator->name, "apex0");
    assert_int_equal(system.fixed.items[0].bytes_per_s, 180 * MIB);
    system_release(&system);
    expect_status(0, "rtfit plan system.yaml");
}

static void a_plan_has_its_budgets_and_measurements_their_times(void **state)
{
    struct plan plan;

    (void)state;
    copy_fixtures();
    assert_ok(plan_load("plan.yaml", &plan, &error), error);
    assert_true(plan.holds && plan.emulated);
    assert_int_equal(plan.period_ns, 1000000);
    assert_int_equal(plan.cpus.items[0].budget_events, 87);
    assert_int_equal(plan.cpus.items[1].cpu, 3);
    assert_int_equal(plan.cpus.items[1].budget_events, 7977);
    assert_int_equal(plan.accelerators.items[0].bytes_per_s, 31250000);
    assert_int_equal(plan.tasks.items[0].response_ns, 1491445919);
    assert_int_equal(plan.utilization_ppm, 969980);
    assert_int_equal(plan.memory_bytes, UINT64_C(183580) * 1024);
    assert_int_equal(plan.assumptions.count, 16);
    plan_release(&plan);
    assert_contains(expect_status(1, "rtfit report --json traffic.rtfit verify.json").out,
                    "1744521959");
}

static void a_newer_version_is_named_before_the_keys_that_it_brought(void **state)
{
    static const char *const cases[][2] = {
        {"model.yaml", "footprint memory.rtfit --allocator"},
        {"board.yaml", "predict traffic.rtfit --board"},
        {"system.yaml", "plan"},
        {"plan.yaml", "apply --dry-run"},
        {"plan.yaml", "report"},
        {"plan.yaml", "verify"},
    };

    (void)state;
    copy_fixtures();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(2, "use a newer",
                     "sed 's/^format: 1/novelty: 5\\nformat: 2/' %s >new; rtfit %s new",
                     cases[i][0], cases[i][1]);
    expect_error(2, "newer",
                 "sed 's/\"rtfit_verify\": 1/\"rtfit_verify\": 2/' verify.json >new; "
                 "rtfit report traffic.rtfit new");
    expect_error(2, "use a newer",
                 "sqlite3 traffic.rtfit 'PRAGMA user_version = 2; DROP TABLE sample_blocks; DROP "
                 "TABLE properties'; rtfit predict traffic.rtfit");
}

static void a_plan_that_is_not_valid_yaml_is_named_with_its_line(void **state)
{
    (void)state;
    copy_fixtures();
    expect_error(2, "new:9: this is not valid YAML",
                 "sed 's/^period: /period: @/' plan.yaml >new; rtfit report new");
}

static void tables_and_columns_that_are_not_known_are_ignored(void **state)
{
    (void)state;
    copy_fixtures();
    expect_status(0,
                  "rtfit predict --json traffic.rtfit --budget 10MiB/s >before && sqlite3 "
                  "traffic.rtfit 'CREATE TABLE later (x); ALTER TABLE runs ADD later; ALTER TABLE "
                  "jobs ADD later' && rtfit predict --json traffic.rtfit --budget 10MiB/s | cmp "
                  "before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_files_are_as_they_were_written),
        cmocka_unit_test(a_recording_has_its_samples_and_jobs),
        cmocka_unit_test(a_recording_has_its_allocations_and_commands),
        cmocka_unit_test(a_model_has_its_rules),
        cmocka_unit_test(a_system_has_its_board_and_tasks),
        cmocka_unit_test(a_plan_has_its_budgets_and_measurements_their_times),
        cmocka_unit_test(a_newer_version_is_named_before_the_keys_that_it_brought),
        cmocka_unit_test(a_plan_that_is_not_valid_yaml_is_named_with_its_line),
        cmocka_unit_test(tables_and_columns_that_are_not_known_are_ignored),
    };

    return RUN_TESTS(tests);
}
