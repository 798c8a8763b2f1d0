/* Which launches are instrumented, and what a tool is told. vector_add reads 8 bytes a thread. */
#include <inttypes.h>

#include "../executor/machine.h"
#include "commands.h"

static void expect_read_bytes(json_t *run, const uint64_t *threads, size_t count)
{
    json_t *results = json_at(run, "results");

    assert_int_equal(json_array_size(results), count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(json_u64_at(json_array_get(results, i), "read_bytes"), 8 * threads[i]);
}

static void every_callback_runs_in_order(void **state)
{
    (void)state;
    expect_status(0, RUN "--no-cache -o said " ODD_TOOL "--" FINDER "300 96 reset 64");
    assert_string_equal(expect_status(0, "cat said").out,
                        "start\ncontext_start\ncopy of 32768\ncopied with 0\n"
                        "instrument\n16 of 16 records with 300\n0 of 0 records with 96\n"
                        "context_end\ncontext_start\ncopy of 32768\ncopied with 0\n"
                        "instrument\n8 of 8 records with 64\ncontext_end\nend\n");
}

/* The hooks do not export cuMemcpyHtoD, with which this program sets one word. */
static void callbacks_see_calls_that_are_linked(void **state)
{
    (void)state;
    expect_error(0, "copy of 4\ncopied with 0\n",
                 RUN ODD_TOOL "-- $PROGRAMS/gpu-workloads " WORKLOADS "/all.fatbin module_globals");
}

static void a_tool_finds_the_windows_of_shared_and_local_memory(void **state)
{
    char expected[64];

    (void)state;
    snprintf(expected, sizeof(expected), "shared %#" PRIx64 ", local %#" PRIx64 "\n", SHARED_WINDOW,
             LOCAL_WINDOW);
    expect_error(0, expected, WITH_PTXAS RUN ODD_TOOL "--option windows=yes --" FINDER "8");
    expect_error(0, expected, ON_HOPPER RUN ODD_TOOL "--option windows=yes --" FINDER "8");
    expect_error(0, "cannot find the addresses of shared and local memory",
                 "STANDIN_CUDA_PTXAS=false " RUN ODD_TOOL "--option windows=yes --" FINDER "8");
}

static void sampling_takes_the_launches_asked_for(void **state)
{
    json_t *run = expect_json(0, RUN "--json --tool traffic --skip 1 --every 2 --limit 2 --" FINDER
                                     "1 2 3 4 5 6 7");

    (void)state;
    expect_read_bytes(run, (uint64_t[]){2, 4}, 2);
    assert_int_equal(json_u64_at(run, "unsampled_launches"), 5);
}

static void filters_choose_kernels_and_say_when_none_is_left(void **state)
{
    (void)state;
    expect_error(0, "instrumented 1 of 1 launch",
                 "rtfit gpu run --tool instr-count --kernel 'vec*' --" FINDER "8");
    expect_error(0, "nothing was instrumented: --kernel and --exclude match no kernel",
                 RUN "--tool instr-count --exclude '*add' --" FINDER "8");
    expect_error(0, "nothing was instrumented: --skip",
                 RUN "--tool instr-count --skip 1 --" FINDER "8");
}

static void each_node_of_a_graph_has_its_own_counts_also_after_an_update(void **state)
{
    (void)state;
    expect_read_bytes(expect_json(0, RUN "--json --tool traffic --" FINDER "graph"),
                      (uint64_t[]){64, 128, 64, 512}, 4);
    expect_read_bytes(
        expect_json(0, RUN "--json --tool traffic --option attribution=exact --" FINDER "graph"),
        (uint64_t[]){64, 128, 64, 512}, 4);
}

static void child_graphs_and_whole_updates_are_followed(void **state)
{
    (void)state;
    expect_read_bytes(expect_json(0, RUN "--json --tool traffic --" FINDER "nested"),
                      (uint64_t[]){32, 96, 160, 320}, 4);
}

static void traffic_names_each_buffer_and_its_call_site(void **state)
{
    json_t *run = expect_json(0, RUN "--json --tool traffic --" FINDER "1000");

    (void)state;
    assert_int_equal(json_u64_at(run, "results.0.buffers.0.read_sectors"), 2 * 125);
    assert_int_equal(json_u64_at(run, "results.0.buffers.0.written_sectors"), 0);
    assert_int_equal(json_u64_at(run, "results.0.buffers.1.written_bytes"), 4000);
    assert_contains(json_string_at(run, "results.0.buffers.1.call_site"), "make_buffers at");
}

static void expect_amounts(json_t *amounts, const uint64_t expected[4])
{
    const char *keys[] = {"read_sectors", "read_bytes", "written_sectors", "written_bytes"};

    for (size_t i = 0; i < 4; i++)
        assert_int_equal(json_u64_at(amounts, keys[i]), expected[i]);
}

/* The figures are worked out from odd_accesses.ptx, for 8 warps. */
static void traffic_counts_prefetches_bulk_copies_and_the_stack(void **state)
{
    json_t *result =
        json_at(expect_json(0, ON_HOPPER RUN "--json --tool traffic --" ODD_ACCESSES), "results.0");
    /* Loads, two lines a warp, the generic load, the bulk prefetch, and a copy that is offset. */
    const uint64_t input[] = {32 + 8 * 2 * 4 + 8 + 16 + 9, 1024 + 8 * 2 * 128 + 244 * 8 + 512 + 256,
                              0, 0};
    /* Stores, the bulk copy, and the reduction on both sides. */
    const uint64_t output[] = {2, 64, 32 + 32 + 2, 1024 + 1024 + 64};
    /* Two words each, of eight threads to a sector. */
    const uint64_t local[] = {2 * 2, 12 * 8, 2 * 256 / 8, 256 * 8};

    (void)state;
    expect_amounts(json_at(result, "buffers.0"), input);
    expect_amounts(json_at(result, "buffers.1"), output);
    expect_amounts(json_at(result, "local"), local);
    assert_int_equal(json_u64_at(result, "read_sectors"), input[0] + output[0] + local[0]);
    assert_int_equal(json_array_size(json_at(result, "uncounted")), 1);
    assert_string_equal(json_string_at(result, "uncounted.0.opcode"), "UTMAPF");
}

static void the_sampled_histogram_runs_each_shape_once(void **state)
{
    json_t *run = expect_json(0, RUN "--json --tool opcode-hist --option mode=sampled --" FINDER
                                     "256 512 256");

    (void)state;
    assert_int_equal(json_u64_at(run, "declined_launches"), 1);
    assert_true(json_is_false(json_at(run, "results.1.estimated")));
    assert_true(json_is_true(json_at(run, "results.2.estimated")));
    assert_int_equal(json_u64_at(run, "results.2.opcodes.FADD") % 8, 0);
    assert_true(json_equal(json_at(run, "results.0.opcodes"), json_at(run, "results.2.opcodes")));
}

static void accel_sim_gets_a_file_for_each_launch(void **state)
{
    (void)state;
    expect_status(0,
                  RUN "--tool mem-trace --option format=accel-sim --option folder=traces --" FINDER
                      "graph");
    assert_string_equal(
        expect_status(0, "cd traces && grep -c '^warp = ' $(cat kernelslist.g)").out,
        "kernel-1.traceg:8\nkernel-2.traceg:8\nkernel-3.traceg:8\nkernel-4.traceg:16\n");
}

/* Whole lines, but for the addresses, which differ from run to run. */
static void accel_sim_lines_are_those_of_a_real_gpu(void **state)
{
    const char *lines = "grep '^0' | sed 's/0x[0-9a-f]*//' | sort | uniq -c";

    (void)state;
    test_needs_data();
    expect_status(0, "STANDIN_CUDA_SM=80 " RUN "--tool mem-trace --option format=accel-sim -o ours "
                     "-- $PROGRAMS/gpu-workloads -n 50000 " WORKLOADS
                     "/all.cuda13.sm_80.O3.cubin vector_add");
    expect_status(0,
                  "cat ours | %s > a && cat $DATA/gpu-traces/vectoradd-sm80.traceg | %s > b && "
                  "test -s a && diff a b",
                  lines, lines);
}

static void a_rewrite_is_cached_for_its_options_alone(void **state)
{
    const char *run = RUN "--cache rewrites " ODD_TOOL;

    (void)state;
    expect_error(0, "instrument\n", "%s --" FINDER "8", run);
    struct outcome again = expect_status(0, "%s --" FINDER "8", run);

    assert_null(strstr(again.err, "instrument\n"));
    assert_contains(again.err, "8 of 8 records");
    expect_error(0, "instrument\n", "%s --option fault=none --" FINDER "8", run);
}

static void a_second_process_gets_a_file_of_its_own(void **state)
{
    (void)state;
    expect_error(0, "instrumented 2 of 2",
                 RUN "--tool instr-count -o counts -- sh -c '" FINDER "8;" FINDER "8'");
    assert_string_equal(expect_status(0, "cat counts counts.* | grep -c '^launch 0'").out, "2\n");
}

static void results_can_stream_through_a_named_pipe(void **state)
{
    (void)state;
    assert_string_equal(expect_status(0, "mkfifo pipe && { grep -c LDG pipe & timeout 60 " RUN
                                         "--tool mem-trace -o pipe --" FINDER "64; wait; }")
                            .out,
                        "4\n");
}

static void the_tutorial_builds_and_runs_as_written(void **state)
{
    (void)state;
    expect_status(
        0, "cc -shared -fPIC -I $SOURCE/include $SOURCE/examples/gpu-tool/branches.c -L " BUILD_DIR
           "/lib/rtfit -lrtfit-gpu -o branches.so");
    /* An sm_87 kernel begins with a branch that the executor has every other warp take. */
    expect_error(0, "vector_add /*0010*/: 128 of 256 threads branch",
                 RUN "--tool ./branches.so --" FINDER "8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_callback_runs_in_order),
        cmocka_unit_test(callbacks_see_calls_that_are_linked),
        cmocka_unit_test(a_tool_finds_the_windows_of_shared_and_local_memory),
        cmocka_unit_test(sampling_takes_the_launches_asked_for),
        cmocka_unit_test(filters_choose_kernels_and_say_when_none_is_left),
        cmocka_unit_test(each_node_of_a_graph_has_its_own_counts_also_after_an_update),
        cmocka_unit_test(child_graphs_and_whole_updates_are_followed),
        cmocka_unit_test(traffic_names_each_buffer_and_its_call_site),
        cmocka_unit_test(traffic_counts_prefetches_bulk_copies_and_the_stack),
        cmocka_unit_test(the_sampled_histogram_runs_each_shape_once),
        cmocka_unit_test(accel_sim_gets_a_file_for_each_launch),
        cmocka_unit_test(accel_sim_lines_are_those_of_a_real_gpu),
        cmocka_unit_test(a_rewrite_is_cached_for_its_options_alone),
        cmocka_unit_test(a_second_process_gets_a_file_of_its_own),
        cmocka_unit_test(results_can_stream_through_a_named_pipe),
        cmocka_unit_test(the_tutorial_builds_and_runs_as_written),
    };

    return RUN_TESTS(tests);
}
