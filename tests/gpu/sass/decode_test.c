/* What the API says of an instruction, beyond its text. The expected values are read off that. */
#include <string.h>

#include "examples.h"
#include "support/test.h"

#define ACCESS (RTFIT_SASS_LOADS | RTFIT_SASS_STORES | RTFIT_SASS_ATOMIC)

static void each_access_has_its_space_size_and_direction(void **state)
{
    static const struct {
        const char *text;
        unsigned space;
        unsigned bytes;
        unsigned access;
    } cases[] = {
        {"@!P6 LDG", RTFIT_SASS_SPACE_GLOBAL, 8, RTFIT_SASS_LOADS},
        {"LDS", RTFIT_SASS_SPACE_SHARED, 8, RTFIT_SASS_LOADS},
        {"STL", RTFIT_SASS_SPACE_LOCAL, 16, RTFIT_SASS_STORES},
        {"LD.E.U16", RTFIT_SASS_SPACE_GENERIC, 2, RTFIT_SASS_LOADS},
        {"ULDC", RTFIT_SASS_SPACE_CONSTANT, 8, RTFIT_SASS_LOADS},
        {"ATOMG", RTFIT_SASS_SPACE_GLOBAL, 8, ACCESS},
        {"LDGSTS", RTFIT_SASS_SPACE_GLOBAL, 8, RTFIT_SASS_LOADS | RTFIT_SASS_STORES},
        {"UTMALDG", RTFIT_SASS_SPACE_GLOBAL, 0, RTFIT_SASS_LOADS | RTFIT_SASS_STORES},
        {"RED", RTFIT_SASS_SPACE_GLOBAL, 8, ACCESS},
        {"LDSM", RTFIT_SASS_SPACE_SHARED, 0, RTFIT_SASS_LOADS},
        {"SYNCS.PHASECHK", RTFIT_SASS_SPACE_SHARED, 8, RTFIT_SASS_LOADS},
        {"TEX", RTFIT_SASS_SPACE_TEXTURE, 0, RTFIT_SASS_LOADS},
        {"CCTL", RTFIT_SASS_SPACE_GENERIC, 0, 0},
        {"FFMA", RTFIT_SASS_SPACE_NONE, 0, 0},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rtfit_sass_instruction instruction = example(cases[i].text);

        assert_int_equal(instruction.space, cases[i].space);
        assert_int_equal(instruction.access_bytes, cases[i].bytes);
        assert_int_equal(instruction.properties & ACCESS, cases[i].access);
    }
}

static void an_address_is_given_in_parts(void **state)
{
    struct rtfit_sass_operand generic = example("LD.E.U16").operands[1];
    struct rtfit_sass_operand shared = example("LDS").operands[1];
    struct rtfit_sass_instruction copy = example("LDGSTS");

    (void)state;
    assert_int_equal(generic.kind, RTFIT_SASS_ADDRESS);
    assert_int_equal(generic.flags, RTFIT_SASS_READ | RTFIT_SASS_DESCRIPTOR);
    assert_true(generic.number == 10 && generic.count == 2 && generic.value == -4);
    assert_true(generic.uniform_number == 4 && generic.uniform_count == 2);
    assert_int_equal(rtfit_sass_stride(&generic), 1);

    assert_true(shared.number == 28 && shared.count == 1 && shared.value == 0x40);
    assert_int_equal(shared.uniform_count, 0);
    assert_int_equal(rtfit_sass_stride(&shared), 8);

    assert_int_equal(copy.operands[0].space, RTFIT_SASS_SPACE_SHARED);
    assert_int_equal(copy.operands[0].flags, RTFIT_SASS_WRITTEN);
    assert_int_equal(copy.operands[1].space, RTFIT_SASS_SPACE_GLOBAL);
    assert_true(example("UTMALDG").operands[1].flags & RTFIT_SASS_INDIRECT);
}

