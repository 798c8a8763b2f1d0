/* `rtfit gpu patch`, as a user runs it. */
#include <string.h>

#include "sample.h"
#include "support/test.h"

#define KERNELS PATCH_INPUTS "/kernels.sm_87.cubin"
#define PATCH "rtfit gpu patch "

static void it_writes_a_cubin_that_passes_the_checker(void **state)
{
    (void)state;
    assert_contains(expect_status(0, PATCH KERNELS " --tool traffic -o out.cubin").out,
                    "out.cubin: 7 of 7 kernels for sm_87 patched and checked");
    expect_status(0, "rtfit gpu check out.cubin --original " KERNELS);
    assert_contains(expect_status(0, "rtfit gpu disasm out.cubin").out, "MATCH.ANY.U64");
}

static void json_has_the_selected_kernel_before_and_after(void **state)
{
    json_t *result =
        expect_json(0, PATCH KERNELS " --tool mem-trace -f exclusive -o out.cubin --json");

    (void)state;
    assert_int_equal(json_u64_at(result, "patched_kernels"), 1);
    assert_int_equal(json_u64_at(result, "probes"), 3);
    assert_string_equal(json_string_at(result, "functions.0.name"), "exclusive_or");
    assert_true(json_u64_at(result, "functions.0.after.code_bytes") >
                json_u64_at(result, "functions.0.before.code_bytes"));
}

static void keeping_the_occupancy_takes_no_more_than_32_registers(void **state)
{
    const char *command = PATCH KERNELS " --tool mem-trace -f exclusive -o out.cubin --json";

    (void)state;
    assert_true(json_u64_at(expect_json(0, "%s --keep-occupancy", command),
                            "functions.0.after.registers") <= 32);
}

static void a_refused_kernel_is_named_and_the_status_is_1(void **state)
{
    struct sample sample = sample_open(KERNELS);
    struct rtfit_error error;

    (void)state;
    ((uint8_t *)sample_function(&sample, "guarded")->code)[0x11] |= 0x0f;
    ((uint8_t *)sample_function(&sample, "guarded")->code)[0x10] = 0xff;
    assert_ok(file_replace("odd.cubin", sample.file.bytes, sample.file.size, &error), error);
    sample_close(&sample);
    const char *out = expect_status(1, PATCH "odd.cubin --tool instr-count -o out.cubin").out;

    assert_contains(out, "refused: guarded: the instruction at 0x10 is not known");
    assert_contains(out, "6 of 7 kernels");
}

/* It reads a register late, as stores do, but is an illegal instruction with a scoreboard. */
static void a_sleep_gets_no_scoreboard(void **state)
{
    size_t sleeps = 0;

    (void)state;
    expect_status(0, PATCH BUILD_DIR "/corpus/warp.cuda13.sm_80.O3.cubin --tool reg-trace -o out");
    struct sample sample = sample_open("out");

    for (size_t i = 0; i < rtfit_cubin_function_count(sample.cubin); i++) {
        struct rtfit_flow *flow = NULL;
        struct rtfit_error error;

        assert_ok(rtfit_flow_open(rtfit_cubin_function_at(sample.cubin, i), &flow, &error), error);
        for (size_t j = 0; j < rtfit_flow_info(flow)->instruction_count; j++) {
            const struct rtfit_sass_instruction *sleep = &rtfit_flow_info(flow)->instructions[j];

            if (strcmp(rtfit_sass_opcode(sleep), "NANOSLEEP") != 0)
                continue;
            assert_int_equal(sleep->control.read_scoreboard, RTFIT_SASS_NO_SCOREBOARD);
            sleeps += sleep->operands[1].kind == RTFIT_SASS_REGISTER;
        }
        rtfit_flow_close(flow);
    }
    assert_true(sleeps > 0);
    sample_close(&sample);
}

static void bad_input_is_named_and_nothing_is_written(void **state)
{
    static const char *const cases[][2] = {
        {KERNELS " --tool nothing", "there is no tool 'nothing'"},
        {KERNELS, "give one file, --tool and -o"},
        {KERNELS " --tool traffic --option a=b", "has no option 'a'"},
        {KERNELS " --tool traffic -f nothing", "no kernel with that in its name"},
        {PATCH_INPUTS "/kernels.sm_75.cubin --tool traffic", "sm_75 cannot be rewritten"},
        {BUILD_DIR "/workloads/all.fatbin --tool traffic", "pick one with --arch or --image"},
        {BUILD_DIR "/workloads/all.ptx --tool traffic", "no machine code to patch"},
    };

    (void)state;
    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
        expect_error(2, cases[i][1], PATCH "%s -o none.cubin", cases[i][0]);
    expect_status(1, "test -e none.cubin");
    expect_error(2, "would replace the original",
                 "cp " KERNELS " own.cubin && " PATCH "own.cubin --tool traffic -o ./own.cubin");
    expect_status(0, "cmp own.cubin " KERNELS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_writes_a_cubin_that_passes_the_checker),
        cmocka_unit_test(json_has_the_selected_kernel_before_and_after),
        cmocka_unit_test(keeping_the_occupancy_takes_no_more_than_32_registers),
        cmocka_unit_test(a_refused_kernel_is_named_and_the_status_is_1),
        cmocka_unit_test(a_sleep_gets_no_scoreboard),
        cmocka_unit_test(bad_input_is_named_and_nothing_is_written),
    };

    return RUN_TESTS(tests);
}
