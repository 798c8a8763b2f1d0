/* Which values exist, how large they are and which registers they read. */
#include <inttypes.h>
#include <string.h>

#include "gpu/patch/values.h"

#define CONSTANT_BANK_BYTES 0x10000

static bool is_address(const struct rtfit_sass_instruction *instruction, uint64_t operand)
{
    return operand < instruction->operand_count &&
           instruction->operands[operand].kind == RTFIT_SASS_ADDRESS &&
           !(instruction->operands[operand].flags & RTFIT_SASS_INDIRECT);
}

static bool value_exists(const struct rtfit_patch *patch, const struct request *request,
                         const struct rtfit_value *value)
{
    switch (value->kind) {
    case RTFIT_VALUE_GUARD:
    case RTFIT_VALUE_PREDICATES:
    case RTFIT_VALUE_UNIFORM_PREDICATES:
    case RTFIT_VALUE_LITERAL64:
    case RTFIT_VALUE_LAUNCH:
        return true;
    case RTFIT_VALUE_PREDICATE:
    case RTFIT_VALUE_UNIFORM_PREDICATE:
        return value->number <= PT;
    case RTFIT_VALUE_REGISTER:
        return value->number <= RZ;
    case RTFIT_VALUE_UNIFORM_REGISTER:
        return value->number <= RTFIT_SASS_URZ;
    case RTFIT_VALUE_LITERAL32:
        return value->number <= UINT32_MAX || (int64_t)value->number == (int32_t)value->number;
    case RTFIT_VALUE_CONSTANT:
        return value->bank < RTFIT_CONSTANT_BANKS && value->number < CONSTANT_BANK_BYTES &&
               value->number % sizeof(uint32_t) == 0;
    case RTFIT_VALUE_ADDRESS:
        return is_address(request_instruction(patch, request), value->number);
    case RTFIT_VALUE_COUNTER:
        return value->number < patch->ledger->counter_count;
    case RTFIT_VALUE_THREAD_STATE:
    case RTFIT_VALUE_VARIADIC:
        return request->probe.kind == RTFIT_PROBE_CALL;
    }
    return false;
}

bool value_check(struct rtfit_patch *patch, const struct request *request,
                 const struct rtfit_value *value)
{
    if (!value_exists(patch, request, value))
        patch_refuse_at(patch, request_index(request),
                        "there is no value of kind %u and number %" PRIu64 " for this probe",
                        (unsigned)value->kind, value->number);
    return !patch->refused;
}

unsigned value_words(const struct rtfit_value *value)
{
    return value->kind >= RTFIT_VALUE_LITERAL64 ? 2 : 1;
}

size_t values_words(const struct rtfit_value *values, size_t count)
{
    size_t words = 0;

    for (size_t i = 0; i < count; i++)
        words += value_words(&values[i]);
    return words;
}

unsigned copy_condition(const struct rtfit_sass_instruction *instruction)
{
    if (instruction->operand_count == 0 || strcmp(rtfit_sass_opcode(instruction), "LDGSTS") != 0)
        return PT;
    const struct rtfit_sass_operand *last = &instruction->operands[instruction->operand_count - 1];

    return last->number | (last->flags & RTFIT_SASS_INVERTED ? NOT : 0);
}

static uint8_t predicate_bit(uint64_t operand)
{
    return (uint8_t)(1U << (operand & PT) & ~(1U << PT));
}

static void add_general(struct rtfit_sass_registers *set, uint64_t first, unsigned count)
{
    for (uint64_t number = first; number < first + count && number < RZ; number++)
        set_add_general(set, (unsigned)number);
}

static void add_uniform(struct rtfit_sass_registers *set, uint64_t first, unsigned count)
{
    for (uint64_t number = first; number < first + count && number < RTFIT_SASS_URZ; number++)
        set->uniform |= UINT64_C(1) << number;
}

static void add_guard(struct rtfit_sass_registers *set,
                      const struct rtfit_sass_instruction *instruction)
{
    if (instruction->properties & RTFIT_SASS_UNIFORM)
        set->uniform_predicates |= predicate_bit(instruction->guard);
    else
        set->predicates |= predicate_bit(instruction->guard);
}

static void add_address(struct rtfit_sass_registers *set, const struct rtfit_sass_operand *address)
{
    add_general(set, address->number, address->count);
    if (!(address->flags & RTFIT_SASS_DESCRIPTOR))
        add_uniform(set, address->uniform_number, address->uniform_count);
}

static void add_value(struct request_reads *reads, const struct rtfit_sass_instruction *instruction,
                      const struct rtfit_value *value)
{
    switch (value->kind) {
    case RTFIT_VALUE_GUARD:
        add_guard(&reads->operands, instruction);
        break;
    case RTFIT_VALUE_PREDICATE:
        reads->named.predicates |= predicate_bit(value->number);
        reads->predicate_copy = true;
        break;
    case RTFIT_VALUE_PREDICATES:
        reads->predicate_copy = true;
        break;
    case RTFIT_VALUE_UNIFORM_PREDICATE:
        reads->named.uniform_predicates |= predicate_bit(value->number);
        break;
    case RTFIT_VALUE_UNIFORM_PREDICATES:
        reads->named.uniform_predicates = set_of_everything().uniform_predicates;
        break;
    case RTFIT_VALUE_REGISTER:
        add_general(&reads->named, value->number, 1);
        break;
    case RTFIT_VALUE_UNIFORM_REGISTER:
        add_uniform(&reads->named, value->number, 1);
        break;
    case RTFIT_VALUE_ADDRESS:
        add_address(&reads->operands, &instruction->operands[value->number]);
        break;
    case RTFIT_VALUE_THREAD_STATE:
        reads->thread_state = true;
        break;
    default:
        break;
    }
}

struct request_reads request_reads(const struct rtfit_patch *patch, const struct request *request)
{
    const struct rtfit_sass_instruction *instruction = request_instruction(patch, request);
    enum rtfit_threads threads = request->probe.site.threads;
    struct request_reads reads = {0};
    size_t operand = 0;

    if (threads != RTFIT_THREADS_ACTIVE)
        add_guard(&reads.operands, instruction);
    if (threads_are_of_one_space(threads)) {
        reads.operands.predicates |= predicate_bit(copy_condition(instruction));
        if (instruction->space == RTFIT_SASS_SPACE_GENERIC &&
            rtfit_address_operand(instruction, &operand))
            add_address(&reads.operands, &instruction->operands[operand]);
    }
    for (size_t i = 0; i < request->value_count; i++)
        add_value(&reads, instruction, request_value(patch, request, i));
    return reads;
}
