#include "machine.h"

static uint64_t general_value(const struct warp *warp, unsigned number, unsigned count,
                              unsigned lane)
{
    if (number == RTFIT_SASS_RZ || count == 0)
        return 0;
    uint64_t high = count > 1 ? warp->registers[number + 1][lane] : 0;

    return high << 32 | warp->registers[number][lane];
}

static uint64_t uniform_value(const struct warp *warp, unsigned number, unsigned count)
{
    if (number == RTFIT_SASS_URZ || count == 0)
        return 0;
    uint64_t high = count > 1 ? warp->uniform_registers[number + 1] : 0;

    return high << 32 | warp->uniform_registers[number];
}

static uint64_t address_value(const struct warp *warp, const struct rtfit_sass_operand *operand,
                              unsigned lane)
{
    uint64_t address = general_value(warp, operand->number, operand->count, lane);

    if (operand->space == RTFIT_SASS_SPACE_SHARED)
        address *= rtfit_sass_stride(operand);
    if (!(operand->flags & RTFIT_SASS_DESCRIPTOR))
        address += uniform_value(warp, operand->uniform_number, operand->uniform_count);
    return address + (uint64_t)operand->value;
}

static uint64_t predicate_file(const struct warp *warp, bool uniform, unsigned lane)
{
    uint64_t file = 0;

    for (unsigned i = 0; i < RTFIT_SASS_PT; i++)
        file |= (uint64_t)(uniform ? warp->uniform_predicates[i] : warp->predicates[i] >> lane & 1)
                << i;
    return file;
}

static uint64_t thread_value(struct warp *warp, const struct rtfit_sass_operand *operand,
                             unsigned lane)
{
    bool inverted = operand->flags & RTFIT_SASS_INVERTED;

    switch (operand->kind) {
    case RTFIT_SASS_UNIFORM_REGISTER:
        return uniform_value(warp, operand->number, operand->count);
    case RTFIT_SASS_PREDICATE:
        return (warp->predicates[operand->number] >> lane & 1) != inverted;
    case RTFIT_SASS_UNIFORM_PREDICATE:
        return warp->uniform_predicates[operand->number] != inverted;
    case RTFIT_SASS_PREDICATE_FILE:
    case RTFIT_SASS_UNIFORM_PREDICATE_FILE:
        return predicate_file(warp, operand->kind == RTFIT_SASS_UNIFORM_PREDICATE_FILE, lane);
    case RTFIT_SASS_CONSTANT:
        return read_constant(warp, operand->bank, (uint32_t)address_value(warp, operand, lane),
                             operand->bytes);
    case RTFIT_SASS_ADDRESS:
        return address_value(warp, operand, lane);
    case RTFIT_SASS_INTEGER:
        return (uint32_t)operand->value;
    default:
        return (uint64_t)operand->value;
    }
}

static bool differs_by_thread(const struct rtfit_sass_operand *operand)
{
    switch (operand->kind) {
    case RTFIT_SASS_PREDICATE:
        return operand->number != RTFIT_SASS_PT;
    case RTFIT_SASS_CONSTANT:
        return operand->count > 0;
    default:
        return operand->kind == RTFIT_SASS_ADDRESS || operand->kind == RTFIT_SASS_PREDICATE_FILE;
    }
}

static void read_operand(struct warp *warp, const struct rtfit_sass_operand *operand, size_t i)
{
    if ((operand->flags & RTFIT_SASS_DESCRIPTOR) &&
        uniform_value(warp, operand->uniform_number, 2) != GLOBAL_DESCRIPTOR)
        fault(warp, "UR%u does not hold the descriptor of global memory", operand->uniform_number);
    if (operand->kind == RTFIT_SASS_REGISTER) {
        for (unsigned lane = 0; lane < LANES; lane++)
            warp->values[lane][i] = general_value(warp, operand->number, operand->count, lane);
    } else if (differs_by_thread(operand)) {
        EACH_LANE (lane, warp->enabled)
            warp->values[lane][i] = thread_value(warp, operand, lane);
    } else {
        uint64_t value = thread_value(warp, operand, 0);

        for (unsigned lane = 0; lane < LANES; lane++)
            warp->values[lane][i] = value;
    }
}

void operands_read(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;

    for (size_t i = 0; i < instruction->operand_count; i++)
        read_operand(warp, &instruction->operands[i], i);
}

static void set_predicate(struct warp *warp, bool uniform, unsigned number, unsigned lane,
                          bool value)
{
    if (number == RTFIT_SASS_PT)
        return;
    if (uniform)
        warp->uniform_predicates[number] = value;
    else
        warp->predicates[number] = (warp->predicates[number] & ~(1U << lane)) | (uint32_t)value
                                                                                    << lane;
}

static void write_thread(struct warp *warp, const struct rtfit_sass_operand *operand, unsigned lane,
                         uint64_t value)
{
    switch (operand->kind) {
    case RTFIT_SASS_UNIFORM_REGISTER:
        for (unsigned i = 0; i < operand->count; i++)
            warp->uniform_registers[operand->number + i] = (uint32_t)(value >> 32 * i);
        break;
    case RTFIT_SASS_PREDICATE:
    case RTFIT_SASS_UNIFORM_PREDICATE:
        set_predicate(warp, operand->kind != RTFIT_SASS_PREDICATE, operand->number, lane, value);
        break;
    case RTFIT_SASS_PREDICATE_FILE:
    case RTFIT_SASS_UNIFORM_PREDICATE_FILE:
        for (unsigned i = 0; i < RTFIT_SASS_PT; i++)
            set_predicate(warp, operand->kind != RTFIT_SASS_PREDICATE_FILE, i, lane,
                          value >> i & 1);
        break;
    default:
        break;
    }
}

/* A load of four registers writes them itself. */
static void write_operand(struct warp *warp, const struct rtfit_sass_operand *operand, size_t i)
{
    bool discarded =
        (operand->kind == RTFIT_SASS_UNIFORM_REGISTER && operand->number == RTFIT_SASS_URZ) ||
        (operand->kind == RTFIT_SASS_PREDICATE && operand->number == RTFIT_SASS_PT) ||
        (operand->kind == RTFIT_SASS_REGISTER &&
         (operand->number == RTFIT_SASS_RZ || operand->count > 2));

    if (discarded)
        return;
    if (operand->kind != RTFIT_SASS_REGISTER) {
        EACH_LANE (lane, warp->enabled)
            write_thread(warp, operand, lane, warp->values[lane][i]);
        return;
    }
    for (unsigned part = 0; part < operand->count; part++) {
        EACH_LANE (lane, warp->enabled)
            warp->registers[operand->number + part][lane] =
                (uint32_t)(warp->values[lane][i] >> 32 * part);
    }
}

void operands_write(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;

    for (size_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].flags & RTFIT_SASS_WRITTEN)
            write_operand(warp, &instruction->operands[i], i);
    }
}

uint32_t guard_lanes(const struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;
    uint32_t lanes = warp->predicates[instruction->guard];

    if (instruction->properties & RTFIT_SASS_UNIFORM)
        lanes = warp->uniform_predicates[instruction->guard] ? UINT32_MAX : 0;
    return warp->active & (instruction->guard_inverted ? ~lanes : lanes);
}

uint32_t lanes_where(const struct warp *warp, size_t operand)
{
    uint32_t lanes = 0;

    EACH_LANE (lane, warp->enabled)
        lanes |= (uint32_t)(warp->values[lane][operand] != 0) << lane;
    return lanes;
}
