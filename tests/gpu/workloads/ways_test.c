/* `gpu run` follows every way to load and to launch. */
#include <string.h>

#include "base/array.h"
#include "harness.h"

/* What the results say of each kernel, summed over its launches. */
static uint64_t instructions_of(json_t *results, const char *kernel)
{
    uint64_t sum = 0;
    json_t *result;
    size_t index;

    json_array_foreach(results, index, result)
    {
        if (strcmp(json_string_at(result, "kernel"), kernel) == 0)
            sum += json_u64_at(result, "warp_instructions");
    }
    return sum;
}

static void expect_counts(const struct way *way)
{
    const char *kernels[] = {"convolution", "module_globals", "reduction"};

    expect_status(0, "rm -f counts; STANDIN_CUDA_COUNTS=counts " PROGRAM " %s " SAMPLE,
                  way->arguments);
    json_t *counts = read_json_lines("counts");
    json_t *summary = expect_json(
        0, "rtfit gpu run --tool instr-count --json --cache cache -- " PROGRAM " %s " SAMPLE,
        way->arguments);

    if (json_u64_at(summary, "instrumented_launches") != way->launches)
        test_fail("%s: %s", way->arguments, json_dumps(summary, 0));
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_int_equal(instructions_of(json_at(summary, "results"), kernels[i]),
                         instructions_of(counts, kernels[i]));
    json_decref(counts);
}

static void every_launch_is_counted_and_computes_the_same(void **state)
{
    (void)state;
    for (const struct way *way = ways; way->arguments; way++)
        expect_counts(way);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_launch_is_counted_and_computes_the_same),
    };

    return RUN_TESTS(tests);
}
