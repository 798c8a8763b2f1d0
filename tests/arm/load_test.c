/* rtfit load with aarch64's vector stores. */
#include "arm/guest.h"
#include "base/clock.h"

#define SETUP_LINES 1024
#define LINES 65536
/* Eight words in each of the first two lines and the last four. */
#define SIX_FULL_LINES "8800000000000000000000000000000000000000000000000000000000008888\n"

static void stores_fill_whole_lines_and_no_others(void **state)
{
    (void)state;
    assert_string_equal(guest_status(0, "load/stores").out, SIX_FULL_LINES SIX_FULL_LINES);
}

static void assert_traffic(const char *name, uint64_t reads, uint64_t writes)
{
    json_t *result = guest_json(0, name);

    assert_int_equal(json_u64_at(result, "runs.0.read_events"), SETUP_LINES + reads);
    assert_int_equal(json_u64_at(result, "runs.0.write_events"), SETUP_LINES + writes);
}

static void record_sees_the_traffic_of_each_pattern(void **state)
{
    (void)state;
    assert_traffic("load/read", LINES, 0);
    assert_traffic("load/write", LINES, LINES);
    assert_traffic("load/non-temporal", 0, LINES);
    assert_traffic("load/chase", LINES, 0);
}

/* 4 MiB at 100 MiB/s, by the machine's own clock, which counts instructions. */
static void a_rate_is_kept(void **state)
{
    (void)state;
    assert_in_range(json_u64_at(guest_json(0, "load/paced"), "threads.0.wall_ns"), 39 * NS_PER_MS,
                    41 * NS_PER_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_fill_whole_lines_and_no_others),
        cmocka_unit_test(record_sees_the_traffic_of_each_pattern),
        cmocka_unit_test(a_rate_is_kept),
    };

    return RUN_TESTS(tests);
}
