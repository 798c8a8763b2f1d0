/* rtfit gpu check, as a user runs it. */
#include <glob.h>
#include <string.h>

#include "mutant.h"

#define CORPUS BUILD_DIR "/corpus"
#define CONTROL CORPUS "/control.cuda13.sm_87.O3.cubin"
#define FATBIN BUILD_DIR "/workloads/all.fatbin"

static void is_silent_on_the_whole_corpus(void **state)
{
    glob_t cubins;

    (void)state;
    assert_int_equal(glob(CORPUS "/*.cubin", 0, NULL, &cubins), 0);
    assert_int_equal(glob(CORPUS "/held-out/*.cubin", GLOB_APPEND, NULL, &cubins), 0);
    for (size_t i = 0; i < cubins.gl_pathc; i++)
        assert_contains(expect_status(0, "rtfit gpu check %s", cubins.gl_pathv[i]).out,
                        "No faults");
    globfree(&cubins);
}

/* Its first instruction, which the second's guard comes from, stalls for one cycle. */
static void write_hurried_cubin(const char *path)
{
    struct sample sample = sample_open(CONTROL);
    const struct rtfit_cubin_info *info = rtfit_cubin_info(sample.cubin);
    size_t at =
        (size_t)(sample_function(&sample, "spin_lock")->code - (const uint8_t *)info->bytes);

    expect_status(0, "cat " CONTROL " >%s && printf '\\302' | dd of=%s bs=1 seek=%zu conv=notrunc",
                  path, path, at + 13);
    sample_close(&sample);
}

static void names_the_instruction_and_exits_1(void **state)
{
    (void)state;
    write_hurried_cubin("bad.cubin");
    const char *out = expect_status(1, "rtfit gpu check bad.cubin").out;

    assert_contains(out, "spin_lock\n  /*0010*/ @P0 BRA 0x140\n");
    assert_contains(out, "stall: reads P0 1 cycle after the instruction at 0x0000");
    json_t *result = expect_json(1, "rtfit gpu check bad.cubin --json --original " CONTROL);

    assert_true(json_is_false(json_at(result, "holds")));
    assert_int_equal(json_u64_at(result, "rewritten_functions"), 1);
    assert_string_equal(json_string_at(result, "findings.1.rule"), "stall");
    assert_int_equal(json_u64_at(result, "findings.1.offset_bytes"), 16);
}

/* It is large enough for several threads. Each function's first instruction names scoreboard 6. */
static void misses_no_function_of_a_large_cubin(void **state)
{
    struct sample sample = sample_open(CORPUS "/thrust.cuda13.sm_90.O3.cubin");
    size_t count = rtfit_cubin_function_count(sample.cubin);
    struct rtfit_gpu_check *check;
    struct rtfit_error error;
    size_t found = 0;

    (void)state;
    assert_true(sample.file.size > 2 << 20);
    for (size_t i = 0; i < count; i++) {
        uint8_t *control = (uint8_t *)rtfit_cubin_function_at(sample.cubin, i)->code + 14;

        *control = (uint8_t)((*control & ~(7 << 1)) | 6 << 1);
    }
    assert_ok(rtfit_gpu_check_open(sample.cubin, NULL, &check, &error), error);
    for (size_t i = 0; i < rtfit_gpu_check_info(check)->finding_count; i++)
        found += strstr(rtfit_gpu_check_finding_at(check, i)->message, "scoreboard 6") != NULL;
    assert_int_equal(found, count);
    assert_int_equal(rtfit_gpu_check_info(check)->function_count, count);
    rtfit_gpu_check_close(check);
    sample_close(&sample);
}

static void finds_each_cubins_original_in_a_fatbin(void **state)
{
    (void)state;
    assert_contains(expect_status(0, "rtfit gpu check " FATBIN " --original " FATBIN).out,
                    "0 of them rewritten");
}

static void passes_nothing_that_it_could_not_check(void **state)
{
    (void)state;
    expect_error(2, "sm_75", "rtfit gpu check " PATCH_INPUTS "/kernels.sm_75.cubin");
    expect_error(2, "has no cubin for sm_87",
                 "rtfit gpu check " CONTROL " --original " CORPUS "/control.cuda13.sm_90.O3.cubin");
    expect_error(2, "cut.cubin",
                 "head -c 5000 " CONTROL " >cut.cubin && rtfit gpu check cut.cubin");
    expect_error(2, "absent", "rtfit gpu check " CONTROL " --original absent");
    expect_error(2, "needs --original", "rtfit gpu check " CONTROL " --allow-changes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_silent_on_the_whole_corpus),
        cmocka_unit_test(names_the_instruction_and_exits_1),
        cmocka_unit_test(misses_no_function_of_a_large_cubin),
        cmocka_unit_test(finds_each_cubins_original_in_a_fatbin),
        cmocka_unit_test(passes_nothing_that_it_could_not_check),
    };

    return RUN_TESTS(tests);
}
