/*
 * Every tool through `gpu run`, on every kernel. The program checks its outputs against the CPU's,
 * and a tool's figures must be those that the executor took from a run without it.
 */
#include <string.h>

#include "accesses.h"
#include "harness.h"

/* The run without a tool. */
static struct {
    int sm;
    json_t *counts;
    struct buffers buffers;
} plain;

static int run_plain(int sm)
{
    plain.sm = sm;
    run_command("rm -f counts accesses");
    plain.buffers = buffers_in(
        expect_status(
            0,
            "STANDIN_CUDA_SM=%d STANDIN_CUDA_COUNTS=counts STANDIN_CUDA_ACCESSES=accesses " PROGRAM
            " " CUBIN,
            sm, sm)
            .out);
    plain.counts = read_json_lines("counts");
    return json_array_size(plain.counts) != KERNEL_COUNT;
}

static int begin_sm_87(void **state)
{
    return test_enter_scratch(state) || run_plain(87);
}

static int begin_sm_90(void **state)
{
    (void)state;
    return run_plain(90);
}

static int end_sm_87(void **state)
{
    (void)state;
    json_decref(plain.counts);
    return 0;
}

static int end_sm_90(void **state)
{
    json_decref(plain.counts);
    return test_leave_scratch(state);
}

/* Leaves the tool's results in the file "results". */
static struct buffers run_tool(const char *tool)
{
    struct outcome outcome = expect_status(
        0,
        "STANDIN_CUDA_SM=%d rtfit gpu run --no-cache --json -o results --tool %s -- " PROGRAM
        " " CUBIN,
        plain.sm, tool, plain.sm);

    if (!strstr(outcome.out, "\"unpatched\": []") || !strstr(outcome.out, "\"lost_records\": 0,"))
        test_fail("%s left something out:\n%.1500s", tool, outcome.out);
    assert_int_equal(count_of(outcome.err, "\nok "), KERNEL_COUNT);
    return buffers_in(outcome.err);
}

static uint64_t sum_at(json_t *counts, const char *const *paths)
{
    uint64_t sum = 0;

    for (; *paths; paths++)
        sum += json_u64_at(counts, *paths);
    return sum;
}

/* A tool's figure, and those of the executor that add up to it. */
struct figure {
    const char *key;
    const char *parts[4];
};

static void expect_figures(const char *tool, const struct figure *figures)
{
    run_tool(tool);
    json_t *results = read_json_lines("results");

    assert_int_equal(json_array_size(results), KERNEL_COUNT);
    for (size_t i = 0; i < KERNEL_COUNT; i++) {
        json_t *result = json_array_get(results, i), *counts = json_array_get(plain.counts, i);

        assert_string_equal(json_string_at(result, "kernel"), json_string_at(counts, "kernel"));
        for (const struct figure *figure = figures; figure->key; figure++) {
            unsigned long long got = json_u64_at(result, figure->key);
            unsigned long long expected = sum_at(counts, figure->parts);

            if (got != expected)
                test_fail("%s on %s: %s is %llu, not %llu", tool, json_string_at(counts, "kernel"),
                          figure->key, got, expected);
        }
    }
    json_decref(results);
}

static void instr_count_equals_the_executors(void **state)
{
    const struct figure warps[] = {{"warp_instructions", {"warp_instructions"}}, {0}};
    const struct figure threads[] = {{"thread_instructions", {"thread_instructions"}}, {0}};

    (void)state;
    expect_figures("instr-count", warps);
    expect_figures("instr-count --option unit=threads", threads);
    expect_figures("instr-count --option path=call", warps);
}

static void traffic_equals_the_executors(void **state)
{
    const struct figure figures[] = {
        {"read_sectors", {"loads.sectors", "atomics.sectors", "local_loads.sectors"}},
        {"local.read_sectors", {"local_loads.sectors"}},
        {"read_bytes", {"loads.bytes", "atomics.bytes", "local_loads.bytes"}},
        {"local.read_bytes", {"local_loads.bytes"}},
        {"written_sectors", {"stores.sectors", "atomics.sectors", "local_stores.sectors"}},
        {"local.written_sectors", {"local_stores.sectors"}},
        {"written_bytes", {"stores.bytes", "atomics.bytes", "local_stores.bytes"}},
        {"local.written_bytes", {"local_stores.bytes"}},
        {0},
    };

    (void)state;
    expect_figures("traffic", figures);
    expect_figures("traffic --option path=call", figures);
}

