/* What --flow, --live and --lines add to `gpu disasm`, on code that nvcc wrote. */
#include "base/array.h"
#include "gpu/binary/inputs.h"

#define CORPUS BUILD_DIR "/corpus"

static const char *related_to(const char *cubin, const char *kernel)
{
    return expect_status(0,
                         "rtfit gpu disasm --flow $INPUTS/%s | "
                         "sed -n '/^Function : %s$/,/^$/s|^// May run ||p' | sort | xargs",
                         cubin, kernel)
        .out;
}

static void related_functions_are_those_in_the_source(void **state)
{
    static const char *const cubins[] = {"linked.cubin", "debug.cubin", "calls_with_a_long_name.o"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cubins); i++) {
        assert_string_equal(related_to(cubins[i], "direct"), "leaf middle\n");
        assert_string_equal(related_to(cubins[i], "indirect"), "leaf pointed_at\n");
        assert_string_equal(related_to(cubins[i], "recurses"), "recursive\n");
        assert_string_equal(related_to(cubins[i], "recursive"), "\n");
        assert_string_equal(related_to(cubins[i], "alone"), "\n");
    }
}

static void calls_subroutines_and_barriers_are_named(void **state)
{
    (void)state;
    assert_contains(expect_status(0, "rtfit gpu disasm --flow -f middle $INPUTS/linked.cubin").out,
                    "CALL.ABS.NOINC 0x0 ; /* calls leaf */\n");
    const char *out = expect_status(0, "rtfit gpu disasm --flow -f virtual_calls " CORPUS
                                       "/control.cuda13.sm_90.O3.cubin")
                          .out;

    assert_contains(out, "// Block 0, to 3 1\n/*0000*/");
    assert_contains(out, "BSSY B6, 0x1b0 ; /* threads rejoin at block 4 */\n");
    assert_contains(out, "// Block 4, from 3, to 5\n/*01b0*/");
    assert_contains(out, "// Subroutine $virtual_calls$_Z6triplei\n");
    assert_contains(out, "/* calls $virtual_calls$_Z9fibonaccii */\n");
    assert_contains(out, ", which never runs\n");
}

static void notes_leave_the_instructions_as_they_are(void **state)
{
    (void)state;
    expect_status(0, "set -e; cubin=" CORPUS "/control.cuda12.sm_87.O3.cubin\n"
                     "rtfit gpu disasm $cubin >plain\n"
                     "rtfit gpu disasm --flow --live --lines $cubin >noted\n"
                     "grep -q 'EXIT ; /\\* live R1\\b' noted\n"
                     "grep -qx '.* NOP ;' noted\n"
                     "grep -q '; being read R.*; being written R' noted\n"
                     "sed '/^\\/\\//d; s| ; /\\*.*| ;|' noted | cmp - plain");
}

/* Both listings become "OFFSET FILE:LINE", where the line is the last that was mentioned. */
static void source_lines_are_those_of_nvdisasm(void **state)
{
    static const char *const cubins[] = {"control.cuda12.sm_87.O3", "control.cuda13.sm_90.G",
                                         "tensor.cuda13.sm_90.O3"};

    (void)state;
    write_text_file("lines.awk", "/^Function : |\\.section/ { line = \"\" }\n"
                                 "/^\\/\\/ / { line = $2 }\n"
                                 "/\\/\\/## File/ { gsub(/[\",]/, \"\"); line = $3 \":\" $5 }\n"
                                 "$1 ~ /^\\/\\*[0-9a-f]+\\*\\/$/ { print $1, line }\n");
    for (size_t i = 0; i < COUNT_OF(cubins); i++) {
        expect_status(0,
                      "set -e; cubin=" CORPUS "/%s.cubin\n"
                      "rtfit gpu disasm --lines $cubin | awk -f lines.awk >ours\n"
                      "nvdisasm -c -g $cubin | awk -f lines.awk >theirs\n"
                      "test $(grep -c '\\.cu:[0-9]' ours) -gt 500; diff ours theirs",
                      cubins[i]);
    }
}

static void missing_lines_and_unknown_architectures_are_explained(void **state)
{
    (void)state;
    expect_error(0, "4 of 4 functions have no source lines",
                 "rtfit gpu disasm --lines $INPUTS/cuda13.sm_87.cubin");
    expect_error(2, "sm_121", "rtfit gpu disasm --flow --live $INPUTS/cuda13.sm_121.cubin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(related_functions_are_those_in_the_source),
        cmocka_unit_test(calls_subroutines_and_barriers_are_named),
        cmocka_unit_test(notes_leave_the_instructions_as_they_are),
        cmocka_unit_test(source_lines_are_those_of_nvdisasm),
        cmocka_unit_test(missing_lines_and_unknown_architectures_are_explained),
    };

    inputs_set_environment();
    return RUN_TESTS(tests);
}
