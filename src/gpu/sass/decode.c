#include <endian.h>
#include <string.h>

#include "gpu/sass/isa.h"

_Static_assert(sizeof(struct rtfit_sass_operand) == 24, "the size is part of the API");
_Static_assert(sizeof(struct rtfit_sass_instruction) == 320, "the size is part of the API");

static const struct rtfit_sass_instruction unknown = {
    .flow = RTFIT_SASS_FLOW_UNKNOWN,
    .space = RTFIT_SASS_SPACE_UNKNOWN,
    .properties =
        RTFIT_SASS_LOADS | RTFIT_SASS_STORES | RTFIT_SASS_ASYNCHRONOUS | RTFIT_SASS_PC_RELATIVE,
};

static inline bool matches(const struct sass_pattern *pattern, const uint64_t bits[2])
{
    return (((bits[0] & pattern->mask[0]) ^ pattern->value[0]) |
            ((bits[1] & pattern->mask[1]) ^ pattern->value[1])) == 0;
}

static inline void decode_common(const uint64_t bits[2], uint64_t offset,
                                 struct rtfit_sass_instruction *instruction)
{
    instruction->bits[0] = bits[0];
    instruction->bits[1] = bits[1];
    instruction->offset = offset;
    instruction->decoded_offset = offset;
    instruction->guard = (uint8_t)bits_get(bits, GUARD_AT, 3);
    instruction->guard_inverted = (uint8_t)bits_get(bits, GUARD_INVERTED_AT, 1);
    instruction->control.stall_cycles = (uint8_t)bits_get(bits, STALL_AT, 4);
    instruction->control.yield = (uint8_t)bits_get(bits, YIELD_AT, 1);
    instruction->control.write_scoreboard = (uint8_t)bits_get(bits, WRITE_SCOREBOARD_AT, 3);
    instruction->control.read_scoreboard = (uint8_t)bits_get(bits, READ_SCOREBOARD_AT, 3);
    instruction->control.wait_mask = (uint8_t)bits_get(bits, WAIT_MASK_AT, 6);
    instruction->control.reuse = (uint8_t)bits_get(bits, REUSE_AT, REUSE_BITS);
}

/* In an instruction that yields, the reuse bits belong to no operand, and mark batches instead. */
static inline bool has_valid_reuse(const struct rtfit_sass_form *form,
                                   const struct rtfit_sass_control *control)
{
    const unsigned batch_marks = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 4 | 1 << 5;
    bool is_reuse = (control->reuse & ~form->reuse_bits) == 0;
    bool is_mark = batch_marks >> control->reuse & 1;

    return control->yield ? is_reuse : is_mark;
}

static inline int64_t decode_value(const struct sass_value *field, const uint64_t bits[2],
                                   uint64_t offset)
{
    uint64_t sign = (uint64_t)field->is_signed << (field->length - 1);
    uint64_t value = (bits_get(bits, field->position, field->length) ^ sign) - sign;

    value = value << field->low_length | bits_get(bits, field->low_position, field->low_length);
    value <<= field->shift;
    return (int64_t)(value + (field->is_relative ? offset + RTFIT_SASS_INSTRUCTION_BYTES : 0));
}

static inline void apply_size(const struct rtfit_sass_form *form,
                              struct rtfit_sass_instruction *instruction)
{
    const struct sass_set *sizes = form->modifiers[form->sizing_modifier];
    unsigned bytes = sizes->names[instruction->modifiers[form->sizing_modifier]].bytes;
    uint8_t *lanes = (uint8_t *)instruction;

    for (size_t i = 0; i < form->sized_count; i++)
        lanes[form->sized[i].lane] = (uint8_t)(((bytes - 1) >> form->sized[i].unit_shift) + 1);
}

/* In pieces that compilers turn into a few moves. One large copy takes a third of all the time. */
static inline void copy_prototype(const struct rtfit_sass_instruction *prototype,
                                  struct rtfit_sass_instruction *instruction)
{
    const size_t half = RTFIT_SASS_MAX_OPERANDS / 2;

    memcpy(instruction, prototype, offsetof(struct rtfit_sass_instruction, operands));
    memcpy(instruction->operands, prototype->operands, half * sizeof(prototype->operands[0]));
    if (prototype->operand_count > half)
        memcpy(&instruction->operands[half], &prototype->operands[half],
               half * sizeof(prototype->operands[0]));
}

static inline bool decode_matched(const struct rtfit_sass_form *restrict form,
                                  const uint64_t bits[restrict 2], uint64_t offset,
                                  struct rtfit_sass_instruction *restrict instruction)
{
    uint8_t *lanes = (uint8_t *)instruction;

    copy_prototype(&form->prototype, instruction);
    decode_common(bits, offset, instruction);
    for (size_t i = 0; i < form->field_count; i++) {
        const struct sass_field *field = &form->fields[i];
        uint64_t part = bits[field->position / 64] >> field->position % 64 & field->mask;

        lanes[field->lane] ^= (uint8_t)(part << field->shift);
    }
    for (size_t i = 0; i < form->value_count; i++)
        instruction->operands[form->values[i].operand].value =
            decode_value(&form->values[i], bits, offset);
    for (size_t i = 0; i < form->check_count; i++) {
        const struct sass_check *check = &form->checks[i];

        if (check->set ? !set_has(check->set, lanes[check->lane])
                       : lanes[check->lane] == check->excluded)
            return false;
    }
    if (!has_valid_reuse(form, &instruction->control))
        return false;
    if (form->sized_count)
        apply_size(form, instruction);
    return !(form->quirks & QUIRK_TEXTURE) || sass_count_texture_registers(instruction);
}

bool sass_decode_as(const struct rtfit_sass_form *form, const uint64_t bits[2], uint64_t offset,
                    struct rtfit_sass_instruction *instruction)
{
    return matches(&form->pattern, bits) && decode_matched(form, bits, offset, instruction);
}

void sass_decode_unknown(const uint64_t bits[2], uint64_t offset,
                         struct rtfit_sass_instruction *instruction)
{
    *instruction = unknown;
    decode_common(bits, offset, instruction);
}

bool rtfit_sass_decode(const struct rtfit_sass_isa *isa, const void *code, uint64_t offset,
                       struct rtfit_sass_instruction *instruction)
{
    uint64_t bits[2];

    memcpy(bits, code, sizeof(bits));
    bits[0] = le64toh(bits[0]);
    bits[1] = le64toh(bits[1]);
    for (const struct rtfit_sass_form *form = isa->forms[bits[0] % OPCODE_COUNT]; form;
         form = form->next) {
        if (matches(&form->pattern, bits) && decode_matched(form, bits, offset, instruction))
            return true;
    }
    sass_decode_unknown(bits, offset, instruction);
    return false;
}
