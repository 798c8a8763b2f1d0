/* The figures. Expected values are worked out by hand from the models' rules. */
#include <string.h>

#include "memory/recorded.h"

#define SIX_CLASSES "$SOURCE/examples/pedestrian/six-classes.yaml"

static json_t *footprint(const char *options)
{
    return expect_json(0, "rtfit footprint r --json %s", options);
}

static uint64_t reserved(const char *options)
{
    return json_u64_at(footprint(options), "peak_reserved_bytes");
}

static void write_model(const char *changes)
{
    expect_status(0, "sed '%s' $SOURCE/models/allocators/tx2.yaml > m", changes);
}

static void the_pedestrian_case_gives_the_published_figures(void **state)
{
    (void)state;
    begin_recording("r");
    allocated_many(2, 307200);
    allocated(32);
    allocated(480);
    allocated_many(30, 8000);
    allocated_many(7500, 84);
    end_recording();
    json_t *result = footprint("--allocator " SIX_CLASSES " --allocator tx2");

    assert_string_equal(json_string_at(result, "evidence"), "modelled");
    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 1484912);
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 8388608);
    assert_int_equal(json_u64_at(result, "allocators.1.peak_reserved_bytes"), 6291456);
    assert_true(json_is_null(json_at(result, "observed_peak_reserved_bytes")));
    const char *text = expect_status(0, "rtfit footprint r -a " SIX_CLASSES " -a tx2").out;

    assert_contains(text, "8,388,608 B  modelled, 5.65× the request");
    assert_contains(text, "6 MiB  4.24×");
}

static void the_edge_detection_case_gives_the_published_figures(void **state)
{
    (void)state;
    begin_recording("r");
    allocated(921600);
    allocated(9);
    allocated(307200);
    end_recording();
    assert_int_equal(reserved("-a " SIX_CLASSES), 4 * MIB);
    assert_int_equal(reserved("-a tx2"), 2 * MIB);
}

static void the_gap_is_split_by_cause_and_class(void **state)
{
    (void)state;
    begin_recording("r");
    uint64_t first = allocated(4096);

    allocated(1000);
    freed(first);
    allocated(3 * MIB + 1);
    end_recording();
    json_t *result = footprint("-a tx2 --context 10MiB");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 15 * MIB + 4096);
    assert_int_equal(json_u64_at(result, "at_peak.requested_bytes"), 3 * MIB + 1001);
    assert_int_equal(json_u64_at(result, "at_peak.rounding_bytes"), 24 + 4095);
    assert_int_equal(json_u64_at(result, "at_peak.fragmentation_bytes"), 4096);
    assert_int_equal(json_u64_at(result, "at_peak.empty_bytes"), 2 * MIB - 5120);
    assert_int_equal(json_u64_at(result, "at_peak.context_bytes"), 10 * MIB);
    assert_int_equal(json_u64_at(result, "at_peak.classes.0.empty_bytes"), 2 * MIB - 5120);
    assert_int_equal(json_u64_at(result, "at_peak.classes.1.rounding_bytes"), 4095);
}

static void each_process_device_and_kind_has_its_own_pools(void **state)
{
    (void)state;
    begin_recording("r");
    uint64_t address = allocated(1);

    next_call.process = 2;
    happened(ALLOCATION_MADE, address, 2);
    next_call.device = 1;
    allocated(4);
    next_call.kind = MEMORY_DEVICE;
    allocated(8);
    next_call.stream = 7;
    allocated(16);
    end_recording();
    json_t *result = footprint("-a tx2");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 8 * MIB);
    assert_int_equal(json_u64_at(result, "memories.0.peak_requested_bytes"), 3);
    assert_int_equal(json_u64_at(result, "memories.0.peak_reserved_bytes"), 4 * MIB);
    assert_string_equal(json_string_at(result, "memories.2.kind"), "device");
    assert_int_equal(json_u64_at(result, "memories.2.device"), 1);
    assert_int_equal(reserved("-a pytorch"), 10 * MIB);
    assert_int_equal(reserved("-a tx2 --context 1GiB"), 3 * GIB + 8 * MIB);
}

static void what_a_process_held_goes_with_it_as_a_leak(void **state)
{
    (void)state;
    begin_recording("r");
    called_from("lost (a.c:1)");
    uint64_t address = allocated(30 * MIB);

    happened(ALLOCATION_PROCESS_ENDED, 0, 0);
    called_from("kept (a.c:2)");
    happened(ALLOCATION_MADE, address, 20 * MIB);
    freed(address);
    end_recording();
    json_t *result = footprint("-a pytorch --context 1MiB");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 31 * MIB);
    assert_int_equal(json_u64_at(result, "leaks.buffers"), 1);
    assert_int_equal(json_u64_at(result, "leaks.requested_bytes"), 30 * MIB);
    assert_string_equal(json_string_at(result, "leaks.sites.0.stack"), "lost (a.c:1)");
}

