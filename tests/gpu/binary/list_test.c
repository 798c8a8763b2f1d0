/* What `gpu list` says about kernels, against what kernels.cu and calls.cu say. */
#include <rtfit/cubin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "gpu/binary/inputs.h"

#define SCALE "_Z5scaleIfEvPT_c6paddeds"

static void assert_parameter(json_t *function, size_t index, uint64_t offset, uint64_t bytes)
{
    json_t *parameter = json_array_get(json_at(function, "parameters"), index);

    assert_int_equal(json_u64_at(parameter, "offset_bytes"), offset);
    assert_int_equal(json_u64_at(parameter, "bytes"), bytes);
}

static void check_kernels(json_t *image)
{
    json_t *scale = function_named(image, SCALE);
    json_t *large = function_named(image, "large_parameter");
    uint64_t reserved_bytes = json_u64_at(image, "sm") >= 90 ? 1024 : 0;

    assert_int_equal(json_array_size(json_at(image, "functions")), 4);
    assert_int_equal(json_u64_at(image, "global_bytes"), 10 * sizeof(int));
    assert_int_equal(constant_bank_bytes(image, 3), 100 * sizeof(float));
    assert_string_equal(json_string_at(scale, "demangled_name"),
                        "void scale<float>(float*, char, padded, short)");
    assert_true(json_is_true(json_at(scale, "kernel")));
    assert_int_equal(json_u64_at(scale, "shared_bytes"), 300 * sizeof(float) + reserved_bytes);
    assert_int_equal(json_u64_at(scale, "max_threads"), 128);
    assert_int_equal(json_u64_at(scale, "parameter_bytes"), 50);
    assert_parameter(scale, 0, 0, 8);
    assert_parameter(scale, 1, 8, 1);
    assert_parameter(scale, 2, 16, 32);
    assert_parameter(scale, 3, 48, 2);
    assert_parameter(large, 0, 0, 8000);
    assert_parameter(large, 1, 8000, 8);
    assert_true(json_is_null(json_at(large, "max_threads")));
    assert_int_equal(json_u64_at(function_named(image, "local_array"), "local_bytes"),
                     200 * sizeof(float));
    assert_int_equal(json_array_size(json_at(function_named(image, "empty"), "parameters")), 0);
}

static void check_cubin(int cuda, const char *arch, uint64_t abi_version)
{
    json_t *image = json_at(
        expect_json(0, "rtfit gpu list --json $INPUTS/cuda%d.%s.cubin", cuda, arch), "images.0");

    assert_string_equal(json_string_at(image, "arch"), arch);
    assert_int_equal(json_u64_at(image, "abi_version"), abi_version);
    check_kernels(image);
}

static void every_architecture_is_read_in_both_abi_versions(void **state)
{
    static const char *const both[] = {"sm_75", "sm_80", "sm_86", "sm_87",
                                       "sm_89", "sm_90", "sm_90a"};
    static const char *const newer[] = {"sm_88",  "sm_100", "sm_100a", "sm_103",
                                        "sm_110", "sm_120", "sm_121",  "sm_121a"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        check_cubin(12, both[i], 7);
        check_cubin(13, both[i], 8);
    }
    for (size_t i = 0; i < COUNT_OF(newer); i++)
        check_cubin(13, newer[i], 8);
}

static void the_text_has_a_row_for_each_kernel(void **state)
{
    const char *out = expect_status(0, "rtfit gpu list $INPUTS/program | tr -s ' '").out;

    (void)state;
    assert_contains(out, "sm_87 cubin");
    assert_contains(out, "section .nv_fatbin");
    assert_contains(out, "40 B of global memory");
    assert_contains(out, " registers shared local constant parameters kernel\n");
    assert_contains(out, " 1,200 B 0 B 402 B 4 in 50 B void scale<float>(float*, char, padded, ");
    assert_contains(out, " 0 B 800 B 364 B 2 in 12 B local_array\n");
}

static void ptx_without_a_cubin_is_pointed_out(void **state)
{
    json_t *alone =
        json_at(expect_json(0, "rtfit gpu list --json -a 75 $INPUTS/lz4.fatbin"), "images.0");

    (void)state;
    assert_true(json_is_true(json_at(alone, "ptx_only")));
    assert_int_equal(json_array_size(json_at(alone, "functions")), 4);
    assert_null(json_object_get(function_named(alone, SCALE), "registers"));
    assert_contains(expect_status(0, "rtfit gpu list $INPUTS/lz4.fatbin").out, "sm_75 PTX only");
    assert_contains(expect_status(0, "rtfit gpu list $INPUTS/kernels.ptx").out, "sm_75 PTX only");
    assert_contains(expect_status(0, "rtfit gpu list $INPUTS/program").out, "sm_87 PTX,");
}

