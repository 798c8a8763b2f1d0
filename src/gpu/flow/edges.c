/* Joins a function's blocks into its control-flow graph. */
#include <stdlib.h>

#include "gpu/flow/flow.h"

/* The block's edges so far are the last in the flow's array. */
static bool has_edge(const struct rtfit_flow *flow, const struct rtfit_flow_block *block,
                     struct rtfit_flow_edge edge)
{
    for (size_t i = flow->edges.count - block->successor_count; i < flow->edges.count; i++) {
        if (flow->edges.items[i].to == edge.to && flow->edges.items[i].kind == edge.kind)
            return true;
    }
    return false;
}

static bool add_edge(struct rtfit_flow *flow, struct rtfit_flow_block *block, int64_t target,
                     enum rtfit_flow_edge_kind kind, struct rtfit_error *error)
{
    if (!flow_has_instruction_at(flow, target)) {
        block->escapes = true;
        return true;
    }
    struct rtfit_flow_edge edge = {(uint32_t)block->index,
                                   flow->block_of[target / INSTRUCTION_BYTES], kind};

    if (has_edge(flow, block, edge))
        return true;
    if (!ARRAY_PUSH(&flow->edges, edge, error))
        return false;
    block->successor_count++;
    flow->blocks.items[edge.to].predecessor_count++;
    return true;
}

static bool add_branch(struct rtfit_flow *flow, struct rtfit_flow_block *block,
                       struct rtfit_error *error)
{
    const struct rtfit_sass_instruction *branch = block_last(flow, block);
    int64_t target = 0;

    /* A relocation would replace the target in the instruction. */
    if (flow_relocation_of(flow, branch->offset) || !rtfit_sass_target(branch, &target)) {
        block->escapes = true;
        return true;
    }
    return add_edge(flow, block, target, RTFIT_FLOW_EDGE_BRANCH, error);
}

static bool add_jump_table(struct rtfit_flow *flow, struct rtfit_flow_block *block,
                           struct rtfit_error *error)
{
    const struct rtfit_cubin_jump_table *table =
        flow_jump_table_of(flow, block_last(flow, block)->offset);

    if (!table || table->target_count == 0) {
        block->escapes = true;
        return true;
    }
    for (size_t i = 0; i < table->target_count; i++) {
        if (!add_edge(flow, block, table->targets[i], RTFIT_FLOW_EDGE_JUMP_TABLE, error))
            return false;
    }
    return true;
}

static bool add_call(struct rtfit_flow *flow, struct rtfit_flow_block *block,
                     struct rtfit_error *error)
{
    const struct rtfit_flow_call *call = flow_call_of(flow, block_last(flow, block)->offset);

    return call->kind != RTFIT_FLOW_CALL_INSIDE ||
           add_edge(flow, block, call->target, RTFIT_FLOW_EDGE_CALL, error);
}

static bool add_jumps(struct rtfit_flow *flow, struct rtfit_flow_block *block,
                      struct rtfit_error *error)
{
    switch (block_last(flow, block)->flow) {
    case RTFIT_SASS_FLOW_BRANCH:
        return add_branch(flow, block, error);
    case RTFIT_SASS_FLOW_INDIRECT_BRANCH:
        return add_jump_table(flow, block, error);
    case RTFIT_SASS_FLOW_CALL:
        return add_call(flow, block, error);
    case RTFIT_SASS_FLOW_UNKNOWN:
        block->escapes = true;
        return true;
    default:
        return true;
    }
}

static bool goes_on(const struct rtfit_sass_instruction *instruction)
{
    switch (instruction->flow) {
    case RTFIT_SASS_FLOW_BRANCH:
    case RTFIT_SASS_FLOW_INDIRECT_BRANCH:
    case RTFIT_SASS_FLOW_RETURN:
    case RTFIT_SASS_FLOW_EXIT:
        return rtfit_sass_is_conditional(instruction);
    default:
        return true;
    }
}

/* Gives each block its stretch of the two arrays, and fills the second. */
static bool index_edges(struct rtfit_flow *flow, struct rtfit_error *error)
{
    struct rtfit_flow_edge *entering = calloc(flow->edges.count + 1, sizeof(*entering));
    size_t left = 0;
    size_t entered = 0;

    if (!entering)
        return FAIL_NO_MEMORY(error);
    flow->entering_edges = entering;
    for (size_t i = 0; i < flow->blocks.count; i++) {
        struct rtfit_flow_block *block = &flow->blocks.items[i];

        block->successors = block->successor_count > 0 ? &flow->edges.items[left] : NULL;
        block->predecessors = &entering[entered];
        left += block->successor_count;
        entered += block->predecessor_count;
        block->predecessor_count = 0;
    }
    for (size_t i = 0; i < flow->edges.count; i++) {
        struct rtfit_flow_block *to = &flow->blocks.items[flow->edges.items[i].to];
        size_t first = (size_t)(to->predecessors - entering);

        entering[first + to->predecessor_count++] = flow->edges.items[i];
    }
    return true;
}

bool flow_find_edges(struct rtfit_flow *flow, struct rtfit_error *error)
{
    for (size_t i = 0; i < flow->blocks.count; i++) {
        struct rtfit_flow_block *block = &flow->blocks.items[i];

        if (!add_jumps(flow, block, error))
            return false;
        if (goes_on(block_last(flow, block)) &&
            !add_edge(flow, block, block->offset + block->bytes, RTFIT_FLOW_EDGE_NEXT, error))
            return false;
    }
    return index_edges(flow, error);
}
