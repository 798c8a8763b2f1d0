/* Gating CUDA on the stand-in driver. For each 8 threads vector_add moves three 32-byte sectors. */
#include "support/test.h"

#include <stdlib.h>

#include "base/clock.h"
#include "gpu/workloads/harness.h"
#include "target/privilege.h"

#define FINDER " -- $PROGRAMS/gpu-finder " WORKLOADS "/all.fatbin "
#define THREAD_BYTES UINT64_C(12)
#define GATE "rtfit run --json --gate-recording a.rtfit --gate-budget "

/* 1,024 threads, and a graph with 192 and then with 576. */
static int record_launches(void **state)
{
    setenv("STANDIN_CUDA_PTXAS", WORKLOADS "/ptxas", 1);
    return test_enter_scratch(state) ||
           run_command("rtfit record --event gpu --warmup 0 -n 1 -o a.rtfit" FINDER "1024 graph")
               .status;
}

static void kernels_and_graphs_are_charged_what_was_recorded(void **state)
{
    json_t *result = expect_json(0, GATE "1GiB/s" FINDER "1024 1024 graph");

    (void)state;
    assert_string_equal(json_string_at(result, "gate.api"), "cuda");
    assert_int_equal(json_u64_at(result, "gate.commands"), 4);
    assert_int_equal(json_u64_at(result, "gate.unrecorded_commands"), 0);
    assert_int_equal(json_u64_at(result, "gate.charged_bytes"),
                     THREAD_BYTES * (2 * 1024 + 2 * 576));
}

static void other_launches_are_charged_the_most_or_more(void **state)
{
    json_t *result = expect_json(0, GATE "1GiB/s" FINDER "256 old 4096");

    (void)state;
    assert_int_equal(json_u64_at(result, "gate.unrecorded_commands"), 3);
    assert_int_equal(json_u64_at(result, "gate.charged_bytes"),
                     THREAD_BYTES * (1024 + 1024 + 4096));
}

static void launches_wait_as_long_as_is_predicted(void **state)
{
    uint64_t start_ns = clock_now_ns();

    (void)state;
    /* A launch costs 300 ms, and the third waits for two, less the burst's 1 ms. */
    expect_json(0, GATE "40960B/s" FINDER "1024 1024 1024");
    assert_true(clock_now_ns() - start_ns >= 599 * NS_PER_MS);
    json_t *result = expect_json(0, "rtfit predict --json a.rtfit --gate --budget 4096B/s");

    /* At 3 s for the kernel and 1.6875 s for a graph, the last graph waits for one of each. */
    assert_in_range(json_u64_at(result, "predictions.0.typical_ns"), 4686 * NS_PER_MS,
                    4689 * NS_PER_MS + json_u64_at(result, "isolated_ns"));
    assert_true(json_u64_at(result, "predictions.0.worst_run_ns") >= 7687 * NS_PER_MS);
    assert_int_equal(json_u64_at(result, "accelerator.largest_command_bytes"), THREAD_BYTES * 1024);
    assert_string_equal(json_string_at(result, "accelerator.evidence"), "proxy");
}

/* The kernel that waits for the host would never end if the next launch blocked the host on it. */
static void the_gate_never_blocks_the_program(void **state)
{
    (void)state;
    assert_int_equal(
        json_u64_at(expect_json(0, GATE "1GiB/s" FINDER "await 1024 release"), "gate.commands"), 2);
}

static void every_way_to_launch_passes_the_gate(void **state)
{
    (void)state;
    for (const struct way *way = ways; way->arguments; way++) {
        json_t *result = expect_json(0, GATE "1GiB/s -- " PROGRAM " %s " SAMPLE, way->arguments);
        uint64_t commands = json_u64_at(result, "gate.commands");

        if (commands != way->launches)
            test_fail("%s: %s", way->arguments, json_dumps(result, 0));
    }
}

static void launches_are_recorded_beside_a_cpus_counter(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_status(
        0,
        "rtfit record --event page-faults --accelerator-event gpu --warmup 0 -n 1 -o b.rtfit" FINDER
        "1024 256");
    json_t *result = expect_json(0, "rtfit predict --json b.rtfit --qos 500MHz,32B --budget 99ev");

    assert_string_equal(json_string_at(result, "event"), "page-faults");
    assert_int_equal(json_u64_at(result, "predictions.0.budget_events"), 99);
    assert_int_equal(json_u64_at(result, "accelerator.read_bytes"), 8 * (1024 + 256));
    assert_int_equal(json_u64_at(result, "accelerator.phases"), 2);
    expect_error(0, "of its accelerator: these are the kernels' requests", "rtfit predict b.rtfit");
    expect_status(0, "rtfit record --event page-faults --warmup 0 -n 1 -o c.rtfit -- true");
    expect_error(2, "nothing of an accelerator was recorded",
                 "rtfit predict c.rtfit --qos 500MHz,32B");
    expect_error(2, "the same --accelerator-event", "rtfit predict b.rtfit c.rtfit");
}

static void what_can_get_past_is_counted(void **state)
{
    (void)state;
    expect_error(0, "the limit did not hold", GATE "1GiB/s" FINDER "1024 deep");
    expect_error(0, "nothing was gated: no CUDA command", GATE "1GiB/s" FINDER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_and_graphs_are_charged_what_was_recorded),
        cmocka_unit_test(other_launches_are_charged_the_most_or_more),
        cmocka_unit_test(launches_wait_as_long_as_is_predicted),
        cmocka_unit_test(the_gate_never_blocks_the_program),
        cmocka_unit_test(every_way_to_launch_passes_the_gate),
        cmocka_unit_test(launches_are_recorded_beside_a_cpus_counter),
        cmocka_unit_test(what_can_get_past_is_counted),
    };

    return cmocka_run_group_tests(tests, record_launches, test_leave_scratch);
}
