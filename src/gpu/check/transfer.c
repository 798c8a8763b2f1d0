/* Recognises the instructions that save and restore registers, and that move the stack. */
#include "gpu/check/shape.h"

#define STACK_START_OFFSET 0x28
#define WHOLE_MOVE 0xf
#define ALL_PREDICATES 0x7f

/* NO_PLACE unless it is a register, taken as it is. */
static unsigned place_of(const struct rtfit_sass_operand *operand)
{
    if (operand->flags & ~(RTFIT_SASS_READ | RTFIT_SASS_WRITTEN) || operand->selector)
        return NO_PLACE;
    if (operand->kind == RTFIT_SASS_REGISTER && operand->number != RTFIT_SASS_RZ)
        return operand->number;
    if (operand->kind == RTFIT_SASS_UNIFORM_REGISTER && operand->number != RTFIT_SASS_URZ)
        return PLACE_UNIFORM + operand->number;
    return operand->kind == RTFIT_SASS_BARRIER ? PLACE_BARRIER + operand->number : NO_PLACE;
}

static bool is_zero(const struct rtfit_sass_operand *operand)
{
    return operand->kind == RTFIT_SASS_REGISTER && operand->number == RTFIT_SASS_RZ &&
           !(operand->flags & RTFIT_SASS_INVERTED);
}

static void set(struct shape *shape, enum transfer_kind kind, unsigned to, unsigned from,
                unsigned count)
{
    if (to != NO_PLACE && from != NO_PLACE)
        shape->transfer =
            (struct transfer){(uint8_t)kind, (uint8_t)count, (uint16_t)to, (uint16_t)from};
}

static bool is_stack_start(const struct rtfit_sass_operand *source)
{
    return source->kind == RTFIT_SASS_CONSTANT && source->bank == 0 && source->bytes == 4 &&
           source->value == STACK_START_OFFSET && source->uniform_count == 0 &&
           !(source->flags & RTFIT_SASS_NEGATED) &&
           (source->count == 0 || source->number == RTFIT_SASS_RZ);
}

static void find_move(struct shape *shape, const struct rtfit_sass_operand *to,
                      const struct rtfit_sass_operand *from)
{
    if (from->kind == RTFIT_SASS_INTEGER) {
        set(shape, TRANSFER_LITERAL, place_of(to), 0, 1);
        shape->value = from->value;
    } else if (place_of(to) == PLACE_STACK_POINTER && is_stack_start(from)) {
        set(shape, TRANSFER_START_STACK, PLACE_STACK_POINTER, 0, 1);
    } else {
        set(shape, TRANSFER_MOVE, place_of(to), place_of(from), 1);
    }
}

/* The operands that matter to a transfer: all but the predicates, which must all be PT. */
static size_t find_data(const struct rtfit_sass_instruction *instruction,
                        const struct rtfit_sass_operand *data[RTFIT_SASS_MAX_OPERANDS])
{
    size_t count = 0;

    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind != RTFIT_SASS_PREDICATE)
            data[count++] = operand;
        else if (operand->number != RTFIT_SASS_PT || (operand->flags & RTFIT_SASS_READ))
            return 0;
    }
    return count;
}

static void find_stack_access(struct shape *shape, enum transfer_kind kind,
                              const struct rtfit_sass_operand *address,
                              const struct rtfit_sass_operand *data, unsigned bytes)
{
    if (address->number != PLACE_STACK_POINTER || address->uniform_count > 0)
        return;
    /* Less than a register is saved as nothing, and overwrites a whole slot. */
    unsigned count = bytes / 4;
    unsigned place = data->number;

    set(shape, kind, place, count > 0 ? place : RTFIT_SASS_RZ, count > 0 ? count : 1);
    shape->value = address->value;
}

static void find_addition(struct shape *shape, const struct rtfit_sass_operand *data[],
                          size_t count)
{
    if (count < 3 || place_of(data[0]) != PLACE_STACK_POINTER ||
        place_of(data[1]) != PLACE_STACK_POINTER || data[2]->kind != RTFIT_SASS_INTEGER ||
        (count > 3 && !is_zero(data[3])))
        return;
    set(shape, TRANSFER_MOVE_STACK, PLACE_STACK_POINTER, PLACE_STACK_POINTER, 1);
    shape->value = (int32_t)data[2]->value;
}

/* Only to and from the lowest byte of a register, under a literal mask. */
static void find_packing(struct shape *shape, const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_operand *operands = instruction->operands;
    const struct rtfit_sass_operand *mask = &operands[instruction->operand_count - 1];
    bool uniform = instruction->properties & RTFIT_SASS_UNIFORM;
    unsigned file = uniform ? PLACE_UNIFORM_PREDICATE : PLACE_PREDICATE;

    if (mask->kind != RTFIT_SASS_INTEGER || instruction->modifiers[0] != 0)
        return;
    if (shape->role == ROLE_PACK_PREDICATES)
        set(shape, TRANSFER_PACK, place_of(&operands[0]), file, 1);
    else
        set(shape, TRANSFER_UNPACK, file, place_of(&operands[1]), 1);
    shape->value = mask->value & ALL_PREDICATES;
}

void shape_find_transfer(struct shape *shape, const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_operand *data[RTFIT_SASS_MAX_OPERANDS];
    size_t count = shape->role == ROLE_NONE ? 0 : find_data(instruction, data);

    if (count < 2)
        return;
    switch (shape->role) {
    case ROLE_MOVE:
        if (count == 2 || data[2]->value == WHOLE_MOVE)
            find_move(shape, data[0], data[1]);
        break;
    case ROLE_LOAD_CONSTANT:
        find_move(shape, data[0], data[1]);
        break;
    case ROLE_MULTIPLY_ADD:
        if (count == 4 && shape->unit != UNIT_WIDE && (is_zero(data[1]) || is_zero(data[2])))
            find_move(shape, data[0], data[3]);
        break;
    case ROLE_ADD:
        if (count == 4 && is_zero(data[1]) && is_zero(data[3]))
            find_move(shape, data[0], data[2]);
        find_addition(shape, data, count);
        break;
    case ROLE_STORE_LOCAL:
        find_stack_access(shape, TRANSFER_PUSH, data[0], data[1], instruction->access_bytes);
        break;
    case ROLE_LOAD_LOCAL:
        find_stack_access(shape, TRANSFER_POP, data[1], data[0], instruction->access_bytes);
        break;
    case ROLE_PACK_PREDICATES:
    case ROLE_UNPACK_PREDICATES:
        find_packing(shape, instruction);
        break;
    default:
        break;
    }
}
