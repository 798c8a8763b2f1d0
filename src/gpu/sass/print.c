/* An instruction as text, in the syntax of cuobjdump -sass. */
#include "gpu/sass/print_operand.h"
#include "gpu/sass/put.h"

static bool is_rz(const struct rtfit_sass_operand *operand)
{
    return operand->kind == RTFIT_SASS_REGISTER && operand->number == RTFIT_SASS_RZ;
}

/* cuobjdump names the simple things that compilers use the multiplier for: D = A * B + C. */
static char *put_multiply_alias(char *end, const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_operand *a = &instruction->operands[1];
    const struct rtfit_sass_operand *b = &instruction->operands[2];
    const struct rtfit_sass_operand *c = &instruction->operands[3];

    if (b->kind == RTFIT_SASS_UNIFORM_REGISTER || c->kind == RTFIT_SASS_UNIFORM_REGISTER)
        return end;
    if (is_rz(a) || is_rz(b))
        return put_text(end, ".MOV");
    if (b->kind != RTFIT_SASS_INTEGER || b->value < 0)
        return end;
    if (b->value == 0 || (b->value == 1 && is_rz(c)))
        return put_text(end, ".MOV");
    if (b->value == 1)
        return put_text(end, ".IADD");
    /* It leaves a shift by 16 unnamed. */
    if (is_rz(c) && (b->value & (b->value - 1)) == 0 && b->value != 1 << 16)
        return put_text(end, ".SHL");
    return end;
}

static char *put_mnemonic(char *end, const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_form *form = instruction->form;

    if (!form)
        return put_text(end, rtfit_sass_opcode(instruction));
    end = put_name(end, form->opcode);
    if (form->quirks & QUIRK_ALIAS)
        end = put_multiply_alias(end, instruction);
    for (size_t i = 0; i < form->modifier_count; i++) {
        const struct sass_name *name = name_of(form->modifiers[i], instruction->modifiers[i]);

        end = put_char_if(end, (name->length > 0) & !(form->appended >> i & 1), '.');
        end = put_name(end, name);
    }
    return end;
}

static char *put_guard(char *end, const struct rtfit_sass_instruction *instruction)
{
    if (instruction->guard == RTFIT_SASS_PT && !instruction->guard_inverted)
        return end;
    end = put_text(end, "@");
    end = put_char_if(end, instruction->guard_inverted, '!');
    end = put_char_if(end, instruction->properties & RTFIT_SASS_UNIFORM, 'U');
    end = put_text(end, "P");
    end = put_char_if(end, true, "0123456T"[instruction->guard % 8]);
    return put_text(end, " ");
}

static char *put_raw(char *end, const struct rtfit_sass_instruction *instruction)
{
    end = put_text(put_mnemonic(end, instruction), " 0x");
    end = put_hex_digits(end, instruction->bits[1], 16);
    return put_hex_digits(end, instruction->bits[0], 16);
}

size_t rtfit_sass_mnemonic(const struct rtfit_sass_instruction *instruction,
                           char text[RTFIT_SASS_TEXT_BYTES])
{
    char *end = put_mnemonic(text, instruction);

    *end = '\0';
    return (size_t)(end - text);
}

size_t rtfit_sass_print(const struct rtfit_sass_instruction *instruction,
                        char text[RTFIT_SASS_TEXT_BYTES])
{
    char *end;

    if (instruction->form)
        end = put_operands(put_mnemonic(put_guard(text, instruction), instruction), instruction);
    else
        end = put_raw(text, instruction);
    *end = '\0';
    return (size_t)(end - text);
}
