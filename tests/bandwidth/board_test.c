#include "bandwidth/board.h"

#include "support/test.h"

#define MIB (UINT64_C(1) << 20)

static struct board board;
static struct rtfit_error error;

static void load(const char *text)
{
    write_text_file("b.yaml", text);
    assert_ok(board_load("b.yaml", &board, &error), error);
}

static void expect_refusal(const char *text, const char *message)
{
    write_text_file("b.yaml", text);
    assert_false(board_load("b.yaml", &board, &error));
    assert_contains(error.message, message);
}

static bool read_inline(const char *text)
{
    struct yaml_value root;

    assert_ok(yaml_load(text, "folder/system.yaml", &root, &error), error);
    bool ok = board_read(yaml_find(&root, "board"), &board, &error);

    yaml_release(&root);
    return ok;
}

static void an_inline_board_has_its_figures_and_lines(void **state)
{
    (void)state;
    assert_ok(read_inline("period: 1ms\nboard:\n  saturation: 97%\n  partitioned_cache: true\n"
                          "  cpu: {fills_dram_at: 1GiB/s, base_utilization: 0%, writes_per_read: "
                          "0.5}\n  accelerators:\n    apex0: {fills_dram_at: 500MiB/s, qos: "
                          "{clock: 500MHz, transfer: 128B}}\n"),
              error);
    const struct board_accelerator *apex = board_accelerator(&board, "apex0");

    assert_int_equal(board.saturation_ppm, 970000);
    assert_true(board.partitioned_cache);
    assert_int_equal(board.cpu.fills_bytes_per_s[WRITES], 1024 * MIB);
    assert_int_equal(board.cpu.writes_per_read_ppm, 500000);
    assert_int_equal(apex->dram.fills_bytes_per_s[READS], 500 * MIB);
    assert_int_equal(apex->dram.writes_per_read_ppm, WHOLE_PPM);
    assert_int_equal(apex->control, CONTROL_QOS);
    assert_int_equal(apex->qos.clock_hz, 500000000);
    assert_int_equal(apex->qos.transfer_bytes, 128);
    assert_string_equal(apex->qos.device, "apex0");
    assert_int_equal(apex->line, 7);
    assert_ok(board_check_calibrated(&board, apex, &error), error);
}

static void shipped_boards_are_not_calibrated(void **state)
{
    (void)state;
    assert_ok(board_load("zynqmp", &board, &error), error);
    assert_false(board_check_calibrated(&board, NULL, &error));
    assert_ok(read_inline("period: 1ms\nboard: s32v234\n"), error);
    assert_int_equal(board.cpu_count, 4);
    assert_false(board_check_calibrated(&board, NULL, &error));
    assert_contains(error.message, "folder/system.yaml:2: the board is not calibrated");
}

static void a_board_overrides_the_one_it_is_based_on(void **state)
{
    (void)state;
    expect_status(0, "mkdir -p folder");
    write_text_file("folder/base.yaml",
                    "based_on: s32v234\nsaturation: 90%\n"
                    "cpu: {writes_fill_dram_at: 1MiB/s, fills_dram_at: 2MiB/s}");
    assert_ok(read_inline("board:\n  saturation: 80%\n  based_on: base.yaml\n  accelerators:\n"
                          "    gpu0: {gate: opencl, fills_dram_at: 1MiB/s}\n"),
              error);
    assert_string_equal(board.chip, "s32v234");
    assert_int_equal(board.saturation_ppm, 800000);
    assert_int_equal(board.cpu.fills_bytes_per_s[READS], 2 * MIB);
    assert_int_equal(board.cpu.fills_bytes_per_s[WRITES], MIB);
    assert_int_equal(board_accelerator(&board, "gpu0")->control, CONTROL_OPENCL_GATE);
    assert_false(board_check_calibrated(&board, board_accelerator(&board, "apex1"), &error));
    assert_contains(error.message, "folder/system.yaml:3: apex1 is not calibrated");
}

