#include "gpu/check/shape.h"

#include <endian.h>
#include <string.h>

#include "gpu/sass/form.h"

#define CONTROL_BITS (low_bits(REUSE_AT + REUSE_BITS - STALL_AT) << (STALL_AT - 64))
#define GUARD_BITS (UINT64_C(0xf) << GUARD_AT)
#define MOST_SHAPES_KEPT 4096

static const struct opcode *opcode_of(struct shapes *shapes,
                                      const struct rtfit_sass_instruction *instruction)
{
    size_t slot = instruction->bits[0] % OPCODE_CACHE_SLOTS;

    if (!shapes->opcodes[slot].opcode || shapes->opcodes[slot].form != instruction->form) {
        shapes->opcodes[slot].form = instruction->form;
        shapes->opcodes[slot].opcode = opcode_find(instruction);
    }
    return shapes->opcodes[slot].opcode;
}

static void find_likeness(struct shape *shape, const struct rtfit_sass_form *form)
{
    uint64_t ignored[2] = {GUARD_BITS, 0};

    for (size_t i = 0; form && i < form->value_count; i++) {
        const struct sass_value *field = &form->values[i];

        if (!field->is_relative)
            continue;
        bits_put(ignored, field->position, field->length, UINT64_MAX);
        bits_put(ignored, field->low_position, field->low_length, UINT64_MAX);
    }
    shape->likeness[0] = shape->key[0] & ~ignored[0];
    shape->likeness[1] = shape->key[1] & ~ignored[1];
}

static void note_register(struct shape *shape, const struct rtfit_sass_operand *operand)
{
    if (operand->count == 2 && operand->number % 2 != 0 && operand->number != RTFIT_SASS_RZ)
        shape->misaligned = true;
    if (operand->count == 4 && operand->number % 4 != 0 && operand->number != RTFIT_SASS_RZ)
        shape->misaligned = true;
    if (operand->reuse_bit == 0)
        return;
    int slot = __builtin_ctz(operand->reuse_bit) % REUSE_SLOTS;

    shape->slot_register[slot] = operand->number;
    shape->slot_count[slot] = operand->count;
}

static void note_operand(struct shape *shape, const struct rtfit_sass_operand *operand)
{
    switch (operand->kind) {
    case RTFIT_SASS_ADDRESS:
        if (operand->flags & RTFIT_SASS_WRITTEN)
            shape->store_base = operand->count > 0 ? operand->number : RTFIT_SASS_RZ;
        note_register(shape, operand);
        break;
    case RTFIT_SASS_REGISTER:
        note_register(shape, operand);
        break;
    case RTFIT_SASS_TARGET:
        shape->has_target = true;
        shape->value = operand->value;
        break;
    case RTFIT_SASS_INTEGER:
        shape->has_literal = true;
        shape->value = operand->value;
        break;
    case RTFIT_SASS_SCOREBOARD:
        shape->counted = (uint8_t)(1U << operand->selector);
        break;
    case RTFIT_SASS_SCOREBOARD_SET:
        shape->drained = (uint8_t)operand->value;
        break;
    default:
        break;
    }
}

static void note_wide_multiply(struct shape *shape, const struct rtfit_sass_instruction *multiply)
{
    for (size_t i = 0; i < multiply->operand_count; i++) {
        const struct rtfit_sass_operand *operand = &multiply->operands[i];

        if (operand->kind != RTFIT_SASS_REGISTER || operand->count != 2)
            continue;
        shape->unit = UNIT_WIDE;
        if (i == 0)
            shape->early_result = operand->number;
        else
            shape->late_source = (uint16_t)(operand->number + 1);
    }
}

/* It takes twice as long where its first factor fills four registers. */
static uint8_t matrix_cycles(const struct rtfit_sass_instruction *instruction)
{
    if (strcmp(rtfit_sass_opcode(instruction), "DMMA") == 0)
        return 16;
    if (instruction->operands[0].count == 2 && instruction->operands[1].count == 1)
        return 13;
    return instruction->operands[1].count >= 4 ? 24 : 16;
}

