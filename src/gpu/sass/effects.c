/* The registers that an instruction reads and writes. */
#include "gpu/sass/form.h"

#define ALL_PREDICATES 0x7fU

static const struct rtfit_sass_registers everything = {
    .general = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX >> 1},
    .uniform = UINT64_MAX >> 1,
    .barriers = UINT16_MAX,
    .predicates = ALL_PREDICATES,
    .uniform_predicates = ALL_PREDICATES,
};

static void add_general(struct rtfit_sass_registers *set, unsigned first, unsigned count)
{
    for (unsigned number = first; number < first + count && number < RTFIT_SASS_RZ; number++)
        set->general[number / 64] |= UINT64_C(1) << number % 64;
}

static void add_uniform(struct rtfit_sass_registers *set, unsigned first, unsigned count)
{
    set->uniform |= low_bits(count % 64) << first % 64 & everything.uniform;
}

static uint8_t predicate_bit(unsigned number)
{
    return (uint8_t)(1U << number % 8 & ALL_PREDICATES);
}

static const struct rtfit_sass_operand *mask_of(const struct rtfit_sass_instruction *instruction)
{
    return &instruction->operands[instruction->operand_count - 1];
}

/* A mask in a register may pick any. */
static uint8_t picked_predicates(const struct rtfit_sass_instruction *instruction)
{
    const struct rtfit_sass_operand *mask = mask_of(instruction);

    return mask->kind == RTFIT_SASS_INTEGER ? mask->value & ALL_PREDICATES : ALL_PREDICATES;
}

static void add_operand(const struct rtfit_sass_instruction *instruction,
                        const struct rtfit_sass_operand *operand, struct rtfit_sass_registers *set)
{
    switch (operand->kind) {
    case RTFIT_SASS_REGISTER:
        add_general(set, operand->number, operand->count);
        break;
    case RTFIT_SASS_UNIFORM_REGISTER:
        add_uniform(set, operand->number, operand->count);
        break;
    case RTFIT_SASS_PREDICATE:
        set->predicates |= predicate_bit(operand->number);
        break;
    case RTFIT_SASS_UNIFORM_PREDICATE:
        set->uniform_predicates |= predicate_bit(operand->number);
        break;
    case RTFIT_SASS_BARRIER:
        set->barriers |= (uint16_t)(1U << operand->number % 16);
        break;
    case RTFIT_SASS_PREDICATE_FILE:
        set->predicates |= picked_predicates(instruction);
        break;
    case RTFIT_SASS_UNIFORM_PREDICATE_FILE:
        set->uniform_predicates |= picked_predicates(instruction);
        break;
    default:
        break;
    }
}

/* Under a mask that is not known, a predicate may keep its old value. */
static bool is_written_in_part(const struct rtfit_sass_instruction *instruction,
                               const struct rtfit_sass_operand *operand)
{
    return (operand->kind == RTFIT_SASS_PREDICATE_FILE ||
            operand->kind == RTFIT_SASS_UNIFORM_PREDICATE_FILE) &&
           mask_of(instruction)->kind != RTFIT_SASS_INTEGER;
}

void rtfit_sass_effects(const struct rtfit_sass_instruction *instruction,
                        struct rtfit_sass_registers *reads, struct rtfit_sass_registers *writes)
{
    if (!instruction->form) {
        *reads = everything;
        *writes = everything;
        return;
    }
    *reads = (struct rtfit_sass_registers){0};
    *writes = (struct rtfit_sass_registers){0};
    if (instruction->properties & RTFIT_SASS_UNIFORM)
        reads->uniform_predicates = predicate_bit(instruction->guard);
    else
        reads->predicates = predicate_bit(instruction->guard);

    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind == RTFIT_SASS_ADDRESS || operand->kind == RTFIT_SASS_CONSTANT) {
            add_general(reads, operand->number, operand->count);
            add_uniform(reads, operand->uniform_number, operand->uniform_count);
            continue;
        }
        if (operand->flags & RTFIT_SASS_WRITTEN)
            add_operand(instruction, operand, writes);
        if ((operand->flags & RTFIT_SASS_READ) || is_written_in_part(instruction, operand))
            add_operand(instruction, operand, reads);
    }
}
