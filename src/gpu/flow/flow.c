/* Opens and closes a flow: see rtfit/flow.h. */
#include "gpu/flow/flow.h"

#include <stdlib.h>

/* For the structures whose first member is their offset. */
static int compare_with_instruction(const void *key, const void *item)
{
    uint64_t instruction = *(const uint64_t *)key / INSTRUCTION_BYTES;
    uint64_t other = *(const uint32_t *)item / INSTRUCTION_BYTES;

    return (instruction > other) - (instruction < other);
}

static const void *find(uint64_t offset, const void *items, size_t count, size_t item_bytes)
{
    return count > 0 ? bsearch(&offset, items, count, item_bytes, compare_with_instruction) : NULL;
}

const struct rtfit_cubin_relocation *flow_relocation_of(const struct rtfit_flow *flow,
                                                        uint64_t offset)
{
    const struct rtfit_cubin_function *function = flow->info.function;

    return find(offset, function->relocations, function->relocation_count,
                sizeof(*function->relocations));
}

const struct rtfit_cubin_jump_table *flow_jump_table_of(const struct rtfit_flow *flow,
                                                        uint64_t offset)
{
    const struct rtfit_cubin_function *function = flow->info.function;

    return find(offset, function->jump_tables, function->jump_table_count,
                sizeof(*function->jump_tables));
}

const struct rtfit_flow_call *flow_call_of(const struct rtfit_flow *flow, uint64_t offset)
{
    return find(offset, flow->calls.items, flow->calls.count, sizeof(*flow->calls.items));
}

static bool decode(struct rtfit_flow *flow, struct rtfit_error *error)
{
    const struct rtfit_cubin_function *function = flow->info.function;
    size_t count = function->code_bytes / INSTRUCTION_BYTES;
    const struct rtfit_sass_isa *isa = NULL;

    if (!rtfit_sass_isa_get(rtfit_cubin_info(function->cubin)->sm, &isa, error))
        return false;
    flow->instructions = calloc(count + 1, sizeof(*flow->instructions));
    if (!flow->instructions)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        size_t offset = i * INSTRUCTION_BYTES;

        rtfit_sass_decode(isa, function->code + offset, offset, &flow->instructions[i]);
    }
    flow->info.instructions = flow->instructions;
    flow->info.instruction_count = count;
    return true;
}

static bool find_barriers(struct rtfit_flow *flow, struct rtfit_error *error)
{
    for (size_t i = 0; i < flow->info.instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &flow->instructions[i];
        int64_t rejoin = 0;

        if (instruction->flow != RTFIT_SASS_FLOW_DIVERGE ||
            !rtfit_sass_target(instruction, &rejoin))
            continue;
        struct rtfit_flow_barrier barrier = {(uint32_t)instruction->offset, (uint32_t)rejoin, 0};

        for (size_t j = 0; j < instruction->operand_count; j++) {
            if (instruction->operands[j].kind == RTFIT_SASS_BARRIER)
                barrier.number = instruction->operands[j].number;
        }
        if (!ARRAY_PUSH(&flow->barriers, barrier, error))
            return false;
    }
    return true;
}

static bool build(struct rtfit_flow *flow, struct rtfit_error *error)
{
    if (!decode(flow, error) || !find_barriers(flow, error) || !flow_find_calls(flow, error) ||
        !flow_find_blocks(flow, error) || !flow_find_edges(flow, error) ||
        !flow_find_reachable(flow, error))
        return false;
    flow->info.block_count = flow->blocks.count;
    flow->info.calls = flow->calls.items;
    flow->info.call_count = flow->calls.count;
    flow->info.barriers = flow->barriers.items;
    flow->info.barrier_count = flow->barriers.count;
    return true;
}

bool rtfit_flow_open(const struct rtfit_cubin_function *function, struct rtfit_flow **flow,
                     struct rtfit_error *error)
{
    *flow = calloc(1, sizeof(**flow));
    if (!*flow)
        return FAIL_NO_MEMORY(error);
    (*flow)->info.function = function;
    if (build(*flow, error))
        return true;
    rtfit_flow_close(*flow);
    *flow = NULL;
    return false;
}

void rtfit_flow_close(struct rtfit_flow *flow)
{
    if (!flow)
        return;
    free(flow->instructions);
    free(flow->calls.items);
    free(flow->barriers.items);
    free(flow->blocks.items);
    free(flow->block_of);
    free(flow->edges.items);
    free(flow->entering_edges);
    free(flow);
}

const struct rtfit_flow_info *rtfit_flow_info(const struct rtfit_flow *flow)
{
    return &flow->info;
}

const struct rtfit_flow_block *rtfit_flow_block_at(const struct rtfit_flow *flow, size_t index)
{
    return index < flow->blocks.count ? &flow->blocks.items[index] : NULL;
}

const struct rtfit_flow_block *rtfit_flow_find_block(const struct rtfit_flow *flow, uint32_t offset)
{
    size_t index = offset / INSTRUCTION_BYTES;

    return index < flow->info.instruction_count ? &flow->blocks.items[flow->block_of[index]] : NULL;
}
