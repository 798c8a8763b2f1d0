#include "gpu/sass/print_operand.h"

#include "gpu/sass/put.h"

#define SCOREBOARD_COUNT 6
#define SIGNS (RTFIT_SASS_NEGATED | RTFIT_SASS_ABSOLUTE | RTFIT_SASS_INVERTED)

/* The five kinds of register. */
static const struct register_file {
    char letters[2];
    uint8_t length;
    /* The register that has a letter for a number, and that letter. */
    uint8_t special;
    char special_letter;
    char inversion;
} files[] = {
    [RTFIT_SASS_REGISTER] = {"R", 1, RTFIT_SASS_RZ, 'Z', '~'},
    [RTFIT_SASS_UNIFORM_REGISTER] = {"UR", 2, RTFIT_SASS_URZ, 'Z', '~'},
    [RTFIT_SASS_PREDICATE] = {"P", 1, RTFIT_SASS_PT, 'T', '!'},
    [RTFIT_SASS_UNIFORM_PREDICATE] = {"UP", 2, RTFIT_SASS_PT, 'T', '!'},
    [RTFIT_SASS_BARRIER] = {"B", 1, UINT8_MAX, '?', '~'},
};

static inline char *put_register(char *end, unsigned kind, uint8_t number)
{
    const struct register_file *file = &files[kind];

    memcpy(end, file->letters, sizeof(file->letters));
    end += file->length;
    /* RZ and PT are too common, and too scattered, for a branch. */
    bool is_special = number == file->special;
    char *after = put_decimal(end, is_special ? 0 : number);

    *end = (char)(is_special ? file->special_letter : *end);
    return after;
}

static inline char *put_suffixes(char *end, const struct rtfit_sass_operand *operand,
                                 const struct sass_style *style)
{
    if (style->suffix)
        end = put_name(end, style->suffix);
    if (style->selectors) {
        const struct sass_name *name = name_of(style->selectors, operand->selector);

        end = put_name(put_char_if(end, name->length > 0, '.'), name);
    }
    return end;
}

static inline char *put_signs(char *end, unsigned flags, char inversion)
{
    end = put_char_if(end, flags & RTFIT_SASS_INVERTED, inversion);
    end = put_char_if(end, flags & RTFIT_SASS_NEGATED, '-');
    return put_char_if(end, flags & RTFIT_SASS_ABSOLUTE, '|');
}

static inline char *put_reuse(char *end, bool is_reused)
{
    char *after = put_text(end, ".reuse");

    return end + (after - end) * is_reused;
}

static inline char *put_register_operand(char *end, const struct rtfit_sass_operand *operand,
                                         const struct sass_style *style, unsigned reuse)
{
    bool is_absolute = operand->flags & RTFIT_SASS_ABSOLUTE;

    if (!(operand->flags & SIGNS) && !(style->flags & (STYLE_DECORATED | STYLE_IMPLICIT)))
        return put_reuse(put_register(end, operand->kind, operand->number),
                         operand->reuse_bit & reuse);
    if (style->prefix)
        end = put_name(end, style->prefix);
    end = put_signs(end, operand->flags, files[operand->kind].inversion);
    end = put_register(end, operand->kind, operand->number);
    if (operand->kind == RTFIT_SASS_UNIFORM_REGISTER || (style->flags & STYLE_ENCLOSED))
        return put_char_if(put_suffixes(end, operand, style), is_absolute, '|');
    end = put_char_if(end, is_absolute, '|');
    end = put_reuse(end, (operand->reuse_bit & reuse) && !(style->flags & STYLE_IMPLICIT));
    return put_suffixes(end, operand, style);
}

/* The uniform register and the offset that follow an address's base, which began at `start`. */
static char *put_addends(const char *start, char *end, const struct rtfit_sass_operand *operand)
{
    if (operand->uniform_count && !(operand->flags & RTFIT_SASS_DESCRIPTOR)) {
        end = put_char_if(end, end > start, '+');
        end = put_register(end, RTFIT_SASS_UNIFORM_REGISTER, operand->uniform_number);
    }
    if (operand->value)
        end = put_hex(put_char_if(end, end > start, '+'), operand->value);
    if (end == start)
        end = put_text(end, operand->count ? "RZ" : "0x0");
    return put_text(end, "]");
}

static char *put_constant(char *end, const struct rtfit_sass_operand *operand,
                          const struct sass_style *style)
{
    end = put_signs(end, operand->flags, '~');
    end = put_text(put_hex(put_text(end, "c["), operand->bank), "][");
    char *start = end;

    if (operand->count && operand->number != RTFIT_SASS_RZ)
        end = put_register(end, RTFIT_SASS_REGISTER, operand->number);
    end = put_suffixes(put_addends(start, end, operand), operand, style);
    return put_char_if(end, operand->flags & RTFIT_SASS_ABSOLUTE, '|');
}