static void a_recording_from_another_machine_or_clock_is_refused(void **state)
{
    struct recording *recording;
    bool compared;

    (void)state;
    load("machine:\n  cpu_id: [arm-41-d03, arm-41-d08]\n  \"device_hz:dmc\": 800000000\n");
    assert_ok(recording_create(NULL, "a.rtfit", &recording, &error), error);
    assert_ok(board_check_recording(&board, recording, &compared, &error), error);
    assert_false(compared);
    assert_ok(recording_set_text(recording, "cpu_id", "arm-41-d08", &error), error);
    assert_ok(board_check_recording(&board, recording, &compared, &error), error);
    assert_true(compared);
    assert_ok(recording_set_text(recording, "device_hz:dmc", "400000000", &error), error);
    assert_false(board_check_recording(&board, recording, &compared, &error));
    assert_contains(error.message, "is '400000000', and b.yaml:3 has '800000000'");
    recording_close(recording);
}

static void forget_lines(struct board *read)
{
    read->line = read->enforcer_line = read->calibration.line = 0;
    for (size_t i = 0; i < read->accelerator_count; i++)
        read->accelerators[i].line = 0;
    for (size_t i = 0; i < read->machine_count; i++)
        read->machine[i].line = 0;
}

static void a_written_board_reads_back_as_it_was(void **state)
{
    static struct board before;

    (void)state;
    load("name: \"a: \\\"b\\\"\"\nchip: c\nenforcer: memguard\ncpus: 6\nline: 128B\n"
         "partitioned_cache: yes\nsaturation: 96.5432%\ncontention_latency: 41ns\n"
         "regulator: {time: 30us, events: 2}\ncpu: {fills_dram_at: 1.5GB/s, writes_fill_dram_at: "
         "1000001B/s, base_utilization: 0.0001%, writes_per_read: 0.125}\naccelerators:\n"
         "  'a b': {fills_dram_at: 3MiB/s, qos: {device: d, clock: 533333333Hz, transfer: 16B}}\n"
         "  gpu: {gate: cuda}\n  dsp: {}\nmachine: {cpu_id: [x, y], 'device_hz:a': 5}\n"
         "calibration: {method: knee, evidence: proxy, fit_error: 3%, saturated: yes, "
         "highest_load: 2GiB/s, quick: yes, disturbed: yes}\n");
    forget_lines(&board);
    before = board;
    FILE *out = fopen("b.yaml", "w");

    board_write(&board, out);
    fclose(out);
    assert_ok(board_load("b.yaml", &board, &error), error);
    forget_lines(&board);
    assert_memory_equal(&board, &before, sizeof(board));
}

static void bad_input_names_its_place_and_cause(void **state)
{
    (void)state;
    expect_refusal("name: x\nsaturaton: 9%\n", "b.yaml:2: saturaton: there is no such key");
    expect_refusal("saturation: 0.97\n", "'0.97' has no unit");
    expect_refusal("saturation: 101%\n", "100% at most");
    expect_refusal("cpu: {fills_dram_at: 0B/s}\n", "more than zero");
    expect_refusal("cpu: {writes_per_read: -1}\n", "not a ratio");
    expect_refusal("accelerators: {a: {gate: cuda, qos: {}}}\n", "both 'qos' and 'gate'");
    expect_refusal("accelerators: {a: {fills_dram_at: 1GB/s, qos: {clock: 1GHz}}}\n", "transfer");
    expect_refusal("machine: {cpu_mhz: 5}\n", "cpu_mhz: there is no such key");
    expect_refusal("based_on: b.yaml\n", "in a circle");
    expect_refusal("based_on: s32\n",
                   "b.yaml:1: based_on: there is no board 's32'; give a file or s32v234");
    expect_refusal("format: 2\nnew_key: 1\n", "use a newer one");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inline_board_has_its_figures_and_lines),
        cmocka_unit_test(shipped_boards_are_not_calibrated),
        cmocka_unit_test(a_board_overrides_the_one_it_is_based_on),
        cmocka_unit_test(a_recording_from_another_machine_or_clock_is_refused),
        cmocka_unit_test(a_written_board_reads_back_as_it_was),
        cmocka_unit_test(bad_input_names_its_place_and_cause),
    };

    return RUN_TESTS(tests);
}