static void refine_unit(struct shape *shape, const struct rtfit_sass_instruction *instruction)
{
    const uint64_t fused_on_matrix_unit = 0x35;
    const uint64_t to_uniform_on_hopper = 0x2ca;

    if (shape->role == ROLE_MULTIPLY_ADD)
        note_wide_multiply(shape, instruction);
    else if (shape->role == ROLE_BLOCK_BARRIER)
        shape->blocking = rtfit_sass_has_modifier(instruction, "SYNC");
    else if (shape->unit == UNIT_MATRIX)
        shape->matrix_cycles = matrix_cycles(instruction);
    else if (shape->unit == UNIT_PAIR && instruction->operands[0].count == 1)
        shape->unit = UNIT_ALU;
    else if (shape->unit == UNIT_HALF && (instruction->bits[0] & 0x1ff) == fused_on_matrix_unit)
        shape->unit = UNIT_DOUBLE;
    else if ((instruction->bits[0] & 0xfff) == to_uniform_on_hopper)
        shape->unit = UNIT_TO_UNIFORM;
}

static uint16_t guard_place(const struct rtfit_sass_instruction *instruction)
{
    bool uniform = instruction->properties & RTFIT_SASS_UNIFORM;

    if (instruction->guard == RTFIT_SASS_PT)
        return NO_PLACE;
    return (uint16_t)((uniform ? PLACE_UNIFORM_PREDICATE : PLACE_PREDICATE) + instruction->guard);
}

static void describe(struct shape *shape, const struct rtfit_sass_instruction *instruction,
                     const struct opcode *opcode)
{
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;

    shape->known = true;
    shape->properties = instruction->properties;
    shape->guard_place = guard_place(instruction);
    shape->flow = instruction->flow;
    shape->space = instruction->space;
    shape->unit = opcode->unit;
    shape->queue = opcode->queue;
    shape->role = opcode->role;
    shape->least_stall = opcode->least_stall;
    shape->barred_scoreboards = (uint8_t)opcode_barred_scoreboards(opcode, instruction);
    shape->reuse_bits = instruction->form->reuse_bits;
    shape->conditional = rtfit_sass_is_conditional(instruction);
    for (size_t i = 0; i < instruction->operand_count; i++)
        note_operand(shape, &instruction->operands[i]);
    if (shape->guard == GUARD_NEVER)
        return;
    rtfit_sass_effects(instruction, &reads, &writes);
    shape->reads = places_of(&reads);
    shape->writes = places_of(&writes);
    refine_unit(shape, instruction);
    shape_find_transfer(shape, instruction);
}

static const struct shape *make(struct shapes *shapes, const uint64_t key[2])
{
    static const struct shape blank = {
        .guard_place = NO_PLACE,
        .early_result = NO_PLACE,
        .late_source = NO_PLACE,
        .store_base = NO_PLACE,
        .flow = RTFIT_SASS_FLOW_UNKNOWN,
    };
    struct shape *shape = arena_take(&shapes->arena, sizeof(*shape));
    const uint64_t stored[2] = {htole64(key[0]), htole64(key[1])};
    struct rtfit_sass_instruction instruction;

    if (!shape)
        return NULL;
    shapes->count++;
    *shape = blank;
    memcpy(shape->key, key, sizeof(shape->key));
    shape->guard = (uint8_t)((key[0] & GUARD_BITS) >> GUARD_AT);
    if (rtfit_sass_decode(shapes->isa, stored, 0, &instruction))
        describe(shape, &instruction, opcode_of(shapes, &instruction));
    find_likeness(shape, instruction.form);
    return shape;
}

const struct shape *shapes_find(struct shapes *shapes, uint64_t low_word, uint64_t high_word)
{
    const uint64_t key[2] = {low_word, high_word & ~CONTROL_BITS};
    uint64_t hash = (key[0] ^ key[1] * 0xff51afd7ed558ccd ^ key[0] >> 29) * 0x9e3779b97f4a7c15;
    const struct shape **slot = &shapes->cache[(hash >> 48) % SHAPE_CACHE_SLOTS];

    if (!*slot || (*slot)->key[0] != key[0] || (*slot)->key[1] != key[1])
        *slot = make(shapes, key);
    return *slot;
}

void shapes_trim(struct shapes *shapes)
{
    if (shapes->count <= MOST_SHAPES_KEPT)
        return;
    shapes->count = 0;
    memset((void *)shapes->cache, 0, sizeof(shapes->cache));
    arena_reset(&shapes->arena);
}
