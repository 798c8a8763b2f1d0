/* rtfit gpu disasm, as a user runs it. */
#include <stdlib.h>
#include <string.h>

#include <rtfit/cubin.h>

#include "base/file.h"
#include "listing.h"
#include "support/test.h"

#define NVCC CORPUS_DIR "/bin/nvcc"
#define HOPPER CORPUS_DIR "/hopper.cuda13.sm_90a.O3.cubin"

static int compile_inputs(void **state)
{
    int status = test_enter_scratch(state);

    write_text_file("k.ptx", ".version 8.0\n.target sm_75\n.address_size 64\n"
                             ".visible .entry first() { ret; }\n"
                             ".visible .entry second() { pmevent 3; ret; }\n");
    expect_status(0, NVCC " -fatbin k.ptx -o mixed.fatbin -gencode "
                          "arch=compute_75,code=\\\"sm_75,sm_87,sm_90,compute_75\\\"");
    expect_status(0, NVCC " -fatbin k.ptx -o ptx.fatbin -gencode arch=compute_75,code=compute_75");
    expect_status(0, NVCC " -cubin k.ptx -o k.cubin -arch sm_87");
    return status;
}

static void a_function_is_a_heading_and_a_line_an_instruction(void **state)
{
    struct outcome outcome = expect_status(0, "rtfit gpu disasm " HOPPER " -f hand_over");

    (void)state;
    assert_contains(outcome.out, "Image 0: sm_90a\n\nFunction : hand_over_registers\n"
                                 "/*0000*/ LDC R1, c[0x0][0x28] ;\n");
    assert_contains(outcome.out, "\n/*00b0*/ LDG.E R0, desc[UR4][R2.64] ;\n");
    assert_null(strstr(outcome.out, "bulk_copies"));
    assert_string_equal(outcome.err, "");
}

static void bits_and_control_fields_are_shown_on_request(void **state)
{
    struct outcome outcome = expect_status(0, "rtfit gpu disasm " HOPPER " --bits --control");

    (void)state;
    assert_contains(outcome.out, "/*0010*/ S2R R5, SR_TID.X ; /* 0x0000000000057919 "
                                 "0x000e2e0000002100 */ /* stall 7 write SB0 */\n");
    assert_contains(outcome.out, "0x002fd800078e0002 */ /* stall 12 yield wait SB1 */\n");
}

static void an_architecture_that_cannot_be_decoded_is_named(void **state)
{
    struct outcome outcome = expect_status(0, "rtfit gpu disasm mixed.fatbin");

    (void)state;
    assert_contains(outcome.out, ": sm_87\n");
    assert_contains(outcome.out, ": sm_90\n");
    assert_contains(outcome.err, "1 of 3 cubins are not shown: sm_75 machine code cannot be");
    assert_string_equal(expect_status(0, "rtfit gpu disasm mixed.fatbin -a sm_87").err, "");
    expect_error(2, "mixed.fatbin: sm_75 machine code cannot be decoded; rtfit knows sm_80",
                 "rtfit gpu disasm mixed.fatbin --arch sm_75");
}

static void nothing_to_show_is_an_error(void **state)
{
    (void)state;
    expect_error(2, "ptx.fatbin: no machine code, only PTX", "rtfit gpu disasm ptx.fatbin");
    expect_error(2, "no code for sm_89", "rtfit gpu disasm mixed.fatbin -a sm_89");
    expect_error(2, "no function has 'third' in its name", "rtfit gpu disasm k.cubin -f third");
    expect_error(2, "no GPU code", "rtfit gpu disasm /bin/sh");
    expect_error(2, "absent.so", "rtfit gpu disasm absent.so");
    expect_error(2, "give one file", "rtfit gpu disasm");
    expect_error(2, "cut.cubin", "head -c 900 k.cubin >cut.cubin; rtfit gpu disasm cut.cubin");
    expect_error(2, "cannot write", "rtfit gpu disasm " HOPPER " >/dev/full");
}

static void an_unknown_instruction_is_shown_raw_and_counted(void **state)
{
    struct file_contents file;
    struct rtfit_cubin *cubin;
    struct rtfit_error error;

    (void)state;
    assert_ok(file_read("k.cubin", SIZE_MAX / 2, &file, &error), error);
    assert_ok(rtfit_cubin_open(file.bytes, file.size, &cubin, &error), error);
    memset((void *)(rtfit_cubin_find_function(cubin, "second")->code + 0x10), 0xff, 16);
    assert_ok(file_replace("odd.cubin", file.bytes, file.size, &error), error);
    rtfit_cubin_close(cubin);
    free(file.bytes);
    struct outcome outcome = expect_status(0, "rtfit gpu disasm odd.cubin");

    assert_contains(outcome.out, "/*0010*/ UNKNOWN 0xffffffffffffffffffffffffffffffff ;\n/*0020*/");
    assert_contains(outcome.err, "shown as UNKNOWN with their bits: 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_is_a_heading_and_a_line_an_instruction),
        cmocka_unit_test(bits_and_control_fields_are_shown_on_request),
        cmocka_unit_test(an_architecture_that_cannot_be_decoded_is_named),
        cmocka_unit_test(nothing_to_show_is_an_error),
        cmocka_unit_test(an_unknown_instruction_is_shown_raw_and_counted),
    };

    return cmocka_run_group_tests(tests, compile_inputs, test_leave_scratch);
}
