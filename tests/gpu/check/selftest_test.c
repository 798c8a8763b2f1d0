/* rtfit gpu selftest, on the stand-in driver. */
#include "support/test.h"

#define PTXAS BUILD_DIR "/workloads/ptxas"
#define STANDIN "LD_LIBRARY_PATH=$PROGRAMS/standin-gpu STANDIN_CUDA_PTXAS=" PTXAS " "

static void passes_on_ampere_and_hopper(void **state)
{
    (void)state;
    assert_contains(expect_status(0, STANDIN "rtfit gpu selftest").out, "All 36 runs");
    json_t *result = expect_json(0, STANDIN "STANDIN_CUDA_SM=90 rtfit gpu selftest --json");

    assert_string_equal(json_string_at(result, "arch"), "sm_90");
    assert_int_equal(json_array_size(json_at(result, "runs")), 36);
}

static void fails_where_the_driver_rejects_a_patched_image(void **state)
{
    (void)state;
    const char *out = expect_status(1, STANDIN "STANDIN_CUDA_REJECT_LOAD=7 rtfit gpu selftest").out;

    assert_contains(out, "scale, count: cuModuleLoadData gave");
    assert_contains(out, "1 of 36 runs failed");
}

/* The compiler is made to spoil two kernels: one's result, and one's number of loads. */
static void fails_on_wrong_results_and_wrong_counts(void **state)
{
    (void)state;
    write_text_file("spoil", "#!/bin/sh\n"
                             "sed -i 's/%a, 3, %i/%a, 4, %i/;"
                             " s/red.global.*/& red.global.or.b32 [%at], 0;/' \"$2\"\n"
                             "exec " PTXAS " \"$@\"\n");
    const char *out = expect_status(1, "chmod +x spoil && " STANDIN
                                       "STANDIN_CUDA_PTXAS=./spoil rtfit gpu selftest")
                          .out;

    assert_contains(out, "scale, unpatched: word 1 of its output");
    assert_contains(out, "histogram, trace: the probes saw 3000 of its 2000 accesses");
    assert_contains(out, "11 of 36 runs failed");
}

static void says_that_it_tried_no_calls_without_device_code(void **state)
{
    (void)state;
    expect_status(0, "mkdir -p bare/lib && cp " BUILD_DIR "/rtfit bare && cp -r " BUILD_DIR
                     "/lib/rtfit bare/lib && rm bare/lib/rtfit/gpu-tools/device.fatbin");
    const char *out = expect_status(0, STANDIN "bare/rtfit gpu selftest").out;

    assert_contains(out, "Calls of device functions were not tried: the tool's device code");
    assert_contains(out, "All 30 runs");
}

static void says_why_it_cannot_run(void **state)
{
    (void)state;
    expect_error(2, "cannot compile", STANDIN "STANDIN_CUDA_PTXAS=false rtfit gpu selftest");
    expect_error(2, "device", STANDIN "rtfit gpu selftest --device 9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_on_ampere_and_hopper),
        cmocka_unit_test(fails_where_the_driver_rejects_a_patched_image),
        cmocka_unit_test(fails_on_wrong_results_and_wrong_counts),
        cmocka_unit_test(says_that_it_tried_no_calls_without_device_code),
        cmocka_unit_test(says_why_it_cannot_run),
    };

    return RUN_TESTS(tests);
}
