#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "support/test.h"

#define MIB (UINT64_C(1) << 20)

/* Sizes and addresses are in MiB. A block's size is negative where it is free. */
static const char prelude[] =
    "import pickle\n"
    "M = 2**20\n"
    "def segment(at, *sizes, **more):\n"
    "    blocks = [{'size': abs(s) * M, 'state': 'inactive' if s < 0 else 'active_allocated'}\n"
    "              for s in sizes]\n"
    "    return {'address': at * M, 'total_size': sum(map(abs, sizes)) * M, 'blocks': blocks,\n"
    "            **more}\n"
    "def call(action, at, size, **more):\n"
    "    return {'action': action, 'addr': at * M, 'size': size * M, **more}\n"
    "def frame(name, file):\n"
    "    return {'name': name, 'filename': file, 'line': 7}\n";

static void write_snapshot(const char *segments, const char *traces)
{
    FILE *script = fopen("make.py", "w");

    assert_non_null(script);
    fprintf(script, "%spickle.dump({'segments': %s, 'device_traces': %s}, open('s', 'wb'))\n",
            prelude, segments, traces);
    fclose(script);
    expect_status(0, "python3 -IS make.py");
}

static json_t *footprint_of(const char *segments, const char *traces)
{
    write_snapshot(segments, traces);
    return expect_json(0, "rtfit footprint s --json");
}

static void the_peak_comes_from_the_rules_and_not_from_the_segments(void **state)
{
    (void)state;
    json_t *result = footprint_of("[segment(100, 3, -61)]",
                                  "[[call('segment_alloc', 100, 64), call('alloc', 100, 3)]]");

    assert_string_equal(json_string_at(result, "allocator"), "pytorch");
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 20 * MIB);
    assert_int_equal(json_u64_at(result, "observed_peak_reserved_bytes"), 64 * MIB);
    assert_int_equal(json_u64_at(result, "peak_total_bytes"), 64 * MIB);
    result = expect_json(0, "rtfit footprint s --context 100MiB --json");
    assert_int_equal(json_u64_at(result, "peak_total_bytes"), 164 * MIB);
}

static void replay_starts_from_the_holes_that_were_there(void **state)
{
    (void)state;
    /* Two holes of 8 MiB cannot hold 12, though a fresh start would have left them together. */
    json_t *result = footprint_of("[segment(100, -8, 4, -8), segment(200, 12)]",
                                  "[[call('segment_alloc', 200, 12), call('alloc', 200, 12)]]");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 16 * MIB);
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 32 * MIB);
    assert_int_equal(json_u64_at(result, "at_peak.fragmentation_bytes"), 8 * MIB);
    result = expect_json(0, "rtfit footprint s --allocator tx2 --json");
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 16 * MIB);
}

static void what_the_trace_frees_was_there_at_its_start(void **state)
{
    (void)state;
    json_t *result = footprint_of(
        "[segment(300, 40)]", "[[call('free_requested', 100, 30), call('free_completed', 100, 30),"
                              "  call('segment_free', 100, 30), call('segment_alloc', 300, 40),"
                              "  call('alloc', 300, 40)]]");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 40 * MIB);
    assert_int_equal(json_u64_at(result, "observed_peak_reserved_bytes"), 40 * MIB);
    assert_int_equal(json_array_size(json_at(result, "missing")), 0);
}

static void equal_holes_are_taken_in_the_order_of_their_real_addresses(void **state)
{
    (void)state;
    /* The 2 MiB go to the newer segment, which is lower, so the older one empties for the 20. */
    json_t *result = footprint_of(
        "[segment(100, 6, 2, -12), segment(200, 20)]",
        "[[call('segment_alloc', 200, 20), call('alloc', 200, 6), call('alloc', 206, 14),"
        "  call('segment_alloc', 100, 20), call('alloc', 100, 6), call('free', 206, 14),"
        "  call('alloc', 106, 2), call('free', 200, 6), call('alloc', 200, 20)]]");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 40 * MIB);
}

