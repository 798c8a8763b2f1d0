#include "gpu/patch/values.h"

#include "gpu/patch/instructions.h"

/* Where constant bank 0 has the generic address of a thread's local memory. */
#define LOCAL_WINDOW_AT 0x20

static unsigned locate_register(const struct value_reader *reader, unsigned number, unsigned spare)
{
    if (number >= RZ)
        return RZ;
    if (number == STACK_POINTER && reader->frame_bytes > 0) {
        asm_add(reader->code, spare, STACK_POINTER, from_literal(reader->frame_bytes));
        return spare;
    }
    if (!reader->saved_at || reader->saved_at[number] == NOT_SAVED)
        return number;
    asm_load_stack(reader->code, spare, reader->saved_at[number]);
    return spare;
}

static unsigned locate_predicates(const struct value_reader *reader, unsigned spare)
{
    if (!reader->saved_at)
        return reader->predicate_copy;
    asm_load_stack(reader->code, spare, reader->predicate_copy);
    return spare;
}

static void load_predicate(const struct value_reader *reader, unsigned operand, unsigned to)
{
    if ((operand & PT) == PT) {
        asm_move(reader->code, to, from_literal(operand == PT));
        return;
    }
    asm_shift_right(reader->code, to, locate_predicates(reader, to), operand & PT);
    asm_logic(reader->code, to, to, from_literal(1),
              operand & NOT ? LOGIC_NOT_A_AND_B : LOGIC_A_AND_B);
}

static void load_uniform_predicate(const struct value_reader *reader, unsigned operand, unsigned to)
{
    asm_read_uniform_predicate(reader->code, reader->spare, operand);
    asm_select(reader->code, to, reader->spare, 1);
}

static void load_uniform_predicates(const struct value_reader *reader, unsigned to)
{
    asm_move(reader->code, to, from_register(RZ));
    for (unsigned number = 0; number < PT; number++) {
        asm_read_uniform_predicate(reader->code, reader->spare, number);
        asm_add(when(reader->code, reader->spare), to, to, from_literal(1U << number));
    }
}

/* An inline probe leaves the guard as it is. A call has a copy. */
static void load_guard(const struct value_reader *reader, unsigned to)
{
    unsigned guard = guard_operand(reader->instruction);

    if (reader->instruction->properties & RTFIT_SASS_UNIFORM)
        load_uniform_predicate(reader, guard, to);
    else if (reader->saved_at)
        load_predicate(reader, guard, to);
    else
        asm_select(reader->code, to, guard, 1);
}

static unsigned uniform_count(const struct rtfit_sass_operand *address)
{
    bool adds =
        !(address->flags & RTFIT_SASS_DESCRIPTOR) && address->uniform_number != RTFIT_SASS_URZ;

    return adds ? address->uniform_count : 0;
}

/* Shared and local memory have addresses of 32 bits. */
static void load_narrow_address(const struct value_reader *reader,
                                const struct rtfit_sass_operand *address, unsigned pair)
{
    struct assembler *code = reader->code;
    unsigned base = locate_register(reader, address->count > 0 ? address->number : RZ, pair);

    if (rtfit_sass_stride(address) > 1) {
        asm_multiply_add(code, pair, base, rtfit_sass_stride(address), RZ);
        base = pair;
    }
    asm_add(code, pair, base, from_literal((uint32_t)address->value));
    if (uniform_count(address) > 0)
        asm_add(code, pair, pair, from_uniform(address->uniform_number));
    asm_move(code, pair + 1, from_register(RZ));
}

static void add_to_halves(const struct value_reader *reader, unsigned halves[2],
                          const struct source added[2], unsigned pair)
{
    asm_add_wide(reader->code, pair, halves, added, reader->spare);
    halves[0] = pair;
    halves[1] = pair + 1;
}

static unsigned locate_wide_address(const struct value_reader *reader,
                                    const struct rtfit_sass_operand *address, unsigned pair)
{
    unsigned uniform = address->uniform_number;
    unsigned halves[2] = {RZ, RZ};

    for (unsigned i = 0; i < address->count && i < 2; i++)
        halves[i] = locate_register(reader, address->number + i, pair + i);
    if (uniform_count(address) > 0) {
        struct source high =
            uniform_count(address) > 1 ? from_uniform(uniform + 1) : from_register(RZ);

        add_to_halves(reader, halves, (struct source[]){from_uniform(uniform), high}, pair);
    }
    if (address->value != 0 || halves[1] != halves[0] + 1) {
        uint64_t offset = (uint64_t)address->value;
        struct source added[] = {from_literal((uint32_t)offset),
                                 from_literal((uint32_t)(offset >> 32))};

        add_to_halves(reader, halves, added, pair);
    }
    return halves[0];
}

static unsigned locate_address(const struct value_reader *reader, size_t operand, unsigned pair)
{
    const struct rtfit_sass_operand *address = &reader->instruction->operands[operand];

    if (address->space != RTFIT_SASS_SPACE_SHARED && address->space != RTFIT_SASS_SPACE_LOCAL)
        return locate_wide_address(reader, address, pair);
    load_narrow_address(reader, address, pair);
    return pair;
}