static bool shows_base(const struct rtfit_sass_operand *address)
{
    return address->count &&
           (address->number != RTFIT_SASS_RZ || (address->flags & RTFIT_SASS_DESCRIPTOR) ||
            (address->selector && address->uniform_count));
}

static char *put_address(char *end, const struct rtfit_sass_operand *operand,
                         const struct sass_style *style)
{
    if ((operand->flags & RTFIT_SASS_DESCRIPTOR) && !(style->flags & STYLE_IMPLICIT)) {
        end = put_text(end, "desc[");
        end = put_register(end, RTFIT_SASS_UNIFORM_REGISTER, operand->uniform_number);
        end = put_text(end, "]");
    }
    end = put_text(end, "[");
    char *start = end;

    if (shows_base(operand))
        end = put_suffixes(put_register(end, RTFIT_SASS_REGISTER, operand->number), operand, style);
    /* An offset alone is an address, so it has no sign. */
    if (end == start && !operand->uniform_count && operand->value < 0)
        return put_text(put_hex(end, operand->value & (int64_t)low_bits(style->offset_bits)), "]");
    return put_addends(start, end, operand);
}

static char *put_scoreboards(char *end, int64_t mask)
{
    end = put_text(end, "{");
    char *start = end;

    for (int i = SCOREBOARD_COUNT - 1; i >= 0; i--) {
        if (mask >> i & 1)
            end = put_decimal(put_char_if(end, end > start, ','), (uint8_t)i);
    }
    return put_text(end, "}");
}

static int64_t printed_value(const struct rtfit_sass_instruction *instruction, size_t index)
{
    uint64_t value = (uint64_t)instruction->operands[index].value;

    if (instruction->form->styles[index].flags & STYLE_DISPLACEMENT)
        value -= instruction->offset + RTFIT_SASS_INSTRUCTION_BYTES;
    return (int64_t)value;
}

static char *put_other(char *end, const struct rtfit_sass_instruction *instruction, size_t index)
{
    const struct rtfit_sass_operand *operand = &instruction->operands[index];
    const struct sass_style *style = &instruction->form->styles[index];

    switch (operand->kind) {
    case RTFIT_SASS_CONSTANT:
        return put_constant(end, operand, style);
    case RTFIT_SASS_ADDRESS:
        return put_address(end, operand, style);
    case RTFIT_SASS_TARGET:
        return put_hex(end, printed_value(instruction, index));
    case RTFIT_SASS_FLOAT16:
    case RTFIT_SASS_BFLOAT16:
    case RTFIT_SASS_FLOAT32:
    case RTFIT_SASS_FLOAT64:
        return put_real(end, operand);
    case RTFIT_SASS_PREDICATE_FILE:
        return put_text(end, "PR");
    case RTFIT_SASS_UNIFORM_PREDICATE_FILE:
        return put_text(end, "UPR");
    case RTFIT_SASS_SCOREBOARD_SET:
        return put_scoreboards(end, operand->value);
    default:
        return put_text(end, rtfit_sass_operand_name(instruction, index));
    }
}

static inline bool is_usual(const struct rtfit_sass_instruction *instruction, size_t index)
{
    const struct rtfit_sass_operand *operand = &instruction->operands[index];

    if (operand->kind > RTFIT_SASS_BARRIER)
        return printed_value(instruction, index) == instruction->form->styles[index].usual;
    return operand->number == files[operand->kind].special &&
           !(operand->flags & RTFIT_SASS_INVERTED);
}

char *put_operands(char *end, const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_form *form = instruction->form;
    size_t count = form->prototype.operand_count;
    /* An instruction that yields keeps nothing in the operand cache. */
    unsigned reuse = instruction->control.yield ? instruction->control.reuse : 0;
    const char *start = end;

    for (size_t i = 0; i < count; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];
        const struct sass_style *style = &form->styles[i];

        if ((style->flags & STYLE_OPTIONAL) && is_usual(instruction, i))
            continue;
        end = put_char_if(end, end > start && !(style->flags & STYLE_JOINED), ',');
        end = put_text(end, " ");
        if (operand->kind <= RTFIT_SASS_BARRIER)
            end = put_register_operand(end, operand, style, reuse);
        else if (operand->kind == RTFIT_SASS_INTEGER)
            end = put_hex(end, operand->value);
        else
            end = put_other(end, instruction, i);
    }
    return end;
}