static void devices_are_merged_by_time(void **state)
{
    (void)state;
    json_t *result = footprint_of(
        "[]", "[[call(a, at, 30, time_us=t) for a, t in [('segment_alloc', 1), ('alloc', 2),"
              " ('free', 8), ('segment_free', 9)]] for at in (100, 200)]");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 60 * MIB);
    assert_int_equal(json_u64_at(result, "memories.1.device"), 1);
}

static void a_site_begins_in_the_programs_own_python(void **state)
{
    (void)state;
    json_t *result = footprint_of(
        "[segment(100, 20)]", "[[call('alloc', 100, 20, frames=[frame('malloc', 'a.cpp'),"
                              " frame('conv', '/lib/torch/nn.py'), frame('step', 'train.py')])]]");

    assert_string_equal(json_string_at(result, "at_peak.sites.0.stack"), "step (train.py:7)");
}

static void what_a_replay_cannot_follow_is_said(void **state)
{
    (void)state;
    json_t *result = footprint_of("[segment(100, 3, -37, is_expandable=True)]",
                                  "[[call('segment_map', 120, 60), call('alloc', 100, 3),"
                                  "  call('segment_unmap', 140, 40)]]");

    assert_contains(json_string_at(result, "notes.1"), "expandable segments");
    assert_int_equal(json_u64_at(result, "peak_total_bytes"), 80 * MIB);
    result = footprint_of("[segment(100, 20)]", "[[]]");
    assert_contains(json_string_at(result, "missing.0"), "has no trace");
    result = footprint_of("[]", "[[{'action': 'oom', 'size': 5 * 2**30}]]");
    assert_contains(json_string_at(result, "missing.0"), "of up to 5 GiB");
}

static void assert_refused(const char *segments, const char *traces, const char *message)
{
    write_snapshot(segments, traces);
    expect_error(2, message, "rtfit footprint s");
}

static void a_snapshot_that_makes_no_sense_is_refused(void **state)
{
    (void)state;
    assert_refused("7", "[]", "s: 'segments' is not a list");
    assert_refused("[{'address': 1}]", "[]", "segment 0: 'total_size' is missing");
    assert_refused("[]", "[[call('alloc', 1, -1)]]", "entry 0 of device 0's trace: 'size' is not");
    assert_refused("[]", "[[call('grow', 1, 1)]]", "its 'action' is none");
    assert_refused("[]", "[[call('free', 1, 1)]]", "contradict each other");
    assert_refused("[segment(100, *[1] * 1000)] * 100000", "[]", "repeated over and over");
    assert_refused("(lambda l: (l.append(l), l)[1])([])", "[]", "segment 0: 'address' is missing");
}

static void every_real_peak_comes_out_exactly(void **state)
{
    struct file_contents table;
    struct rtfit_error error;
    size_t checked = 0;

    (void)state;
    test_needs_data();
    assert_ok(text_read(DATA_DIR "/torch/expected.tsv", MIB, &table, &error), error);
    struct line_reader lines = {.rest = table.bytes};

    text_next_line(&lines);
    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines), checked++) {
        char *cells[2];

        text_split_cells(line, '\t', cells, 2);
        json_t *result = expect_json(0, "rtfit footprint $DATA/torch/%s --json", cells[0]);
        uint64_t expected = strtoull(cells[1], NULL, 10);

        assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), expected);
        assert_int_equal(json_u64_at(result, "observed_peak_reserved_bytes"), expected);
        assert_int_equal(json_array_size(json_at(result, "missing")), 0);
    }
    assert_int_equal(checked, 5);
    free(table.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_peak_comes_from_the_rules_and_not_from_the_segments),
        cmocka_unit_test(replay_starts_from_the_holes_that_were_there),
        cmocka_unit_test(what_the_trace_frees_was_there_at_its_start),
        cmocka_unit_test(equal_holes_are_taken_in_the_order_of_their_real_addresses),
        cmocka_unit_test(devices_are_merged_by_time),
        cmocka_unit_test(a_site_begins_in_the_programs_own_python),
        cmocka_unit_test(what_a_replay_cannot_follow_is_said),
        cmocka_unit_test(a_snapshot_that_makes_no_sense_is_refused),
        cmocka_unit_test(every_real_peak_comes_out_exactly),
    };

    return RUN_TESTS(tests);
}
