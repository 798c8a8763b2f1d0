/* Questions about a decoded instruction. */
#include <string.h>

#include "gpu/sass/form.h"

const char *rtfit_sass_opcode(const struct rtfit_sass_instruction *instruction)
{
    return instruction->form ? instruction->form->opcode->text : "UNKNOWN";
}

bool rtfit_sass_has_modifier(const struct rtfit_sass_instruction *instruction, const char *modifier)
{
    char text[RTFIT_SASS_TEXT_BYTES];
    size_t length = strlen(modifier);

    rtfit_sass_mnemonic(instruction, text);
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (strncmp(dot + 1, modifier, length) == 0 && (!dot[1 + length] || dot[1 + length] == '.'))
            return true;
    }
    return false;
}

const char *rtfit_sass_operand_name(const struct rtfit_sass_instruction *instruction,
                                    size_t operand)
{
    if (operand >= instruction->operand_count)
        return "";
    const struct sass_set *set = instruction->form->styles[operand].selectors;

    return set ? name_of(set, instruction->operands[operand].selector)->text : "";
}

unsigned rtfit_sass_stride(const struct rtfit_sass_operand *address)
{
    return address->selector ? 2U << address->selector % 4 : 1;
}

bool rtfit_sass_target(const struct rtfit_sass_instruction *instruction, int64_t *offset)
{
    for (size_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].kind == RTFIT_SASS_TARGET) {
            *offset = instruction->operands[i].value;
            return true;
        }
    }
    return false;
}

bool rtfit_sass_is_conditional(const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_operand *first = &instruction->operands[0];

    if (!instruction->form || (instruction->form->quirks & QUIRK_CONDITIONAL))
        return true;
    if (instruction->guard != RTFIT_SASS_PT || instruction->guard_inverted)
        return true;
    return instruction->flow != RTFIT_SASS_FLOW_NEXT && instruction->operand_count > 0 &&
           first->kind == RTFIT_SASS_PREDICATE &&
           (first->number != RTFIT_SASS_PT || (first->flags & RTFIT_SASS_INVERTED));
}