static void mem_divergence_equals_the_executors(void **state)
{
    const struct figure figures[] = {
        {"accesses", {"loads.requests", "stores.requests", "atomics.requests"}},
        {"sectors", {"loads.sectors", "stores.sectors", "atomics.sectors"}},
        {0},
    };

    (void)state;
    expect_figures("mem-divergence", figures);
}

static void opcode_hist_equals_the_executors(void **state)
{
    (void)state;
    run_tool("opcode-hist");
    json_t *results = read_json_lines("results");

    assert_int_equal(json_array_size(results), KERNEL_COUNT);
    for (size_t i = 0; i < KERNEL_COUNT; i++) {
        json_t *got = json_at(json_array_get(results, i), "opcodes");
        json_t *expected = json_at(json_array_get(plain.counts, i), "opcodes"), *counts;
        const char *opcode;

        assert_int_equal(json_object_size(got), json_object_size(expected));
        json_object_foreach(expected, opcode, counts)
            assert_int_equal(json_integer_value(json_object_get(got, opcode)),
                             json_u64_at(counts, "warp_instructions"));
    }
    json_decref(results);
}

static void expect_trace(const char *tool)
{
    struct buffers buffers = run_tool(tool);
    struct trace got = read_tool_trace("results", &buffers);
    struct trace expected = read_executor_trace("accesses", &plain.buffers);

    assert_same_trace(&got, &expected);
}

static void mem_trace_equals_the_executors(void **state)
{
    (void)state;
    expect_trace("mem-trace");
    expect_trace("mem-trace --option path=call");
}

/* Each thread of vector_add stores to its own word of the output. */
static void expect_store_address(json_t *record, const struct buffers *buffers)
{
    uint64_t thread = 256 * json_u64_at(record, "block.0") + 32 * json_u64_at(record, "warp");
    const char *name;
    json_t *values;
    size_t matches = 0;

    json_object_foreach(json_at(record, "registers"), name, values)
    {
        for (size_t lane = 0; lane < json_array_size(values); lane++)
            matches += json_integer_value(json_array_get(values, lane)) ==
                       (uint32_t)(buffers->starts[2] + 4 * (thread + lane));
    }
    assert_int_equal(matches, __builtin_popcountll(json_u64_at(record, "mask")));
}

static void reg_trace_sees_every_access_with_its_registers(void **state)
{
    struct buffers buffers = run_tool("reg-trace");
    json_t *record;
    size_t index;

    (void)state;
    expect_status(0, "test $(grep -cE '\"(LDG|STG|ATOMG|REDG?|LDGSTS)[.]' results) = "
                     "$(grep -cE ' (LDG|STG|ATOMG|REDG?|LDGSTS)[.]' accesses)");
    expect_status(0, "grep '\"vector_add\".*\"STG' results >stores");
    json_t *stores = read_json_lines("stores");

    assert_int_equal(json_array_size(stores), 32);
    json_array_foreach(stores, index, record) expect_store_address(record, &buffers);
    json_decref(stores);
}

/* Each of normalize's 250 threads squares a number with a plain FMUL. */
static void replace_fmul_does_the_work_of_the_instruction(void **state)
{
    (void)state;
    run_tool("replace-fmul");
    assert_int_equal(json_u64_at(expect_json(0, "grep normalize results"), "replaced_products"),
                     250);
    expect_status(0,
                  "STANDIN_CUDA_SM=%d rtfit gpu run --no-cache --tool replace-fmul --option "
                  "result=zero -- " PROGRAM " " CUBIN " normalize 2>&1 | grep 'WRONG normalize'",
                  plain.sm, plain.sm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instr_count_equals_the_executors),
        cmocka_unit_test(opcode_hist_equals_the_executors),
        cmocka_unit_test(traffic_equals_the_executors),
        cmocka_unit_test(mem_divergence_equals_the_executors),
        cmocka_unit_test(mem_trace_equals_the_executors),
        cmocka_unit_test(reg_trace_sees_every_access_with_its_registers),
        cmocka_unit_test(replace_fmul_does_the_work_of_the_instruction),
    };

    int failed = cmocka_run_group_tests_name("sm_87", tests, begin_sm_87, end_sm_87);

    return failed + cmocka_run_group_tests_name("sm_90", tests, begin_sm_90, end_sm_90);
}
