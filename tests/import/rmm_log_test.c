#include "base/array.h"
#include "support/test.h"

#define HEADER "Thread,Time,Action,Pointer,Size,Stream\n"

static json_t *footprint_of(const char *text)
{
    write_text_file("log", text);
    return expect_json(0, "rtfit footprint log --allocator tx2 --calls --json");
}

static void assert_refused(const char *text, const char *message)
{
    write_text_file("log", text);
    expect_error(2, message, "rtfit footprint log");
}

static void a_log_is_replayed_across_midnight_and_past_4_gib(void **state)
{
    (void)state;
    json_t *result = footprint_of(HEADER "7,23:59:59.900000,allocate,0x7f00,5368709120,0x0\n"
                                         "8,23:59:59.899999,allocate,(nil),0,0x5\n"
                                         "7,00:00:00.100000,allocate,0x8f00,1,0\n"
                                         "7,00:00:00.200000,free,0x7f00,5368709120,0x0\n");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 5368709121);
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 5368709120 + 2097152);
    assert_int_equal(json_u64_at(result, "calls.1.time_ns"), 200000000);
    assert_int_equal(json_u64_at(result, "leaks.requested_bytes"), 1);
}

static void a_log_reads_the_same_as_a_spreadsheet_saves_it(void **state)
{
    static const char *const forms[] = {
        "\xef\xbb\xbf" HEADER "1,10:00:00.5,allocate,0xa0,300,0x0\r\n1,10:00:01,free,0xA0,300,0x0",
        "Run 4;;\n\nTHREAD;TIME;ACTION;POINTER;SIZE;STREAM\n1;10:00:00,5;Allocate;0xa0;300;0x0\n"
        ";;;;;\n1;10:00:01,0;Free;0xa0;300;0x0;\n",
        "\"Size\"\t\"Action\"\t\"Time\"\t\"Pointer\"\n\"300\"\tallocate\t10:00:00.50\t160\n"
        "# done\n300.0\tfree\t10:00:01\t0xa0\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        json_t *result = footprint_of(forms[i]);

        assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 300);
        assert_int_equal(json_u64_at(result, "calls.1.time_ns"), 500000000);
        assert_int_equal(json_u64_at(result, "leaks.buffers"), 0);
    }
}

static void thousands_exponents_and_a_total_are_read(void **state)
{
    (void)state;
    json_t *result = footprint_of(HEADER "1,10:00:00,allocate,0xa0,\"2,000\",0x0\n"
                                         "1,10:00:00,allocate,0xb0,\"3,000,000\",0x0\n"
                                         "1,10:00:00,allocate,0xc0,1.024E+03,0x0\n"
                                         "Total,,,,\"3,003,024\",\n");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 3003024);
}

static void a_failed_allocation_and_an_unknown_free_are_missing_evidence(void **state)
{
    (void)state;
    json_t *result = footprint_of(HEADER "1,10:00:00,allocate failure,(nil),4096,0x0\n"
                                         "1,10:00:00,free,0xa0,64,0x0\n");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 0);
    assert_contains(json_string_at(result, "missing.0"), "refused 1 request, of up to 4 KiB");
    assert_contains(json_string_at(result, "missing.1"), "unknown pointer, first 0xa0");
    expect_status(1, "rtfit footprint log --limit 1GiB");
}

static void a_spoilt_row_is_named(void **state)
{
    (void)state;
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,10", "log:2: the row has 5 cells");
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,1,024,0x0\n", "the row has 7 cells");
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,1.000,0x0\n", "log:2: '1.000' is ambiguous");
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,1.2E+09,0x0\n", "Size is '1.2E+09', which has");
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,-5,0x0\n", "Size is '-5'");
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,,0x0\n", "Size is ''");
    assert_refused(HEADER "1,10:00:00,allocate,0xa0,99999999999999999999,0x0\n", "Size is");
    assert_refused(HEADER "1,10:00:00,grow,0xa0,1,0x0\n", "Action is 'grow'");
    assert_refused(HEADER "1,noon,free,0xa0,1,0x0\n", "Time is 'noon'");
    assert_refused(HEADER "#VALUE!,10:00:00,allocate,0xa0,1,0x0\n", "Thread is '#VALUE!'");
    assert_refused(HEADER, "no rows");
}

static void a_log_that_rmm_wrote_is_read(void **state)
{
    (void)state;
    test_needs_data();
    json_t *result = expect_json(0, "rtfit footprint $DATA/allocations/rmm-log.csv --json");

    assert_int_equal(json_u64_at(result, "peak_requested_bytes"), 1024);
    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 2097152);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_is_replayed_across_midnight_and_past_4_gib),
        cmocka_unit_test(a_log_reads_the_same_as_a_spreadsheet_saves_it),
        cmocka_unit_test(thousands_exponents_and_a_total_are_read),
        cmocka_unit_test(a_failed_allocation_and_an_unknown_free_are_missing_evidence),
        cmocka_unit_test(a_spoilt_row_is_named),
        cmocka_unit_test(a_log_that_rmm_wrote_is_read),
    };

    return RUN_TESTS(tests);
}
