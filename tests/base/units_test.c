#include "support/test.h"

#include "base/array.h"
#include "base/number.h"
#include "base/units.h"

typedef bool parser(const char *text, uint64_t *value, struct rtfit_error *error);

static void quantities_are_parsed_exactly(void **state)
{
    static const struct {
        parser *parse;
        const char *text;
        uint64_t value;
    } cases[] = {
        {parse_bytes, "512MiB", 536870912},
        {parse_bytes, "1.5GB", 1500000000},
        {parse_bytes, " 1,5 gib ", 1610612736},
        {parse_bytes, "0,125KiB", 128},
        {parse_bytes, "5TiB", 5497558138880},
        {parse_duration, "250us", 250000},
        {parse_duration, "0.1 ms", 100000},
        {parse_duration, "2.000000001s", 2000000001},
        {parse_bandwidth, "200 MiB/s", 209715200},
        {parse_bandwidth, "200\u00a0MiB/s\u202f", 209715200},
        {parse_bandwidth, "1,500,000 B/s", 1500000},
        {parse_bandwidth, "1.500,5 kB/s", 1500500},
        {parse_bytes, "1 500 MB", 1500000000},
        {parse_bytes, "1'048'576B", 1048576},
        {parse_duration, "1.5e-3s", 1500000},
        {parse_duration, "0.30000000000000004441s", 300000000},
        {parse_events, "3e3ev", 3000},
        {parse_frequency, "1.2GHz", 1200000000},
        {parse_events, "3000ev", 3000},
        {parse_percent, "2.5%", 25000},
        {parse_percent, "5", 50000},
        {parse_count, "0", 0},
    };
    struct rtfit_error error;
    uint64_t value;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(cases[i].parse(cases[i].text, &value, &error), error);
        assert_int_equal(value, cases[i].value);
    }
}

static void unclear_quantities_are_refused_with_the_cause(void **state)
{
    static const struct {
        parser *parse;
        const char *text;
        const char *cause;
    } cases[] = {
        {parse_bytes, "512", "has no unit"},
        {parse_bytes, "512M", "'M' is not a unit"},
        {parse_bytes, "-1MiB", "is not a size"},
        {parse_bytes, "1,500MB", "ambiguous"},
        {parse_bytes, "99999999TiB", "too large"},
        {parse_bytes, "99999999999999999999999B", "is not a size"},
        {parse_bandwidth, "200Mb/s", "'Mb/s' is not a unit"},
        {parse_bandwidth, "200MiB", "'MiB' is not a unit"},
        {parse_duration, "", "is not a time"},
        {parse_count, "1.000", "not a whole number"},
        {parse_count, "1,0", "not a whole number"},
        {parse_bytes, "1,50,000B", "is not a unit"},
        {parse_bytes, "1 50MB", "is not a unit"},
        {parse_bytes, "1e999B", "too large"},
        {parse_events, "1.5ev", "not a whole number"},
    };
    struct rtfit_error error;
    uint64_t value;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(cases[i].parse(cases[i].text, &value, &error));
        assert_contains(error.message, cases[i].cause);
    }
}

static void quantities_are_printed_in_human_units(void **state)
{
    (void)state;
    assert_string_equal(format_bytes(0).text, "0 B");
    assert_string_equal(format_bytes(1484912).text, "1.416 MiB");
    assert_string_equal(format_bytes(NOT_RECORDED).text, "not recorded");
    assert_string_equal(format_duration(40000000).text, "40 ms");
    assert_string_equal(format_bandwidth(209715200).text, "200 MiB/s");
    assert_string_equal(format_count(1484912).text, "1,484,912");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_parsed_exactly),
        cmocka_unit_test(unclear_quantities_are_refused_with_the_cause),
        cmocka_unit_test(quantities_are_printed_in_human_units),
    };

    return RUN_TESTS(tests);
}
