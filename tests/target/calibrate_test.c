/* The machine's own figures are unknown, so these hold the file against what was reported. */
#include "support/test.h"

#include "bandwidth/board.h"
#include "privilege.h"

#define CALIBRATE "rtfit calibrate --quick --size 1MiB "
#define TICKS "--event mem:0x70000000/8:w:u "

static struct board board;
static struct rtfit_error error;

static void a_sweep_writes_a_board_that_knows_its_machine(void **state)
{
    struct recording *recording;
    bool compared;

    (void)state;
    write_text_file("a.yaml", "# mine\nbased_on: s32v234\npartitioned_cache: yes\n");
    json_t *result = expect_json(0, CALIBRATE "--event none --json -o a.yaml");
    json_t *points = json_at(result, "cpu.points");
    uint64_t highest = 0;

    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);

        if (yaml_same_word(json_string_at(point, "pattern"), "read"))
            highest = max_u64(highest, json_u64_at(point, "read_bytes_per_s"));
    }
    assert_ok(board_load("a.yaml", &board, &error), error);
    assert_ok(board_check_calibrated(&board, NULL, &error), error);
    assert_in_range(board.cpu.fills_bytes_per_s[READS], excess_u64(highest, 1 << 20), highest);
    assert_true(board.calibration.quick);
    assert_int_not_equal(board.calibration.evidence, EVIDENCE_MEASURED);
    assert_int_equal(board.calibration.saturated, json_is_true(json_at(result, "cpu.saturated")));
    assert_true(board.partitioned_cache);
    assert_non_null(board_accelerator(&board, "apex1"));
    expect_status(0, "grep mine a.yaml.old");

    expect_status(0, "rtfit record --event none --warmup 0 -o a.rtfit -- true");
    assert_ok(recording_open("a.rtfit", &recording, &error), error);
    assert_ok(board_check_recording(&board, recording, &compared, &error), error);
    assert_true(compared);
    recording_close(recording);
}

static void a_counter_must_see_the_known_traffic(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *result = expect_json(0, CALIBRATE TICKS "--event-size 64KiB --json -o b.yaml");
    double seen = json_real_value(json_at(result, "counter.patterns.0.reads_seen"));

    assert_true(seen > 0.8 && seen < 1.25);
    assert_string_equal(json_string_at(result, "cpu.evidence"), "proxy");
    expect_error(1, "of the known traffic of the read pattern",
                 CALIBRATE TICKS "--event-size 32KiB -o blind.yaml");
    expect_error(1, "page-faults saw 0% of the known traffic of the write pattern",
                 CALIBRATE TICKS "--event-size 64KiB --write-event page-faults -o blind.yaml");
    expect_status(1, "test -e blind.yaml");
}

static void an_accelerator_is_entered_or_measured(void **state)
{
    (void)state;
    write_text_file("c.yaml", "based_on: s32v234\nsaturation: 90%\ncpu: {fills_dram_at: 9TB/s}\n");
    expect_error(2, "like --qos 500MHz,128B",
                 "rtfit calibrate -o c.yaml --accelerator apex0 --fills-dram-at 500MiB/s");
    expect_status(0, "rtfit calibrate -o c.yaml --accelerator apex0 --fills-dram-at 500MiB/s "
                     "--qos 500MHz,128B");
    /* The CPUs get almost none of that DRAM, so all of it is charged to the accelerator. */
    json_t *result =
        expect_json(0, "rtfit calibrate -o c.yaml --json --size 1MiB --accelerator npu "
                       "--gate opencl --traffic 10MB -- sleep 0.1");
    uint64_t achieved = json_u64_at(result, "accelerator.achieved_bytes_per_s");

    assert_ok(board_load("c.yaml", &board, &error), error);
    assert_int_equal(board.saturation_ppm, 900000);
    assert_int_equal(board_accelerator(&board, "apex0")->dram.fills_bytes_per_s[READS], 500 << 20);
    assert_int_equal(board_accelerator(&board, "apex0")->qos.clock_hz, 500000000);
    assert_int_equal(board_accelerator(&board, "npu")->control, CONTROL_OPENCL_GATE);
    assert_in_range(achieved, 1, 100000000);
    assert_in_range(board_accelerator(&board, "npu")->dram.fills_bytes_per_s[READS], achieved,
                    2 * achieved);
    expect_error(2, "false exited with status 1",
                 "rtfit calibrate -o c.yaml --accelerator npu --traffic 1GB -- false");
    expect_error(2, "another board or clock setting",
                 "echo 'machine: {architecture: vax}' >>c.yaml && "
                 "rtfit calibrate -o c.yaml --accelerator npu --traffic 1GB -- true");
}

static void bad_input_names_its_cause_and_loses_nothing(void **state)
{
    (void)state;
    write_text_file("notes.txt", "shopping: milk\n");
    expect_error(2, "notes.txt would be replaced", CALIBRATE "-o notes.txt");
    expect_status(0, "grep milk notes.txt");
    expect_error(2, "cannot write no/b.yaml", CALIBRATE "-o no/b.yaml");
    expect_error(2, "name the board file with -o", CALIBRATE "b.yaml");
    expect_error(2, "add --accelerator NAME", CALIBRATE "-- true");
    expect_error(2, "needs either --fills-dram-at", CALIBRATE "--accelerator a");
    expect_error(2, "give either the command's --traffic", CALIBRATE "--accelerator a -- true");
    expect_error(2, "one of --gate and --qos", CALIBRATE "--gate cuda --qos 1GHz,8B");
    expect_error(2, "does not count the hardware", CALIBRATE "--event load");
    expect_error(2, "so give both", CALIBRATE "--event none --busy-event cycles");
    expect_error(2, "cannot use CPU 999", CALIBRATE "--event none --cpu 999");
    expect_status(1, "test -e board.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_writes_a_board_that_knows_its_machine),
        cmocka_unit_test(a_counter_must_see_the_known_traffic),
        cmocka_unit_test(an_accelerator_is_entered_or_measured),
        cmocka_unit_test(bad_input_names_its_cause_and_loses_nothing),
    };

    return RUN_TESTS(tests);
}