/* The generic address of a place in the frame. */
static void load_frame_address(const struct value_reader *reader, uint32_t at, unsigned pair)
{
    unsigned halves[] = {pair, pair + 1};
    struct source stack[] = {from_register(STACK_POINTER), from_register(RZ)};
    struct source offset[] = {from_literal(at), from_register(RZ)};

    asm_load_constant(reader->code, pair, 0, LOCAL_WINDOW_AT);
    asm_load_constant(reader->code, pair + 1, 0, LOCAL_WINDOW_AT + sizeof(uint32_t));
    add_to_halves(reader, halves, stack, pair);
    if (at > 0)
        add_to_halves(reader, halves, offset, pair);
}

static void load_launch_value(struct assembler *code, unsigned pair)
{
    struct global place = {pair, offsetof(struct rtfit_device_control, launch_value), 8, true};

    asm_move_address(code, pair, SLOT_CONTROL_LOW, 0);
    asm_load(code, pair, place);
}

/* For the kinds that are in no register of the program's. */
static void compute(const struct value_reader *reader, const struct rtfit_value *value, unsigned to)
{
    struct assembler *code = reader->code;
    uint32_t number = (uint32_t)value->number;

    switch (value->kind) {
    case RTFIT_VALUE_GUARD:
        load_guard(reader, to);
        break;
    case RTFIT_VALUE_PREDICATE:
        load_predicate(reader, number, to);
        break;
    case RTFIT_VALUE_UNIFORM_PREDICATE:
        load_uniform_predicate(reader, number, to);
        break;
    case RTFIT_VALUE_UNIFORM_PREDICATES:
        load_uniform_predicates(reader, to);
        break;
    case RTFIT_VALUE_UNIFORM_REGISTER:
        asm_move(code, to, from_uniform(number));
        break;
    case RTFIT_VALUE_CONSTANT:
        asm_load_constant(code, to, value->bank, number);
        break;
    case RTFIT_VALUE_LAUNCH:
        load_launch_value(code, to);
        break;
    case RTFIT_VALUE_COUNTER:
        asm_move_address(code, to, SLOT_COUNTER_LOW, number);
        break;
    case RTFIT_VALUE_THREAD_STATE:
        load_frame_address(reader, reader->thread_state_at, to);
        break;
    case RTFIT_VALUE_VARIADIC:
        load_frame_address(reader, reader->variadic_at, to);
        break;
    default:
        for (unsigned i = 0; i < value_words(value); i++)
            asm_move(code, to + i, from_literal((uint32_t)(value->number >> 32 * i)));
    }
}

unsigned value_locate(const struct value_reader *reader, const struct rtfit_value *value,
                      unsigned spare)
{
    switch (value->kind) {
    case RTFIT_VALUE_REGISTER:
        return locate_register(reader, (unsigned)value->number, spare);
    case RTFIT_VALUE_PREDICATES:
        return locate_predicates(reader, spare);
    case RTFIT_VALUE_ADDRESS:
        return locate_address(reader, value->number, spare);
    default:
        compute(reader, value, spare);
        return spare;
    }
}

void value_load(const struct value_reader *reader, const struct rtfit_value *value, unsigned to)
{
    unsigned from = value_locate(reader, value, to);

    for (unsigned i = 0; from != to && i < value_words(value); i++)
        asm_move(reader->code, to + i, from_register(from + i));
}

static bool may_access(const struct rtfit_sass_instruction *instruction, enum rtfit_threads threads)
{
    if (instruction->space == RTFIT_SASS_SPACE_GENERIC)
        return true;
    if (threads == RTFIT_THREADS_LOCAL)
        return instruction->space == RTFIT_SASS_SPACE_LOCAL;
    return instruction->space == RTFIT_SASS_SPACE_GLOBAL ||
           instruction->space == RTFIT_SASS_SPACE_TEXTURE ||
           instruction->space == RTFIT_SASS_SPACE_SURFACE;
}

static bool has_uniform_guard(const struct rtfit_sass_instruction *instruction)
{
    return (instruction->properties & RTFIT_SASS_UNIFORM) && instruction->guard != PT;
}

bool threads_need_predicate(const struct rtfit_sass_instruction *instruction,
                            enum rtfit_threads threads)
{
    if (threads == RTFIT_THREADS_ACTIVE)
        return false;
    return has_uniform_guard(instruction) ||
           (threads_are_of_one_space(threads) &&
            (instruction->space == RTFIT_SASS_SPACE_GENERIC || copy_condition(instruction) != PT));
}

unsigned threads_select(const struct value_reader *reader, enum rtfit_threads threads,
                        unsigned predicate, unsigned spare_pair)
{
    const struct rtfit_sass_instruction *instruction = reader->instruction;
    unsigned guard = guard_operand(instruction);
    unsigned also = threads == RTFIT_THREADS_GLOBAL ? copy_condition(instruction) : PT;
    size_t operand = 0;

    if (threads == RTFIT_THREADS_ACTIVE)
        return PT;
    if (threads_are_of_one_space(threads) && !may_access(instruction, threads))
        return NOT | PT;
    if (has_uniform_guard(instruction)) {
        asm_read_uniform_predicate(reader->code, predicate, guard);
        return predicate;
    }
    if (threads_are_of_one_space(threads) && instruction->space == RTFIT_SASS_SPACE_GENERIC &&
        rtfit_address_operand(instruction, &operand)) {
        asm_is_in(reader->code, predicate,
                  threads == RTFIT_THREADS_LOCAL ? WINDOW_LOCAL : WINDOW_GLOBAL,
                  locate_address(reader, operand, spare_pair));
        also = predicate;
    }
    if (guard == PT || also == PT)
        return guard == PT ? also : guard;
    asm_both(reader->code, predicate, guard, also);
    return predicate;
}
