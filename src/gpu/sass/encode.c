#include <endian.h>
#include <string.h>

#include "base/error.h"
#include "gpu/sass/form.h"

static void encode_common(const struct rtfit_sass_instruction *instruction, uint64_t bits[2])
{
    const struct rtfit_sass_control *control = &instruction->control;

    bits_put(bits, GUARD_AT, 3, instruction->guard);
    bits_put(bits, GUARD_INVERTED_AT, 1, instruction->guard_inverted);
    bits_put(bits, STALL_AT, 4, control->stall_cycles);
    bits_put(bits, YIELD_AT, 1, control->yield);
    bits_put(bits, WRITE_SCOREBOARD_AT, 3, control->write_scoreboard);
    bits_put(bits, READ_SCOREBOARD_AT, 3, control->read_scoreboard);
    bits_put(bits, WAIT_MASK_AT, 6, control->wait_mask);
    bits_put(bits, REUSE_AT, REUSE_BITS, control->reuse);
}

static void encode_value(const struct rtfit_sass_instruction *instruction,
                         const struct sass_value *field, uint64_t bits[2])
{
    uint64_t value = (uint64_t)instruction->operands[field->operand].value;

    if (field->is_relative)
        value -= instruction->offset + RTFIT_SASS_INSTRUCTION_BYTES;
    value >>= field->shift;
    bits_put(bits, field->low_position, field->low_length, value);
    bits_put(bits, field->position, field->length, value >> field->low_length);
}

static void encode_fields(const struct rtfit_sass_instruction *instruction, uint64_t bits[2])
{
    const struct rtfit_sass_form *form = instruction->form;
    const uint8_t *lanes = (const uint8_t *)instruction;
    const uint8_t *prototype = (const uint8_t *)&form->prototype;

    bits[0] = form->pattern.value[0];
    bits[1] = form->pattern.value[1];
    encode_common(instruction, bits);
    for (size_t i = 0; i < form->field_count; i++) {
        const struct sass_field *field = &form->fields[i];
        unsigned part = (unsigned)(lanes[field->lane] ^ prototype[field->lane]) >> field->shift;

        bits_put(bits, field->position, 8, part & field->mask);
    }
    for (size_t i = 0; i < form->value_count; i++)
        encode_value(instruction, &form->values[i], bits);
}

static bool same_common(const struct rtfit_sass_instruction *a,
                        const struct rtfit_sass_instruction *b)
{
    return a->guard == b->guard && a->guard_inverted == b->guard_inverted &&
           memcmp(&a->control, &b->control, sizeof(a->control)) == 0;
}

/* Decoding the result finds whatever was cut off or has no field, however it came about. */
static bool check_encoding(const struct rtfit_sass_instruction *wanted, const uint64_t bits[2],
                           struct rtfit_error *error)
{
    struct rtfit_sass_instruction got;
    int64_t target;

    if ((wanted->properties & RTFIT_SASS_PC_RELATIVE) && !rtfit_sass_target(wanted, &target) &&
        wanted->offset != wanted->decoded_offset)
        return FAIL(error, "its result is its own address, so it cannot be moved");
    if (!sass_decode_as(wanted->form, bits, wanted->offset, &got))
        return FAIL(error,
                    "a modifier, a reuse flag or an operand has a value that it cannot have");
    if (!same_common(wanted, &got))
        return FAIL(error, "its guard or a control field is out of range");
    if (memcmp(wanted->modifiers, got.modifiers, sizeof(got.modifiers)) != 0)
        return FAIL(error, "a modifier is out of range");
    if (wanted->operand_count != got.operand_count)
        return FAIL(error, "it takes %u operands", got.operand_count);
    for (size_t i = 0; i < got.operand_count; i++) {
        if (memcmp(&wanted->operands[i], &got.operands[i], sizeof(got.operands[i])) != 0)
            return FAIL(error, "operands[%zu] is out of range, or not of a kind that it takes", i);
    }
    return true;
}

/* Nothing is known of its fields, nor of whether its bits depend on where it is. */
static bool check_unchanged(const struct rtfit_sass_instruction *unknown, struct rtfit_error *error)
{
    struct rtfit_sass_instruction decoded;

    sass_decode_unknown(unknown->bits, unknown->decoded_offset, &decoded);
    return (same_common(unknown, &decoded) && unknown->offset == decoded.offset) ||
           FAIL(error, "an unknown instruction cannot be changed or moved");
}

bool rtfit_sass_encode(const struct rtfit_sass_instruction *instruction, void *code,
                       struct rtfit_error *error)
{
    uint64_t bits[2] = {instruction->bits[0], instruction->bits[1]};

    if (instruction->form)
        encode_fields(instruction, bits);
    if (instruction->form ? !check_encoding(instruction, bits, error)
                          : !check_unchanged(instruction, error))
        return FAIL_AT(error, "cannot encode %s at 0x%llx", rtfit_sass_opcode(instruction),
                       (unsigned long long)instruction->offset);
    bits[0] = htole64(bits[0]);
    bits[1] = htole64(bits[1]);
    memcpy(code, bits, sizeof(bits));
    return true;
}
