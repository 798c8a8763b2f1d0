/* Cuts a function's code into basic blocks. */
#include <stdlib.h>

#include "gpu/flow/flow.h"

static bool ends_block(const struct rtfit_sass_instruction *instruction)
{
    switch (instruction->flow) {
    case RTFIT_SASS_FLOW_BRANCH:
    case RTFIT_SASS_FLOW_INDIRECT_BRANCH:
    case RTFIT_SASS_FLOW_CALL:
    case RTFIT_SASS_FLOW_RETURN:
    case RTFIT_SASS_FLOW_EXIT:
    case RTFIT_SASS_FLOW_UNKNOWN:
        return true;
    default:
        return false;
    }
}

/* These add their target to a register, so it is no place in the code. */
static bool target_is_a_base(const struct rtfit_sass_instruction *instruction)
{
    return instruction->flow == RTFIT_SASS_FLOW_INDIRECT_BRANCH ||
           instruction->flow == RTFIT_SASS_FLOW_INDIRECT_CALL ||
           instruction->flow == RTFIT_SASS_FLOW_RETURN;
}

static void mark(const struct rtfit_flow *flow, bool *starts, int64_t offset)
{
    if (flow_has_instruction_at(flow, offset))
        starts[offset / INSTRUCTION_BYTES] = true;
}

static void mark_from_code(const struct rtfit_flow *flow, bool *starts)
{
    for (size_t i = 0; i < flow->info.instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &flow->instructions[i];
        int64_t target = 0;

        if (ends_block(instruction))
            starts[i + 1] = true;
        if (!target_is_a_base(instruction) && rtfit_sass_target(instruction, &target))
            mark(flow, starts, target);
    }
}

/* Subroutines, jump tables with their branches, and the return addresses that relocations load. */
static void mark_from_cubin(const struct rtfit_flow *flow, bool *starts)
{
    const struct rtfit_cubin_function *function = flow->info.function;

    for (size_t i = 0; i < function->subroutine_count; i++)
        mark(flow, starts, function->subroutines[i].offset);
    for (size_t i = 0; i < function->jump_table_count; i++) {
        mark(flow, starts, function->jump_tables[i].offset);
        for (size_t j = 0; j < function->jump_tables[i].target_count; j++)
            mark(flow, starts, function->jump_tables[i].targets[j]);
    }
    for (size_t i = 0; i < function->relocation_count; i++) {
        const struct rtfit_cubin_relocation *relocation = &function->relocations[i];

        if (relocation->function == function)
            mark(flow, starts, relocation->function_offset + (uint32_t)relocation->addend);
    }
}

static bool cut(struct rtfit_flow *flow, const bool *starts, struct rtfit_error *error)
{
    for (size_t i = 0; i < flow->info.instruction_count; i++) {
        if (i == 0 || starts[i]) {
            struct rtfit_flow_block block = {
                .index = flow->blocks.count,
                .offset = (uint32_t)(i * INSTRUCTION_BYTES),
            };

            if (!ARRAY_PUSH(&flow->blocks, block, error))
                return false;
        }
        flow->block_of[i] = (uint32_t)(flow->blocks.count - 1);
        flow->blocks.items[flow->block_of[i]].bytes += INSTRUCTION_BYTES;
    }
    return true;
}

bool flow_find_blocks(struct rtfit_flow *flow, struct rtfit_error *error)
{
    size_t count = flow->info.instruction_count + 1;

    flow->block_of = calloc(count, sizeof(*flow->block_of));
    bool *starts = flow->block_of ? calloc(count, sizeof(*starts)) : NULL;

    if (!starts)
        return FAIL_NO_MEMORY(error);
    mark_from_code(flow, starts);
    mark_from_cubin(flow, starts);
    bool ok = cut(flow, starts, error);

    free(starts);
    return ok;
}