static void a_trim_gives_back_the_empty_pools_of_every_stream(void **state)
{
    (void)state;
    begin_recording("r");
    freed(allocated(30 * MIB));
    next_call.stream = 1;
    freed(allocated(30 * MIB));
    happened(ALLOCATION_TRIMMED, 0, 0);
    allocated(70 * MIB);
    end_recording();
    assert_int_equal(reserved("-a pytorch"), 70 * MIB);
}

static void sites_are_ranked_by_what_they_hold_at_the_peak(void **state)
{
    (void)state;
    begin_recording("r");
    called_from("earlier");
    freed(allocated(MIB));
    called_from("few");
    allocated(600 * KIB);
    called_from("many\ncaller\x1b[2J");
    allocated_many(4000, 1);
    end_recording();
    json_t *result = footprint("-a tx2");

    assert_int_equal(json_array_size(json_at(result, "at_peak.sites")), 2);
    assert_int_equal(json_u64_at(result, "at_peak.sites.0.rounded_bytes"), 4000 * 512);
    assert_string_equal(json_string_at(result, "at_peak.sites.1.stack"), "few");
    assert_contains(expect_status(0, "rtfit footprint r").out, "from caller?[2J");
    assert_int_equal(json_array_size(json_at(footprint("--sites 1"), "at_peak.sites")), 1);
}

static void a_long_frame_is_printed_without_its_parameters(void **state)
{
    (void)state;
    begin_recording("r");
    called_from("make(std::function<void (int)>, std::vector<int, std::allocator<int> >) a.cc:3");
    allocated(1);
    end_recording();
    assert_contains(expect_status(0, "rtfit footprint r").out, "make(...) a.cc:3\n");
}

static void allocations_after_start_up_are_warned_of(void **state)
{
    (void)state;
    begin_recording("r");
    allocated(MIB);
    called_from("each_frame");
    for (uint64_t frame = 1; frame <= 10; frame++) {
        next_call.time_ns = frame * 100000000 - 50000000;
        freed(allocated(KIB));
    }
    end_recording();
    assert_int_equal(json_u64_at(footprint(""), "after_startup.buffers"), 5);
    assert_int_equal(json_u64_at(footprint("--startup 10ms"), "after_startup.sites.0.buffers"), 10);
    assert_contains(expect_status(0, "rtfit footprint r").out, "5 allocations after start-up");
    assert_null(strstr(expect_status(0, "rtfit footprint r --startup 1s").out, "start-up"));
}

static void the_state_after_each_call_is_printed_on_request(void **state)
{
    (void)state;
    begin_recording("r");
    uint64_t first = allocated(2 * MIB);

    allocated(10);
    freed(first);
    end_recording();
    json_t *result = footprint("-a tx2 --calls");

    assert_int_equal(json_array_size(json_at(result, "calls")), 5);
    assert_string_equal(json_string_at(result, "calls.3.call"), "leak");
    assert_int_equal(json_u64_at(result, "calls.4.reserved_bytes"), 0);
    assert_int_equal(json_u64_at(result, "calls.1.reserved_bytes"), 4 * MIB);
    assert_string_equal(json_string_at(result, "calls.2.call"), "free");
    assert_int_equal(json_u64_at(result, "calls.2.requested_bytes"), 10);
    assert_contains(expect_status(0, "rtfit footprint r -a tx2 --calls").out,
                    "2,097,162       4,194,304\n");
}

static void the_largest_of_all_runs_and_files_counts(void **state)
{
    (void)state;
    begin_recording("r");
    allocated(3 * MIB);
    end_recording();
    begin_recording("s");
    allocated(4 * MIB);
    next_run(0);
    allocated(5 * GIB);
    next_run(0);
    end_recording();
    json_t *result = footprint("s -a tx2");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 5 * GIB);
    assert_string_equal(json_string_at(result, "file"), "s");
    assert_int_equal(json_u64_at(result, "run"), 2);
}

