/* Changing an instruction. The expected bits follow from the documented positions of its fields. */
#include "examples.h"
#include "support/test.h"

static void assert_encodes(const struct rtfit_sass_instruction *instruction, uint64_t low,
                           uint64_t high)
{
    struct rtfit_error error;
    struct word word;

    assert_ok(rtfit_sass_encode(instruction, &word, &error), error);
    assert_int_equal(word.bits[0], low);
    assert_int_equal(word.bits[1], high);
}

static void assert_refused(const struct rtfit_sass_instruction *instruction, const char *reason)
{
    struct rtfit_error error;
    struct word word = {{1, 2}};

    assert_false(rtfit_sass_encode(instruction, &word, &error));
    assert_contains(error.message, reason);
    assert_true(word.bits[0] == 1 && word.bits[1] == 2);
}

static void changed_operands_guard_and_control_reach_the_bits(void **state)
{
    struct rtfit_sass_instruction load = example("@!P6 LDG");

    (void)state;
    load.guard = 1;
    load.guard_inverted = false;
    load.operands[1].number = 0x20;
    load.operands[2].value = -8;
    load.control.wait_mask = 0x21;
    assert_string_equal(text_of(&load), "@P1 LDG.E.64 R32, desc[UR8][R2.64+-0x8]");
    assert_encodes(&load, 0xfffff80802201981, 0x021ee2000c1e1b00);
}

static void a_moved_branch_keeps_its_target(void **state)
{
    struct rtfit_sass_instruction hopper = example("@!P0 BRA 0xf0");
    struct rtfit_sass_instruction ampere = example("CALL.REL");

    (void)state;
    /* 0xf0 - 0x1010 is -0x3c8 words: 0x38 in bits 16 to 23, and -4 in bits 34 to 81. */
    hopper.offset = 0x1000;
    assert_encodes(&hopper, 0xfffffff000388947, 0x000fea000383ffff);
    ampere.offset = 0x400;
    assert_encodes(&ampere, 0x0000005000007944, 0x001fea0003c00000);
}

static void what_a_form_cannot_express_is_refused(void **state)
{
    struct rtfit_sass_instruction changed = example("LDS");

    (void)state;
    changed.operands[1].value = 1 << 23;
    assert_refused(&changed, "cannot encode LDS at 0x5d0: operands[1] is out of range");
    changed = example("ULDC");
    changed.operands[0].number = 64;
    assert_refused(&changed, "operands[0] is out of range");
    changed = example("STL");
    changed.operands[1].flags |= RTFIT_SASS_NEGATED;
    assert_refused(&changed, "operands[1]");
    changed = example("FFMA");
    changed.operands[3].kind = RTFIT_SASS_REGISTER;
    assert_refused(&changed, "operands[3]");
    changed = example("BSSY");
    changed.operands[2].value += 2;
    assert_refused(&changed, "operands[2]");
    changed = example("LEPC");
    changed.offset += RTFIT_SASS_INSTRUCTION_BYTES;
    assert_refused(&changed, "its result is its own address");
    changed = example("EXIT");
    changed.control.stall_cycles = 16;
    assert_refused(&changed, "a control field is out of range");
    changed = example("EXIT");
    changed.control.reuse = 1;
    assert_refused(&changed, "reuse flag");
}

static void an_unknown_instruction_is_copied_but_not_changed(void **state)
{
    struct rtfit_sass_instruction unknown = unknown_example();
    struct rtfit_sass_instruction changed = unknown;

    (void)state;
    assert_encodes(&unknown, 0x0123456789ab2000, 0x000fea0000000000);
    changed.control.stall_cycles++;
    assert_refused(&changed, "an unknown instruction cannot be changed");
    changed = unknown;
    changed.guard += 8;
    assert_refused(&changed, "an unknown instruction cannot be changed");
    changed = unknown;
    changed.offset += RTFIT_SASS_INSTRUCTION_BYTES;
    assert_refused(&changed, "an unknown instruction cannot be changed or moved");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changed_operands_guard_and_control_reach_the_bits),
        cmocka_unit_test(a_moved_branch_keeps_its_target),
        cmocka_unit_test(what_a_form_cannot_express_is_refused),
        cmocka_unit_test(an_unknown_instruction_is_copied_but_not_changed),
    };

    return RUN_TESTS(tests);
}