static void only_kernels_that_ptx_defines_are_listed(void **state)
{
    (void)state;
    write_text_file("some.ptx", "// .entry in_comment() {}\n.version 8.0\n.target sm_90a, debug\n"
                                ".file 1 \"a .entry in_string() {\"\n/* .entry also() {} */\n"
                                ".extern .entry declared(.param .u32 n);\n"
                                ".entry\n  first(.param .u32 n) .pragma \"nounroll\"; { ret; }\n"
                                ".func helper() { ret; }\n.visible .entry second{ ret; }");
    json_t *image = json_at(expect_json(0, "rtfit gpu list --json some.ptx"), "images.0");

    assert_string_equal(json_string_at(image, "arch"), "sm_90a");
    assert_int_equal(json_array_size(json_at(image, "functions")), 2);
    assert_string_equal(json_string_at(image, "functions.0.name"), "first");
    assert_string_equal(json_string_at(image, "functions.1.name"), "second");
}

static void a_stack_that_is_not_known_is_not_zero(void **state)
{
    json_t *image =
        json_at(expect_json(0, "rtfit gpu list --json $INPUTS/linked.cubin"), "images.0");

    (void)state;
    assert_true(json_is_null(json_at(function_named(image, "recurses"), "local_bytes")));
    assert_int_equal(json_u64_at(function_named(image, "alone"), "local_bytes"), 0);
    assert_true(json_is_false(json_at(function_named(image, "leaf"), "kernel")));
    assert_contains(expect_status(0, "rtfit gpu list -f recurses $INPUTS/linked.cubin").out,
                    "unknown");
    assert_contains(expect_status(0, "rtfit gpu list $INPUTS/calls_with_a_long_name.o").out,
                    "Not linked yet");
}

static void options_select_images_and_functions(void **state)
{
    json_t *images = json_at(
        expect_json(0, "rtfit gpu list --json $INPUTS/none.fatbin -a sm_90 -f 'scale<float>'"),
        "images");

    (void)state;
    assert_int_equal(json_array_size(images), 1);
    assert_string_equal(json_string_at(images, "0.arch"), "sm_90a");
    assert_int_equal(json_array_size(json_at(images, "0.functions")), 1);
    expect_error(2, "no code for sm_8; there is code for sm_87, sm_90a, sm_100f, sm_75",
                 "rtfit gpu list $INPUTS/none.fatbin --arch sm_8");
    expect_error(2, "no image 4; the last is image 3", "rtfit gpu list $INPUTS/none.fatbin -i 4");
    expect_error(2, "image 0 is for sm_87, not 90",
                 "rtfit gpu list $INPUTS/none.fatbin -i 0 -a 90");
    expect_error(2, "no function has 'sobel'", "rtfit gpu list $INPUTS/none.fatbin -f sobel");
    expect_error(2, "give one file", "rtfit gpu list");
}

static void long_names_are_demangled(void **state)
{
    char name[4096] = "_Z1f";
    char *end = name + strlen(name);

    (void)state;
    for (int i = 0; i < 300; i++)
        end += sprintf(end, "7type%03d", i);
    char *demangled = rtfit_demangle(name);

    assert_contains(demangled, "f(type000, type001, ");
    assert_contains(demangled, ", type299)");
    free(demangled);
}

/* Each type is a pair of the one before, so the whole would take a terabyte to spell. */
static void a_name_that_explodes_stays_mangled(void **state)
{
    char name[1024] = "_Z1f1a1pIS_S_E";
    char *end = name + strlen(name);

    (void)state;
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        end += sprintf(end, "S0_IS%c_S%c_E", *digit, *digit);
    char *whole = rtfit_demangle(name);

    assert_string_equal(whole, name);
    name[strlen("_Z1f1a1pIS_S_ES0_IS1_S1_E")] = '\0';
    char *start = rtfit_demangle(name);

    assert_string_equal(start, "f(a, p<a, a>, p<p<a, a>, p<a, a> >)");
    free(whole);
    free(start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_architecture_is_read_in_both_abi_versions),
        cmocka_unit_test(the_text_has_a_row_for_each_kernel),
        cmocka_unit_test(ptx_without_a_cubin_is_pointed_out),
        cmocka_unit_test(only_kernels_that_ptx_defines_are_listed),
        cmocka_unit_test(a_stack_that_is_not_known_is_not_zero),
        cmocka_unit_test(options_select_images_and_functions),
        cmocka_unit_test(long_names_are_demangled),
        cmocka_unit_test(a_name_that_explodes_stays_mangled),
    };

    inputs_set_environment();
    return RUN_TESTS(tests);
}
