/* The total, and the limit on it: nothing is counted twice, and nothing missing passes. */
#include "memory/recorded.h"

#define UNDER_TX2 "rtfit footprint r --allocator tx2 "

static uint64_t total(const char *options)
{
    return json_u64_at(expect_json(0, "rtfit footprint r --json %s", options), "peak_total_bytes");
}

/* 2 MiB of pools and 10 MiB of host memory. */
static void begin_small_program(void)
{
    begin_recording("r");
    allocated(100);
    host_had(MIB, 2 * MIB);
    host_had(6 * MIB, 4 * MIB);
    host_had(7 * MIB, 0);
}

static void assert_not_shown(const char *reason)
{
    const char *text = expect_status(1, UNDER_TX2 "--limit 1GiB").out;

    assert_contains(text, reason);
    assert_contains(text, "NOT SHOWN to hold");
    assert_contains(expect_status(0, UNDER_TX2 "--limit 1GiB --accept-missing").out,
                    "not counting what is missing");
    assert_contains(expect_status(1, UNDER_TX2 "--limit 1MiB --accept-missing").out,
                    "EXCEEDED by at least");
}

static void the_limit_is_on_the_total_to_the_byte(void **state)
{
    (void)state;
    begin_small_program();
    end_recording();
    json_t *result = expect_json(0, UNDER_TX2 "--limit 12MiB --json");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 2 * MIB);
    assert_int_equal(json_u64_at(result, "peak_host_bytes"), 10 * MIB);
    assert_int_equal(json_u64_at(result, "peak_total_bytes"), 12 * MIB);
    assert_true(json_is_true(json_at(result, "holds")));
    assert_contains(expect_status(1, UNDER_TX2 "--limit 12582911B").out, "EXCEEDED by 1 B");
    assert_true(json_is_false(json_at(expect_json(1, UNDER_TX2 "-l 11MiB --json"), "holds")));
}

static void host_memory_counts_only_where_dram_is_shared(void **state)
{
    (void)state;
    begin_small_program();
    end_recording();
    assert_int_equal(total("-a cuda-desktop"), 2 * MIB);
    expect_status(0, "grep -v shares_dram $SOURCE/models/allocators/cuda-desktop.yaml > m");
    assert_int_equal(total("-a m"), 12 * MIB);
}

static void the_limit_must_hold_under_every_model(void **state)
{
    (void)state;
    begin_small_program();
    end_recording();
    expect_status(0, "rtfit footprint r -a cuda-desktop --limit 3MiB");
    json_t *result = expect_json(1, "rtfit footprint r -a cuda-desktop -a tx2 -l 3MiB --json");

    assert_string_equal(json_string_at(result, "verdict"), "exceeded");
    assert_string_equal(json_string_at(result, "allocators.0.verdict"), "holds");
}

static void the_programs_own_pages_are_not_counted_twice(void **state)
{
    (void)state;
    begin_small_program();
    next_call.kind = MEMORY_REGISTERED;
    allocated(3 * MIB);
    next_call.api = API_MALLOC;
    next_call.kind = MEMORY_HEAP;
    allocated(5 * MIB);
    end_recording();
    assert_int_equal(total("-a tx2"), 12 * MIB);
}

static void a_modelled_heap_adds_only_what_the_real_one_lacked(void **state)
{
    (void)state;
    begin_recording("r");
    next_call.api = API_MALLOC;
    next_call.kind = MEMORY_HEAP;
    allocated(8 * MIB);
    freed(0xdead);
    host_had(6 * MIB, 4 * MIB);
    end_recording();
    assert_int_equal(total("-a tx2 --limit 1GiB"), 12 * MIB);
}

static void contexts_are_as_measured_unless_the_model_knows_their_cost(void **state)
{
    (void)state;
    begin_recording("r");
    next_call.kind = MEMORY_CONTEXT;
    allocated(100 * MIB);
    next_call.kind = MEMORY_MODULE;
    allocated(7 * MIB);
    next_call.kind = MEMORY_VIRTUAL;
    allocated(MIB);
    host_had(0, 0);
    end_recording();
    json_t *result = expect_json(0, UNDER_TX2 "--json");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), MIB);
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), MIB);
    assert_int_equal(json_u64_at(result, "peak_total_bytes"), 108 * MIB);
    assert_int_equal(json_u64_at(result, "leaks.buffers"), 1);
    assert_int_equal(total("-a tx2 --context 40MiB"), 48 * MIB);
}

static void the_total_is_never_below_what_the_same_allocator_reported(void **state)
{
    (void)state;
    begin_recording("r");
    next_call.kind = MEMORY_DEVICE;
    next_call.observed_reserved_bytes = 30 * MIB;
    allocated(1);
    next_call.process = 2;
    next_call.observed_reserved_bytes = 20 * MIB;
    allocated(1);
    host_had(0, 0);
    end_recording();
    json_t *result = expect_json(1, "rtfit footprint r -a cuda-desktop --limit 49MiB --json");

    assert_int_equal(json_u64_at(result, "observed_peak_reserved_bytes"), 50 * MIB);
    assert_int_equal(json_u64_at(result, "peak_total_bytes"), 50 * MIB);
    assert_int_equal(total("-a tx2"), 4 * MIB);
}

