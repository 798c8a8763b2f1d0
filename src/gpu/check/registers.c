/* The rule of registers: code stays within its count, and a kernel within what a block may have. */
#include <inttypes.h>
#include <stdlib.h>

#include <rtfit/flow.h>

#include "gpu/binary/cubin.h"
#include "gpu/check/attributes.h"

#define REGISTERS_OF_A_BLOCK 65536
#define WARP_THREADS 32
/* Registers are handed out in eights, to each of a multiprocessor's four partitions. */
#define REGISTER_GRAIN 8
#define PARTITIONS 4

static uint64_t round_up(uint64_t number, uint64_t grain)
{
    return (number + grain - 1) / grain * grain;
}

static uint32_t count_of(const struct code *code)
{
    const struct rtfit_cubin_function *function = code->function;
    uint32_t in_header = function->cubin->functions[function->index].header_registers;

    return in_header > 0 && in_header < function->registers ? in_header : function->registers;
}

static void check_step(struct checker *checker, const struct code *code, uint32_t index,
                       uint32_t limit)
{
    const struct shape *shape = code->steps[index].shape;
    struct places named = shape->reads;

    places_add(&named, &shape->writes);
    unsigned end = places_general_end(&named);

    if (end > 0 && end + RESERVED_REGISTERS > limit)
        REPORT_STEP(checker, REGISTERS, code, index,
                    "uses R%u, which takes a register count of %u, and it has %u", end - 1,
                    end + RESERVED_REGISTERS, limit);
}

/* Returns the limit after the block, which USETMAXREG changes. */
static uint32_t check_block(struct checker *checker, const struct code *code,
                            const struct block *block, uint32_t limit)
{
    for (uint32_t i = block->begin; i < block->end; i++) {
        const struct shape *shape = code->steps[code->order[i]].shape;

        check_step(checker, code, code->order[i], limit);
        if (shape->role == ROLE_SET_REGISTER_LIMIT)
            limit = (uint32_t)shape->value;
    }
    return limit;
}

/* Each block is judged by the lowest limit that can reach it. */
static void check_limits(struct checker *checker, const struct code *code)
{
    uint32_t *limits = checker_take(checker, code->block_count, sizeof(*limits));

    for (bool lowered = limits != NULL; lowered;) {
        lowered = false;
        for (uint32_t i = 0; i < code->block_count; i++) {
            const struct block *block = &code->blocks[code->schedule[i]];
            uint32_t before = limits[code->schedule[i]];
            uint32_t after = check_block(checker, code, block, before ? before : count_of(code));

            for (uint32_t edge = block->successors_begin; edge < block->successors_end; edge++) {
                uint32_t *limit = &limits[code->successors[edge]];

                if (after > 0 && (*limit == 0 || after < *limit)) {
                    *limit = after;
                    lowered = true;
                }
            }
        }
    }
}

void check_registers(struct checker *checker, const struct code *code)
{
    struct places named = code->reads;
    bool sets_limit = false;

    for (uint32_t i = 0; i < code->order_count; i++) {
        const struct shape *shape = code->steps[code->order[i]].shape;

        sets_limit |= shape->role == ROLE_SET_REGISTER_LIMIT;
        if (shape->misaligned)
            REPORT_STEP(checker, REGISTERS, code, code->order[i],
                        "has a group of registers that does not start at a multiple of its size");
    }
    places_add(&named, &code->writes);
    if (sets_limit || places_general_end(&named) + RESERVED_REGISTERS > count_of(code))
        check_limits(checker, code);
}

static void check_launch_bounds(struct checker *checker, const struct rtfit_cubin_function *kernel)
{
    uint64_t threads = round_up(kernel->max_threads, (uint64_t)WARP_THREADS * PARTITIONS);
    struct record most;

    if (threads * round_up(kernel->registers, REGISTER_GRAIN) > REGISTERS_OF_A_BLOCK)
        REPORT_FUNCTION(checker, REGISTERS, kernel,
                        "%" PRIu32 " registers are too many for the %" PRIu32
                        " threads that its launch bounds allow",
                        kernel->registers, kernel->max_threads);
    if (attribute_find(kernel, ATTRIBUTE_MOST_REGISTERS, &most) && kernel->registers > most.value)
        REPORT_FUNCTION(checker, REGISTERS, kernel,
                        "it has %" PRIu32 " registers, and declares that it has at most %u",
                        kernel->registers, most.value);
}

/* Returns the most stack that inserted code takes in any of them. */
static uint32_t check_callees(struct checker *checker, const struct rtfit_cubin_function *kernel)
{
    const struct rtfit_cubin_function **callees = NULL;
    struct rtfit_error error;
    uint32_t deepest = 0;
    size_t count = 0;

    if (!rtfit_related_functions(kernel, &callees, &count, &error))
        checker->out_of_memory = true;
    for (size_t i = 0; i < count; i++) {
        if (callees[i]->is_kernel)
            continue;
        if (callees[i]->registers > kernel->registers)
            REPORT_FUNCTION(checker, REGISTERS, kernel,
                            "it has %" PRIu32 " registers, and may call %s, which needs %" PRIu32,
                            kernel->registers, callees[i]->name, callees[i]->registers);
        if (checker->added_stack_bytes[callees[i]->index] > deepest)
            deepest = checker->added_stack_bytes[callees[i]->index];
    }
    free((void *)callees);
    return deepest;
}

static void check_stack(struct checker *checker, const struct rtfit_cubin_function *kernel,
                        const struct rtfit_cubin_function *original, uint32_t added_bytes)
{
    if (original->stack_bytes != RTFIT_SIZE_UNKNOWN &&
        kernel->stack_bytes < original->stack_bytes + added_bytes)
        REPORT_FUNCTION(checker, METADATA, kernel,
                        "it declares %" PRIu64 " bytes of stack, and needs the original's %" PRIu64
                        " and %" PRIu32 " for inserted code",
                        kernel->stack_bytes, original->stack_bytes, added_bytes);
}

void check_resources(struct checker *checker, const struct rtfit_cubin_function *kernel,
                     const struct rtfit_cubin_function *original)
{
    bool linked = !rtfit_cubin_info(checker->cubin)->relocatable;
    uint32_t added_bytes = linked && checker->has_callees ? check_callees(checker, kernel) : 0;
    struct record unused;

    check_launch_bounds(checker, kernel);
    if (!original)
        return;
    if (checker->added_stack_bytes[kernel->index] > added_bytes)
        added_bytes = checker->added_stack_bytes[kernel->index];
    check_stack(checker, kernel, original, added_bytes);
    if (kernel->registers < original->registers ||
        (kernel->registers != original->registers &&
         attribute_find(original, ATTRIBUTE_SETS_REGISTER_LIMIT, &unused)))
        REPORT_FUNCTION(checker, REGISTERS, kernel,
                        "it has %" PRIu32 " registers, and relies on the original's %" PRIu32,
                        kernel->registers, original->registers);
}