static void operands_have_kinds_widths_and_signs(void **state)
{
    struct rtfit_sass_instruction fused = example("DFMA");
    struct rtfit_sass_instruction special = example("S2R");
    const struct rtfit_sass_operand *constant = &fused.operands[2];

    (void)state;
    assert_int_equal(fused.operand_count, 4);
    assert_int_equal(fused.operands[0].flags, RTFIT_SASS_WRITTEN);
    assert_int_equal(fused.operands[1].flags, RTFIT_SASS_READ | RTFIT_SASS_NEGATED);
    assert_true(fused.operands[1].number == 30 && fused.operands[1].count == 2);
    assert_int_equal(constant->kind, RTFIT_SASS_CONSTANT);
    assert_true(constant->bank == 2 && constant->value == 8 && constant->bytes == 8);
    assert_int_equal(special.operands[1].kind, RTFIT_SASS_SPECIAL_REGISTER);
    assert_string_equal(rtfit_sass_operand_name(&special, 1), "SR_TID.X");
    assert_string_equal(rtfit_sass_operand_name(&special, 2), "");
}

static void modifiers_are_found_whole(void **state)
{
    struct rtfit_sass_instruction swap = example("ATOMG");
    char text[RTFIT_SASS_TEXT_BYTES];

    (void)state;
    assert_string_equal(rtfit_sass_opcode(&swap), "ATOMG");
    assert_int_equal(rtfit_sass_mnemonic(&swap, text), strlen("ATOMG.E.CAS.64.STRONG.GPU"));
    assert_string_equal(text, "ATOMG.E.CAS.64.STRONG.GPU");
    assert_true(rtfit_sass_has_modifier(&swap, "64"));
    assert_true(rtfit_sass_has_modifier(&swap, "GPU"));
    assert_false(rtfit_sass_has_modifier(&swap, "6"));
    assert_false(rtfit_sass_has_modifier(&swap, "ATOMG"));
}

static void the_guard_and_control_fields_are_read(void **state)
{
    /* Bits 104 to 127 are 0x000ee2, 0x004fe8 and 0x0c0fe2. */
    struct rtfit_sass_instruction load = example("@!P6 LDG");

    (void)state;
    assert_true(load.guard == 6 && load.guard_inverted);
    assert_true(load.control.stall_cycles == 1 && load.control.yield == 1);
    assert_int_equal(load.control.write_scoreboard, 3);
    assert_int_equal(load.control.read_scoreboard, RTFIT_SASS_NO_SCOREBOARD);
    assert_int_equal(example("STL").control.wait_mask, 1 << 2);
    assert_int_equal(example("FFMA").control.reuse, 3);
}

static void each_transfer_has_its_class_and_target(void **state)
{
    static const struct {
        const char *text;
        unsigned flow;
        bool is_conditional;
        int64_t target;
    } cases[] = {
        {"@!P0 BRA 0xf0", RTFIT_SASS_FLOW_BRANCH, true, 0xf0},
        {"BRX", RTFIT_SASS_FLOW_INDIRECT_BRANCH, false, 0},
        {"CALL.REL", RTFIT_SASS_FLOW_CALL, false, 0x460},
        {"CALL.ABS", RTFIT_SASS_FLOW_INDIRECT_CALL, false, -1},
        {"RET", RTFIT_SASS_FLOW_RETURN, false, 0},
        {"BSSY", RTFIT_SASS_FLOW_DIVERGE, false, 0x360},
        {"EXIT", RTFIT_SASS_FLOW_EXIT, false, -1},
        {"BPT", RTFIT_SASS_FLOW_TRAP, false, -1},
        {"ATOMG", RTFIT_SASS_FLOW_NEXT, false, -1},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rtfit_sass_instruction instruction = example(cases[i].text);
        int64_t target = -1;

        assert_int_equal(instruction.flow, cases[i].flow);
        assert_int_equal(rtfit_sass_is_conditional(&instruction), cases[i].is_conditional);
        assert_int_equal(rtfit_sass_target(&instruction, &target), cases[i].target >= 0);
        assert_int_equal(target, cases[i].target);
        assert_int_equal(!(instruction.properties & RTFIT_SASS_PC_RELATIVE), target < 0);
    }
}

