/* The executor and the stand-in driver, on code as the compiler left it. */
#include <glob.h>
#include <string.h>

#include "harness.h"

static void every_kernel_equals_its_reference_for_every_compiler_and_chip(void **state)
{
    glob_t cubins;

    (void)state;
    assert_int_equal(glob(WORKLOADS "/*.cubin", 0, NULL, &cubins), 0);
    assert_true(cubins.gl_pathc >= 4);
    for (size_t i = 0; i < cubins.gl_pathc; i++) {
        const char *path = cubins.gl_pathv[i];
        struct outcome outcome = expect_status(0, "STANDIN_CUDA_SM=%.2s " PROGRAM " %s",
                                               strstr(path, ".sm_") + strlen(".sm_"), path);

        assert_int_equal(count_of(outcome.out, "\nok "), KERNEL_COUNT);
    }
    globfree(&cubins);
}

static void every_way_to_load_and_launch_runs_the_kernel(void **state)
{
    (void)state;
    for (const struct way *way = ways; way->arguments; way++)
        assert_int_equal(
            count_of(expect_status(0, PROGRAM " %s " SAMPLE, way->arguments).out, "\nok "),
            way->launches);
}

static void a_rejected_image_and_one_for_another_chip_fail_to_load(void **state)
{
    (void)state;
    expect_error(2, "CUDA_ERROR_INVALID_IMAGE", "STANDIN_CUDA_REJECT_LOAD=1 " PROGRAM " " CUBIN,
                 87);
    expect_error(2, "CUDA_ERROR_NO_BINARY_FOR_GPU", PROGRAM " " CUBIN, 90);
}

/* 1000 elements fill 31 warps and a quarter of another. A sector holds 8. */
static void counts_of_a_vector_addition_follow_from_its_size(void **state)
{
    (void)state;
    json_t *counts = expect_json(0,
                                 "STANDIN_CUDA_SM=80 STANDIN_CUDA_COUNTS=/dev/fd/3 " PROGRAM
                                 " " CUBIN " vector_add 3>&1 >/dev/null",
                                 80);

    assert_int_equal(json_u64_at(counts, "warp_instructions"), 32 * 17);
    assert_int_equal(json_u64_at(counts, "thread_instructions"), 1000 * 17 + 24 * 6);
    assert_int_equal(json_u64_at(counts, "enabled_thread_instructions"), 1000 * 16 + 24 * 6);
    assert_int_equal(json_u64_at(counts, "opcodes.FADD.warp_instructions"), 32 * 2);
    assert_int_equal(json_u64_at(counts, "loads.requests"), 32 * 2);
    assert_int_equal(json_u64_at(counts, "loads.sectors"), 125 * 2);
    assert_int_equal(json_u64_at(counts, "loads.bytes"), 4000 * 2);
    assert_int_equal(json_u64_at(counts, "stores.sectors"), 125);
    assert_int_equal(json_u64_at(counts, "stores.bytes"), 4000);
    assert_int_equal(json_u64_at(counts, "atomics.requests"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_equals_its_reference_for_every_compiler_and_chip),
        cmocka_unit_test(every_way_to_load_and_launch_runs_the_kernel),
        cmocka_unit_test(a_rejected_image_and_one_for_another_chip_fail_to_load),
        cmocka_unit_test(counts_of_a_vector_addition_follow_from_its_size),
    };

    return RUN_TESTS(tests);
}
