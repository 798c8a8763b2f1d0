/* `diff`, on made-up programs with one known change each. */
#include <string.h>

#include "made.h"

#define DIFF "rtfit diff --json "

static int set_up(void **state)
{
    int failed = test_enter_scratch(state);

    make_recording("old", (struct made){0});
    return failed;
}

static json_t *figure(json_t *result, const char *name)
{
    json_t *figures = json_at(result, "figures");

    for (size_t i = 0; i < json_array_size(figures); i++) {
        if (strcmp(json_string_at(json_array_get(figures, i), "name"), name) == 0)
            return json_array_get(figures, i);
    }
    test_fail("there is no figure '%s'", name);
}

static void a_program_whose_lines_moved_is_the_same(void **state)
{
    (void)state;
    make_recording("new", (struct made){.site = "make_frame at app.c:77"});
    json_t *result = expect_json(0, DIFF "old new --threshold 0%%");

    assert_true(json_is_true(json_at(result, "holds")));
    assert_int_equal(json_u64_at(figure(result, "total"), "new_bytes"), 18 * MIB);
    assert_string_equal(json_string_at(figure(result, "bound"), "finding"), "same");
    assert_int_equal(json_array_size(json_at(result, "sites")), 0);
}

static void a_buffer_in_one_run_is_found_at_its_call_site(void **state)
{
    (void)state;
    make_recording("new", (struct made){.brief_bytes = 4 * MIB});
    json_t *result = expect_json(1, DIFF "old new --threshold 49%%");

    assert_int_equal(json_u64_at(figure(result, "reserved"), "new_bytes"), 12 * MIB);
    assert_string_equal(json_string_at(figure(result, "reserved"), "verdict"), "violated");
    assert_string_equal(json_string_at(figure(result, "total"), "verdict"), "holds");
    assert_contains(json_string_at(result, "sites.0.name"), "scratch at app.c:40");
    assert_int_equal(json_u64_at(result, "sites.0.new_bytes"), 4 * MIB);
    expect_status(0, DIFF "old new --threshold 50%%");
    expect_status(0, DIFF "old new --threshold footprint=50%% --threshold 0%%");
    expect_status(0, DIFF "new old --threshold 0%%");
    const char *text = expect_status(0, "rtfit diff old new").out;

    assert_contains(text, "+4 MiB  +50.0%");
    assert_contains(text, "from main at app.c:9");
}

static void more_traffic_is_found_in_its_stretch_and_raises_the_bound(void **state)
{
    (void)state;
    make_recording("new", (struct made){.burst_reads = 200, .burst_at = 400, .burst_samples = 100});
    json_t *result = expect_json(1, DIFF "old new --threshold bound=10%% --budget 500ev");

    assert_int_equal(json_u64_at(figure(result, "reads"), "new_bytes"), 120000 * 64);
    assert_string_equal(json_string_at(figure(result, "reads"), "verdict"), "no requirement");
    assert_string_equal(json_string_at(figure(result, "writes"), "finding"), "same");
    /* 40 more periods, at 500 reads each. */
    assert_int_equal(json_u64_at(figure(result, "bound"), "old_ns"), 201100 * NS_PER_US);
    assert_int_equal(json_u64_at(figure(result, "bound"), "new_ns"), 241100 * NS_PER_US);
    assert_int_equal(json_array_size(json_at(result, "stretches")), 1);
    assert_contains(json_string_at(result, "stretches.0.name"), "reads from 40 ms to 50 ms");
    assert_int_equal(json_u64_at(result, "stretches.0.new_bytes"), 30000 * 64);
    expect_status(1, DIFF "old new --threshold bound=10%%");
}

static void growth_within_the_spread_passes_with_a_warning(void **state)
{
    (void)state;
    /* The runs read 100,000 to 190,000 lines, so the middle eight span 70,000. */
    make_recording("noisy", (struct made){.drift = 10});
    make_recording("new", (struct made){.drift = 10, .burst_reads = 70, .burst_samples = 1000});
    json_t *result = expect_json(0, DIFF "noisy new --threshold traffic=5%%");

    assert_int_equal(json_u64_at(figure(result, "reads"), "spread_bytes"), 70000 * 64);
    assert_string_equal(json_string_at(figure(result, "reads"), "finding"), "within spread");
    expect_error(0, "reads grew past the threshold", DIFF "noisy new --threshold traffic=5%%");
    expect_status(1, DIFF "noisy new --threshold traffic=5%% --ignore-spread");
    make_recording("new", (struct made){.drift = 10, .burst_reads = 71, .burst_samples = 1000});
    expect_status(1, DIFF "noisy new --threshold traffic=5%%");
}

static void a_kernel_and_its_buffer_are_named(void **state)
{
    (void)state;
    make_recording("a", (struct made){.runs = 1, .kernel = "_Z4blurPf", .sectors = 90});
    make_recording("b", (struct made){.runs = 1, .kernel = "_Z4blurPf", .sectors = 190});
    json_t *result = expect_json(1, DIFF "a b --threshold 99%%");

    assert_int_equal(json_u64_at(figure(result, "accelerator"), "new_bytes"), 2 * 200 * 32);
    assert_true(json_is_null(json_at(figure(result, "accelerator"), "spread_bytes")));
    assert_string_equal(json_string_at(result, "kernels.0.name"), "blur(float*)");
    assert_int_equal(json_u64_at(result, "kernels.0.old_bytes"), 2 * 100 * 32);
    assert_string_equal(json_string_at(result, "buffers.0.name"), "make_frame at app.c:12");
}

static void missing_evidence_passes_no_threshold(void **state)
{
    (void)state;
    make_recording("blind", (struct made){.runs = 1, .no_traffic = true});
    make_recording("lossy", (struct made){.runs = 1, .lost_events = 3});
    assert_string_equal(json_string_at(expect_json(1, DIFF "old blind --threshold 5%%"), "verdict"),
                        "not shown");
    expect_status(0, DIFF "old blind --threshold footprint=5%%");
    expect_status(1, DIFF "blind blind --threshold bound=5%%");
    assert_contains(expect_status(1, "rtfit diff old lossy --threshold 5%%").out, "3 events lost");
}

static void recordings_that_do_not_compare_are_refused(void **state)
{
    (void)state;
    make_recording("new", (struct made){.runs = 1, .emulated = true});
    expect_error(2, "new ran under the cache model's emulator", DIFF "old new");
    make_recording("new", (struct made){.runs = 1, .event = "r19"});
    expect_error(2, "different events (r17, then r19)", DIFF "old new");
    make_recording("a", (struct made){.runs = 1, .no_traffic = true});
    make_recording("b", (struct made){.runs = 1, .no_memory = true});
    expect_error(2, "neither traffic nor memory in common", DIFF "a b");
    expect_error(2, "give two recordings", DIFF "old");
    expect_error(2, "none of footprint, traffic and bound", DIFF "old old --threshold speed=5%%");
    make_recording("new", (struct made){"./app -v", .runs = 1});
    expect_error(0, "differ in the command line", DIFF "old new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_whose_lines_moved_is_the_same),
        cmocka_unit_test(a_buffer_in_one_run_is_found_at_its_call_site),
        cmocka_unit_test(more_traffic_is_found_in_its_stretch_and_raises_the_bound),
        cmocka_unit_test(growth_within_the_spread_passes_with_a_warning),
        cmocka_unit_test(a_kernel_and_its_buffer_are_named),
        cmocka_unit_test(missing_evidence_passes_no_threshold),
        cmocka_unit_test(recordings_that_do_not_compare_are_refused),
    };

    return cmocka_run_group_tests(tests, set_up, test_leave_scratch);
}
