/*
 * A texture instruction names two runs of result registers and two of arguments. Their lengths
 * follow from the geometry, several modifiers and the mask of components together, which would
 * take a thousand forms to spell out.
 */
#include <string.h>

#include "gpu/sass/form.h"

/* The operands, as `texels` in texture.isa has them. The geometry and the mask come last. */
enum {
    UPPER_RESULTS = 1,
    LOWER_RESULTS,
    FIRST_ARGUMENTS,
    SECOND_ARGUMENTS,
};

#define GEOMETRY_ARRAY 4U
#define MAX_PACKED_ARGUMENTS 4

static unsigned has(const struct rtfit_sass_instruction *instruction, const char *modifier)
{
    return rtfit_sass_has_modifier(instruction, modifier);
}

/* TLD4's .B may also mean blue, so the opcode's source bits tell. */
static unsigned has_handle_in_register(const struct rtfit_sass_instruction *instruction)
{
    return bits_get(instruction->bits, 9, 3) == 1;
}

static void count_results(struct rtfit_sass_instruction *instruction)
{
    uint64_t mask = (uint64_t)instruction->operands[instruction->operand_count - 1].value;
    unsigned registers = (unsigned)__builtin_popcountll(mask);
    unsigned lower_limit = 2;

    if (has(instruction, "F16")) {
        registers = (registers + 1) / 2;
        lower_limit = 1;
    }
    unsigned lower = registers < lower_limit ? registers : lower_limit;

    instruction->operands[LOWER_RESULTS].count = (uint8_t)lower;
    instruction->operands[UPPER_RESULTS].count = (uint8_t)(registers - lower);
}

bool sass_count_texture_registers(struct rtfit_sass_instruction *instruction)
{
    static const unsigned dimensions_of[] = {1, 2, 3, 3};
    unsigned geometry = instruction->operands[instruction->operand_count - 2].selector;
    unsigned dimensions = dimensions_of[geometry % GEOMETRY_ARRAY];
    unsigned is_array = geometry / GEOMETRY_ARRAY;
    unsigned first = dimensions + is_array;
    unsigned second = has_handle_in_register(instruction);

    if (strcmp(rtfit_sass_opcode(instruction), "TXD") == 0) {
        /* An offset shares the register of the layer. */
        first += second + (has(instruction, "AOFFI") && !is_array);
        second = 2 * dimensions;
    } else {
        second += has(instruction, "LL") + has(instruction, "AOFFI") + has(instruction, "DC");
    }
    if (has(instruction, "SCR")) {
        unsigned total = first + second;

        if (total > MAX_PACKED_ARGUMENTS)
            return false;
        first = (total + 1) / 2;
        second = total / 2;
    }
    if ((second == 0) != (instruction->operands[SECOND_ARGUMENTS].number == RTFIT_SASS_RZ))
        return false;
    instruction->operands[FIRST_ARGUMENTS].count = (uint8_t)first;
    instruction->operands[SECOND_ARGUMENTS].count = (uint8_t)second;
    count_results(instruction);
    const struct rtfit_sass_operand *upper = &instruction->operands[UPPER_RESULTS];

    return instruction->operands[LOWER_RESULTS].count > 0 &&
           (upper->count > 0 || upper->number == RTFIT_SASS_RZ);
}