static void a_branch_may_be_conditional_without_a_guard(void **state)
{
    struct rtfit_sass_instruction branches[] = {example("@!P0 BRA P2"), example("@!P0 BRA.DIV"),
                                                example("@!P0 BRA 0xf0")};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(branches); i++) {
        branches[i].guard = RTFIT_SASS_PT;
        branches[i].guard_inverted = false;
        assert_int_equal(rtfit_sass_is_conditional(&branches[i]), i < 2);
    }
}

static void assert_effects(const char *text, struct rtfit_sass_registers reads,
                           struct rtfit_sass_registers writes)
{
    struct rtfit_sass_instruction instruction = example(text);
    struct rtfit_sass_registers found[2];

    rtfit_sass_effects(&instruction, &found[0], &found[1]);
    assert_memory_equal(&found[0], &reads, sizeof(reads));
    assert_memory_equal(&found[1], &writes, sizeof(writes));
}

/* What the comparison with nvdisasm's life ranges cannot reach. */
static void barriers_predicate_files_and_transfers_have_effects(void **state)
{
    typedef struct rtfit_sass_registers set;

    (void)state;
    assert_effects("P2R", (set){.predicates = 1 << 2}, (set){{UINT64_C(1) << 33}});
    assert_effects("R2P", (set){{UINT64_C(1) << 32}}, (set){.predicates = 0x7f});
    assert_effects("BMOV", (set){.barriers = 1 << 6}, (set){{1 << 16}, .barriers = 1 << 6});
    assert_effects("BSSY", (set){.barriers = 1 << 6}, (set){.barriers = 1 << 6});
    assert_effects("RET", (set){{3 << 20}}, (set){0});
    assert_effects("BRX", (set){{3 << 10}}, (set){0});
    assert_effects("@!P0 BRA.DIV", (set){.uniform = 1 << 4, .predicates = 1}, (set){0});
    assert_effects("@!P0 BRA P2", (set){.predicates = 5}, (set){0});
}

static void an_unknown_instruction_is_raw_and_may_do_anything(void **state)
{
    struct rtfit_sass_instruction unknown = unknown_example();
    struct rtfit_sass_registers sets[2];

    (void)state;
    assert_string_equal(text_of(&unknown), "UNKNOWN 0x000fea00000000000123456789ab2000");
    assert_int_equal(unknown.flow, RTFIT_SASS_FLOW_UNKNOWN);
    assert_int_equal(unknown.space, RTFIT_SASS_SPACE_UNKNOWN);
    assert_int_equal(unknown.operand_count, 0);
    assert_true(rtfit_sass_is_conditional(&unknown));
    rtfit_sass_effects(&unknown, &sets[0], &sets[1]);
    for (size_t i = 0; i < 2; i++) {
        int general = 0;

        for (size_t part = 0; part < 4; part++)
            general += __builtin_popcountll(sets[i].general[part]);
        assert_int_equal(general, 255);
        assert_int_equal(__builtin_popcountll(sets[i].uniform), 63);
        assert_true(sets[i].predicates == 0x7f && sets[i].uniform_predicates == 0x7f);
        assert_int_equal(sets[i].barriers, 0xffff);
    }
}

static void an_instruction_of_another_architecture_is_unknown(void **state)
{
    struct rtfit_sass_instruction tensor_copy = example("UTMALDG");
    struct rtfit_sass_instruction on_orin;

    (void)state;
    assert_false(rtfit_sass_decode(isa_of(87), tensor_copy.bits, 0, &on_orin));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_access_has_its_space_size_and_direction),
        cmocka_unit_test(an_address_is_given_in_parts),
        cmocka_unit_test(operands_have_kinds_widths_and_signs),
        cmocka_unit_test(modifiers_are_found_whole),
        cmocka_unit_test(the_guard_and_control_fields_are_read),
        cmocka_unit_test(each_transfer_has_its_class_and_target),
        cmocka_unit_test(a_branch_may_be_conditional_without_a_guard),
        cmocka_unit_test(barriers_predicate_files_and_transfers_have_effects),
        cmocka_unit_test(an_unknown_instruction_is_raw_and_may_do_anything),
        cmocka_unit_test(an_instruction_of_another_architecture_is_unknown),
    };

    return RUN_TESTS(tests);
}
