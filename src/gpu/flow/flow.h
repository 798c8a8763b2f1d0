/* The inside of a flow, shared by the files that build and analyse it. */
#ifndef GPU_FLOW_FLOW_H
#define GPU_FLOW_FLOW_H

#include <rtfit/flow.h>

#include "base/array.h"

#define INSTRUCTION_BYTES RTFIT_SASS_INSTRUCTION_BYTES

struct rtfit_flow {
    struct rtfit_flow_info info;
    struct rtfit_sass_instruction *instructions;
    ARRAY_OF(struct rtfit_flow_call) calls;
    ARRAY_OF(struct rtfit_flow_barrier) barriers;
    ARRAY_OF(struct rtfit_flow_block) blocks;
    /* The index of each instruction's block. */
    uint32_t *block_of;
    /* The same edges twice: in the order of the blocks that they leave, and that they enter. */
    ARRAY_OF(struct rtfit_flow_edge) edges;
    struct rtfit_flow_edge *entering_edges;
};

/* A block's instructions are those from block_begin up to block_end. */
static inline size_t block_begin(const struct rtfit_flow_block *block)
{
    return block->offset / INSTRUCTION_BYTES;
}

static inline size_t block_end(const struct rtfit_flow_block *block)
{
    return (block->offset + block->bytes) / INSTRUCTION_BYTES;
}

static inline const struct rtfit_sass_instruction *block_last(const struct rtfit_flow *flow,
                                                              const struct rtfit_flow_block *block)
{
    return &flow->instructions[block_end(block) - 1];
}

static inline bool is_call(const struct rtfit_sass_instruction *instruction)
{
    return instruction->flow == RTFIT_SASS_FLOW_CALL ||
           instruction->flow == RTFIT_SASS_FLOW_INDIRECT_CALL;
}

static inline bool flow_has_instruction_at(const struct rtfit_flow *flow, int64_t offset)
{
    return offset >= 0 && offset < flow->info.function->code_bytes &&
           offset % INSTRUCTION_BYTES == 0;
}

/* The steps of opening one, after decoding. Each has a file of its own. */
bool flow_find_calls(struct rtfit_flow *flow, struct rtfit_error *error);
bool flow_find_blocks(struct rtfit_flow *flow, struct rtfit_error *error);
bool flow_find_edges(struct rtfit_flow *flow, struct rtfit_error *error);
bool flow_find_reachable(struct rtfit_flow *flow, struct rtfit_error *error);

/* What the cubin or an earlier step says about an instruction, or NULL. */
const struct rtfit_cubin_relocation *flow_relocation_of(const struct rtfit_flow *flow,
                                                        uint64_t offset);
const struct rtfit_cubin_jump_table *flow_jump_table_of(const struct rtfit_flow *flow,
                                                        uint64_t offset);
const struct rtfit_flow_call *flow_call_of(const struct rtfit_flow *flow, uint64_t offset);

#endif