static void missing_host_memory_is_not_zero(void **state)
{
    (void)state;
    begin_recording("r");
    allocated(100);
    end_recording();
    assert_not_shown("host memory was not recorded");
    assert_true(json_is_null(json_at(expect_json(0, UNDER_TX2 "--json"), "peak_total_bytes")));
    expect_status(0, "rtfit footprint r -a cuda-desktop --limit 1GiB");
    begin_recording("r");
    allocated(100);
    host_had(MIB, NOT_RECORDED);
    end_recording();
    assert_not_shown("lacks its part 'libraries'");
}

static void lost_events_pass_no_limit_but_a_remark_does(void **state)
{
    (void)state;
    begin_small_program();
    lost(1200, "the buffer was full");
    end_recording();
    assert_not_shown("r: 1,200 events lost: the buffer was full");
    begin_small_program();
    lost(NOT_RECORDED, "a static program was not traced");
    end_recording();
    assert_not_shown("a static program was not traced");
    begin_small_program();
    lost(0, "just a remark");
    end_recording();
    assert_contains(expect_status(0, UNDER_TX2 "--limit 1GiB").out, "just a remark");
}

static void a_failed_run_or_a_refused_request_passes_no_limit(void **state)
{
    (void)state;
    begin_small_program();
    next_run(RUN_FAILED);
    host_had(0, 0);
    end_recording();
    assert_not_shown("the program failed");
    begin_small_program();
    happened(ALLOCATION_REFUSED, 0, 3 * GIB);
    end_recording();
    assert_not_shown("refused 1 request, of up to 3 GiB");
}

static void a_free_of_an_unknown_pointer_is_named_and_frees_nothing(void **state)
{
    (void)state;
    begin_small_program();
    freed(0);
    freed(0xbad0);
    allocated(2 * MIB);
    end_recording();
    assert_not_shown("1 free of an unknown pointer, first 0xbad0");
    assert_int_equal(total("-a tx2"), 14 * MIB);
}

static void an_allocation_whose_free_was_missed_stays_counted(void **state)
{
    (void)state;
    begin_small_program();
    happened(ALLOCATION_MADE, allocated(4 * MIB), 4 * MIB);
    end_recording();
    assert_int_equal(total("-a tx2"), 20 * MIB);
    assert_contains(expect_status(0, UNDER_TX2).out, "at the address of a live one");
}

static void a_context_that_could_not_be_measured_must_be_given(void **state)
{
    (void)state;
    begin_small_program();
    next_call.kind = MEMORY_CONTEXT;
    allocated(NOT_RECORDED);
    end_recording();
    assert_not_shown("--context SIZE");
    expect_status(0, UNDER_TX2 "--limit 1GiB --context 100MiB");
}

static void with_no_figure_no_option_passes_the_limit(void **state)
{
    struct rtfit_error error;

    (void)state;
    assert_ok(recording_set_text(begin_recording("r"), PROPERTY_TRACED_APIS, "", &error), error);
    end_recording();
    json_t *result = expect_json(1, UNDER_TX2 "--limit 1GiB --accept-missing --json");

    assert_string_equal(json_string_at(result, "evidence"), "not recorded");
    assert_true(json_is_null(json_at(result, "peak_requested_bytes")));
    assert_true(json_is_null(json_at(result, "peak_reserved_bytes")));

    begin_small_program();
    freed(allocated(3 * MIB));
    end_recording();
    expect_status(0, "grep -v large_multiple $SOURCE/models/allocators/tx2.yaml > m");
    result = expect_json(1, "rtfit footprint r -a m --limit 1GiB --accept-missing --json");
    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 3 * MIB + 100);
    assert_true(json_is_null(json_at(result, "peak_reserved_bytes")));
    assert_contains(json_string_at(result, "missing.0"), "large_multiple, which is unknown");
    assert_contains(expect_status(0, "rtfit footprint r -a m").out, "not recorded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limit_is_on_the_total_to_the_byte),
        cmocka_unit_test(host_memory_counts_only_where_dram_is_shared),
        cmocka_unit_test(the_limit_must_hold_under_every_model),
        cmocka_unit_test(the_programs_own_pages_are_not_counted_twice),
        cmocka_unit_test(a_modelled_heap_adds_only_what_the_real_one_lacked),
        cmocka_unit_test(contexts_are_as_measured_unless_the_model_knows_their_cost),
        cmocka_unit_test(the_total_is_never_below_what_the_same_allocator_reported),
        cmocka_unit_test(missing_host_memory_is_not_zero),
        cmocka_unit_test(lost_events_pass_no_limit_but_a_remark_does),
        cmocka_unit_test(a_failed_run_or_a_refused_request_passes_no_limit),
        cmocka_unit_test(a_free_of_an_unknown_pointer_is_named_and_frees_nothing),
        cmocka_unit_test(an_allocation_whose_free_was_missed_stays_counted),
        cmocka_unit_test(a_context_that_could_not_be_measured_must_be_given),
        cmocka_unit_test(with_no_figure_no_option_passes_the_limit),
    };

    return RUN_TESTS(tests);
}
