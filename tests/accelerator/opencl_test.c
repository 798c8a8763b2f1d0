/* Recording, predicting and gating OpenCL, on whichever runtime is installed: PoCL in CI. */
#include "support/test.h"

#include <sqlite3.h>
#include <stdlib.h>

#include "base/clock.h"
#include "target/privilege.h"

#define PROGRAM " -- $PROGRAMS/opencl-commands "
#define RECORD "rtfit record --event opencl --warmup 0 -n 1 "
/* A copy reads and writes 64 KiB, which takes 10 ms at this rate. The burst is a tenth of that. */
#define COPY_BYTES 131072
#define GATE "rtfit run --gate-budget 13107200B/s --gate-recording copies.rtfit "
#define TEN_COPIES_NS (89 * NS_PER_MS)

static const char *query(const char *path, const char *sql)
{
    static char text[1024];
    sqlite3 *db;
    sqlite3_stmt *statement;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    snprintf(text, sizeof(text), "%s", (const char *)sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return text;
}

static const char *traffic_in(const char *path)
{
    return query(path,
                 "SELECT group_concat(name || ' ' || read_bytes || ' ' || written_bytes, ', ')"
                 " FROM (SELECT * FROM commands ORDER BY queued_ns)");
}

static int record_copies(void **state)
{
    return test_enter_scratch(state) || run_command(RECORD "-o copies.rtfit" PROGRAM "2").status;
}

static void a_kernel_moves_the_buffers_that_it_may_read_and_write(void **state)
{
    json_t *made = expect_json(0, RECORD "--json -o a.rtfit" PROGRAM "add parts");

    (void)state;
    assert_string_equal(json_string_at(made, "evidence"), "modelled");
    assert_false(json_is_true(json_at(made, "emulated")));
    assert_string_equal(traffic_in("a.rtfit"),
                        "add 131072 65536, (read) 65536 65536, add 69632 69632, add 12288 69632");
    assert_int_equal(json_u64_at(made, "runs.0.read_events"),
                     (131072 + 65536 + 69632 + 12288) / 64);
    assert_string_equal(query("a.rtfit", "SELECT max(size) FROM commands WHERE name = 'add'"),
                        "16384");
}

static void transfers_move_their_regions_and_a_refused_one_nothing(void **state)
{
    (void)state;
    expect_status(0, RECORD "-o b.rtfit" PROGRAM "transfer");
    assert_string_equal(traffic_in("b.rtfit"),
                        "(write) 1000 1000, (copy) 2000 2000, (fill) 0 3000, (copy) 200 200, "
                        "(map) 4000 4000, (unmap) 0 0, (map) 5000 5000, (unmap) 5000 5000, "
                        "(map) 0 0, (unmap) 6000 6000, (write) 800 800, (fill) 0 7000");
}

static void a_command_has_the_time_at_which_it_ran_not_that_of_its_call(void **state)
{
    (void)state;
    expect_status(0, RECORD "-o c.rtfit" PROGRAM "held unordered");
    /* The ten were held for 200 ms after the last was queued, less the slack between two clocks. */
    assert_string_equal(query("c.rtfit", "SELECT count(*) FROM commands WHERE queue IS NOT NULL AND"
                                         " start_ns - queued_ns > 150e6"),
                        "10");
    assert_string_equal(query("c.rtfit", "SELECT count(*) FROM commands WHERE queue IS NULL"), "2");
}

static void one_that_is_never_seen_to_end_lasts_to_the_end_of_the_run(void **state)
{
    (void)state;
    expect_error(0, "no times for 1 OpenCL command", RECORD "-o d.rtfit" PROGRAM "abandon");
    assert_string_equal(
        query("d.rtfit", "SELECT start_ns = queued_ns AND end_ns = wall_ns FROM commands, runs"),
        "1");
}

static void traffic_that_cannot_be_modelled_or_stored_predicts_nothing(void **state)
{
    (void)state;
    expect_error(0, "memory of unknown size", RECORD "-o e.rtfit" PROGRAM "own");
    expect_error(2, "a prediction would be too low", "rtfit predict e.rtfit --gate");
    expect_error(2, "no OpenCL command was seen", RECORD "-o f.rtfit" PROGRAM);
    expect_error(
        2, "could not write down its OpenCL commands",
        RECORD
        "-o f.rtfit -- sh -c 'ln -sf /dev/full $RTFIT_OPENCL_LOG; $PROGRAMS/opencl-commands 1'");
    expect_error(2, "neither gpu nor opencl", "rtfit record --accelerator-event vulkan -- true");
}

static void jobs_have_the_traffic_of_their_cpu_and_their_own_commands(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(0, "rtfit record --event page-faults --accelerator-event opencl --warmup 0 -n 1 "
                     "-o g.rtfit" PROGRAM "frames");
    json_t *result = expect_json(0, "rtfit predict g.rtfit --json --gate --budget 4ev "
                                    "--accelerator-budget 13107200B/s");

    assert_int_equal(json_u64_at(result, "run_count"), 12);
    assert_int_equal(json_u64_at(result, "accelerator.phases"), 2);
    assert_int_equal(json_u64_at(result, "accelerator.read_bytes"), 2 * 65536);
    assert_string_equal(json_string_at(result, "accelerator.evidence"), "modelled");
    /* 32 faults stall seven periods or more. Each copy waits for the 10 ms of the one before. */
    assert_true(json_u64_at(result, "predictions.0.cpu_ns") >= 7 * NS_PER_MS);
    assert_true(json_u64_at(result, "predictions.0.accelerator_ns") >= 20 * NS_PER_MS);
    assert_true(json_u64_at(result, "predictions.0.bound_ns") >= 20 * NS_PER_MS);

    result =
        expect_json(0, "rtfit run --json --event page-faults --budget 10000ev --gate-budget 1GiB/s "
                       "--gate-recording g.rtfit" PROGRAM "frames");
    assert_int_equal(json_u64_at(result, "gate.commands"), 25);
    assert_int_equal(json_u64_at(result, "gate.unrecorded_commands"), 0);
    assert_true(json_u64_at(result, "reads.events") >= (uint64_t)24 * 16);
}

static void a_job_that_does_not_wait_or_a_gate_of_another_api_is_named(void **state)
{
    (void)state;
    expect_status(0, RECORD "-o h.rtfit" PROGRAM "hasty");
    expect_error(0, "ends before its commands do", "rtfit predict h.rtfit --gate");
    write_text_file("board.yaml", "accelerators:\n  gpu: {gate: cuda}\n");
    expect_error(2, "board.yaml:2: the gate of gpu would not see",
                 "rtfit predict h.rtfit --board board.yaml --accelerator gpu");
}

static void commands_that_were_queued_long_ago_still_start_at_the_gates_rate(void **state)
{
    const char *times = expect_status(0, GATE PROGRAM "held barrier").out;
    char *second;

    (void)state;
    assert_true(strtoull(times, &second, 10) >= TEN_COPIES_NS);
    assert_true(strtoull(second, NULL, 10) >= TEN_COPIES_NS);
}

static void processes_share_one_gate_and_a_run_has_its_own_counts(void **state)
{
    json_t *result = expect_json(0, GATE "--json --gate shared -- sh -c 'for i in 1 2; do "
                                         "$PROGRAMS/opencl-commands 10 & done; wait'");

    (void)state;
    assert_int_equal(json_u64_at(result, "gate.processes"), 2);
    assert_int_equal(json_u64_at(result, "gate.commands"), 20);
    assert_int_equal(json_u64_at(result, "gate.charged_bytes"), 20 * COPY_BYTES);
    result = expect_json(0, "rtfit run --json --gate shared" PROGRAM "1 unordered");
    assert_int_equal(json_u64_at(result, "gate.commands"), 3);
    assert_int_equal(json_u64_at(result, "gate.bytes_per_s"), 13107200);
}

static void a_command_that_was_not_recorded_is_counted_and_charged_at_least_the_most(void **state)
{
    json_t *result = expect_json(0, GATE "--json" PROGRAM "add parts");

    (void)state;
    assert_int_equal(json_u64_at(result, "gate.unrecorded_commands"), 4);
    /* The first and third kernels' own buffers are more than a copy's. */
    assert_int_equal(json_u64_at(result, "gate.charged_bytes"),
                     196608 + COPY_BYTES + 139264 + COPY_BYTES);
    expect_error(0, "2 of 2 commands had not been recorded", GATE PROGRAM "add");
}

static void a_gate_that_did_nothing_says_so(void **state)
{
    (void)state;
    expect_error(3, "nothing was gated", GATE "-- sh -c 'exit 3'");
    expect_error(0, "Gated:   nothing", GATE "-- env -u LD_PRELOAD $PROGRAMS/opencl-commands 1");
    expect_error(125, "commands are not gated",
                 GATE "-- sh -c 'rm $RTFIT_GATE; $PROGRAMS/opencl-commands 1'");
    expect_error(125, "needs both", "rtfit run --gate-budget 1GiB/s -- true");
    expect_error(125, "make it with", "rtfit run --gate absent -- true");
    expect_error(125, "is not a gate", GATE "--gate copies.rtfit -- true");
    expect_error(125, "give a budget", GATE "--write-budget 1ev -- true");
    expect_error(125, "already running", GATE "--pid $$");
    expect_status(127, GATE "-- ./absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_moves_the_buffers_that_it_may_read_and_write),
        cmocka_unit_test(transfers_move_their_regions_and_a_refused_one_nothing),
        cmocka_unit_test(a_command_has_the_time_at_which_it_ran_not_that_of_its_call),
        cmocka_unit_test(one_that_is_never_seen_to_end_lasts_to_the_end_of_the_run),
        cmocka_unit_test(traffic_that_cannot_be_modelled_or_stored_predicts_nothing),
        cmocka_unit_test(jobs_have_the_traffic_of_their_cpu_and_their_own_commands),
        cmocka_unit_test(a_job_that_does_not_wait_or_a_gate_of_another_api_is_named),
        cmocka_unit_test(commands_that_were_queued_long_ago_still_start_at_the_gates_rate),
        cmocka_unit_test(processes_share_one_gate_and_a_run_has_its_own_counts),
        cmocka_unit_test(a_command_that_was_not_recorded_is_counted_and_charged_at_least_the_most),
        cmocka_unit_test(a_gate_that_did_nothing_says_so),
    };

    return cmocka_run_group_tests(tests, record_copies, test_leave_scratch);
}
