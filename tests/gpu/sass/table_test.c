/* The table's notation, on small tables. */
#include <stdio.h>
#include <string.h>

#include "examples.h"
#include "gpu/sass/isa.h"
#include "support/test.h"

static const char *rows;

static const char *small_table(const char *name)
{
    if (strcmp(name, "sass/index.isa") == 0)
        return "architectures 100 120\ninclude rows\n";
    return strcmp(name, "sass/rows.isa") == 0 ? rows : NULL;
}

static const char *decoded(unsigned sm, uint64_t low)
{
    const struct word word = {{low, 0}};
    struct rtfit_sass_instruction instruction;
    struct rtfit_sass_isa *isa;
    struct rtfit_error error;

    assert_ok(sass_isa_build(sm, small_table, &isa, &error), error);
    bool is_known = rtfit_sass_decode(isa, &word, 0, &instruction);
    const char *text = is_known ? text_of(&instruction) : "unknown";

    sass_isa_free(isa);
    return text;
}

static void a_new_architecture_is_only_data(void **state)
{
    (void)state;
    rows = "set mode - ? FAST\n"
           "define source 9:3=1 R@32 neg@63 | from:120 9:3=4 signed@32:16\n"
           "# A comment.\n"
           "ADD 010 .mode@24:2\n"
           "    R@16 out, source\n";
    assert_string_equal(decoded(100, 0x8000000502037210), "ADD.FAST R3, -R5");
    assert_string_equal(decoded(120, 0x0000fffe00037810), "ADD R3, -0x2");
    assert_string_equal(decoded(100, 0x0000fffe00037810), "unknown");
    /* A value that the set lacks, one past its end, and a bit of no field. */
    assert_string_equal(decoded(100, 0x0000000501037210), "unknown");
    assert_string_equal(decoded(100, 0x0000000503037210), "unknown");
    assert_string_equal(decoded(100, 0x0000010500037210), "unknown");
}

static void a_fault_in_the_table_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"A 200 Q@16", "'Q' is neither a keyword nor defined"},
        {"A 200 .mode@72", "'mode' is not a set"},
        {"A 200 R", "'R' lacks its argument or field"},
        {"A 200 out", "comes before the first"},
        {"A 200 72:2=4", "'4' is not a number from 0 to 3"},
        {"A 200 unsigned@120:16", "empty or too long"},
        {"A 200 R@60", "on one side of bit 64"},
        {"A 200 ( R@16", "brackets do not match"},
        {"A 200 R@16 sized", "nothing gives a size"},
        {"A 010 R@16", "nothing fixes bits 9 to 11"},
        {"A 200 PR PR PR PR PR PR PR PR PR PR PR", "more fields, modifiers or operands"},
        {"A", "is not a number"},
        {"define known 1=0", "'known' is defined twice"},
        {"set falling 3:A 1:B", "must rise"},
        {"include absent", "the table has no file sass/absent.isa"},
    };
    struct rtfit_sass_isa *isa;
    struct rtfit_error error;
    char text[200];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(text, sizeof(text), "define known 0=1\n    1=1\n\n%s\n", cases[i][0]);
        rows = text;
        assert_false(sass_isa_build(100, small_table, &isa, &error));
        assert_contains(error.message, "sass/rows.isa:4: ");
        assert_contains(error.message, cases[i][1]);
    }
    rows = NULL;
}

static void an_architecture_that_the_table_lacks_is_refused(void **state)
{
    const struct rtfit_sass_isa *isa;
    struct rtfit_error error;

    (void)state;
    assert_false(rtfit_sass_isa_get(75, &isa, &error));
    assert_string_equal(error.message, "sm_75 machine code cannot be decoded; rtfit knows sm_80 "
                                       "sm_86 sm_87 sm_89 sm_90");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_architecture_is_only_data),
        cmocka_unit_test(a_fault_in_the_table_is_named_with_its_line),
        cmocka_unit_test(an_architecture_that_the_table_lacks_is_refused),
    };

    return RUN_TESTS(tests);
}