static void the_default_model_suits_the_trace_and_is_named(void **state)
{
    struct rtfit_error error;

    (void)state;
    begin_recording("r");
    allocated(1);
    end_recording();
    assert_contains(expect_status(0, "rtfit footprint r").out, "cuda-desktop (the default");
    assert_ok(recording_set_text(begin_recording("r"), "architecture", "aarch64", &error), error);
    allocated(1);
    end_recording();
    assert_string_equal(json_string_at(footprint(""), "allocator"), "tx2");
    assert_false(json_is_true(json_at(footprint(""), "what_if")));
    begin_recording("r");
    next_call.api = API_OPENCL;
    allocated(1);
    end_recording();
    assert_string_equal(json_string_at(footprint(""), "allocator"), "tx2");
    assert_true(json_is_true(json_at(footprint(""), "what_if")));
}

static void an_unknown_policy_is_taken_at_its_worst(void **state)
{
    (void)state;
    begin_recording("r");
    uint64_t large = allocated(MIB);

    allocated(256 * KIB);
    freed(large);
    /* Best fit puts this in the tail, and leaves the first hole whole for the next. */
    allocated(512 * KIB);
    allocated(MIB);
    end_recording();
    assert_int_equal(reserved("-a tx2"), 2 * MIB);
    write_model("s/^fit.*/fit: unknown/");
    assert_int_equal(reserved("-a m"), 4 * MIB);
    assert_contains(expect_status(0, "rtfit footprint r -a m").out, "fit unknown");
}

static void a_models_own_error_is_added_as_a_margin(void **state)
{
    (void)state;
    begin_recording("r");
    allocated(1);
    end_recording();
    write_model("$a self_test: {sequences: 9, under: 25%, under_by: 1KiB}");
    json_t *result = footprint("-a m");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 2561 * KIB);
    assert_int_equal(json_u64_at(result, "margin_bytes"), 513 * KIB);
    assert_contains(expect_status(0, "rtfit footprint r -a m").out, "a margin of 513 KiB");
    begin_recording("r");
    allocated(1);
    next_call.process = 2;
    allocated(1);
    end_recording();
    assert_int_equal(json_u64_at(footprint("-a m"), "margin_bytes"), 1026 * KIB);
}

static void a_run_that_outgrows_memory_buffers_is_replayed_whole(void **state)
{
    (void)state;
    begin_recording("r");
    allocated_many(30000, 512);
    end_recording();
    assert_int_equal(json_u64_at(footprint("-a tx2"), "at_peak.classes.0.buffers"), 30000);
    expect_error(2, "cannot write a temporary file", "TMPDIR=absent rtfit footprint r");
}

static void bad_input_is_named(void **state)
{
    (void)state;
    begin_recording("r");
    allocated(UINT64_C(1) << 60);
    end_recording();
    expect_error(2, "r, run 1: an allocation of 1152921504606846976 bytes", "rtfit footprint r");
    begin_recording("r");
    allocated_many(1100, UINT64_C(1) << 48);
    end_recording();
    expect_error(2, "add up to more memory", "rtfit footprint r");
    begin_recording("r");
    happened(99, 0, 0);
    end_recording();
    expect_error(2, "unknown action 99", "rtfit footprint r");
    expect_error(2, "no allocator model 'tx9'", "rtfit footprint r -a tx9");
    expect_error(2, "has no unit", "rtfit footprint r --limit 512");
    expect_error(2, "power of two", "rtfit footprint r --align 100B");
    expect_error(2, "give one or more recordings", "rtfit footprint");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pedestrian_case_gives_the_published_figures),
        cmocka_unit_test(the_edge_detection_case_gives_the_published_figures),
        cmocka_unit_test(the_gap_is_split_by_cause_and_class),
        cmocka_unit_test(each_process_device_and_kind_has_its_own_pools),
        cmocka_unit_test(what_a_process_held_goes_with_it_as_a_leak),
        cmocka_unit_test(a_trim_gives_back_the_empty_pools_of_every_stream),
        cmocka_unit_test(sites_are_ranked_by_what_they_hold_at_the_peak),
        cmocka_unit_test(a_long_frame_is_printed_without_its_parameters),
        cmocka_unit_test(allocations_after_start_up_are_warned_of),
        cmocka_unit_test(the_state_after_each_call_is_printed_on_request),
        cmocka_unit_test(the_largest_of_all_runs_and_files_counts),
        cmocka_unit_test(the_default_model_suits_the_trace_and_is_named),
        cmocka_unit_test(an_unknown_policy_is_taken_at_its_worst),
        cmocka_unit_test(a_models_own_error_is_added_as_a_margin),
        cmocka_unit_test(a_run_that_outgrows_memory_buffers_is_replayed_whole),
        cmocka_unit_test(bad_input_is_named),
    };

    return RUN_TESTS(tests);
}
