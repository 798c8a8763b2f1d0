/* Finds the blocks that can run, and whether the graph shows all that they can do. */
#include <stdlib.h>

#include "gpu/flow/flow.h"

struct search {
    struct rtfit_flow *flow;
    /* Blocks that have been reached, and whose edges have not been followed yet. */
    uint32_t *waiting;
    size_t waiting_count;
};

static void reach(struct search *search, uint32_t index)
{
    struct rtfit_flow_block *block = &search->flow->blocks.items[index];

    if (!block->reachable)
        search->waiting[search->waiting_count++] = index;
    block->reachable = true;
}

static void reach_offset(struct search *search, uint32_t offset)
{
    if (flow_has_instruction_at(search->flow, offset))
        reach(search, search->flow->block_of[offset / INSTRUCTION_BYTES]);
}

bool flow_find_reachable(struct rtfit_flow *flow, struct rtfit_error *error)
{
    const struct rtfit_cubin_function *function = flow->info.function;
    struct search search = {flow, calloc(flow->blocks.count + 1, sizeof(uint32_t))};

    if (!search.waiting)
        return FAIL_NO_MEMORY(error);
    reach_offset(&search, 0);
    /* A pointer may lead to any of them. */
    for (size_t i = 0; i < function->subroutine_count; i++)
        reach_offset(&search, function->subroutines[i].offset);
    flow->info.complete = true;
    while (search.waiting_count > 0) {
        const struct rtfit_flow_block *block =
            &flow->blocks.items[search.waiting[--search.waiting_count]];

        if (block->escapes)
            flow->info.complete = false;
        for (size_t i = 0; i < block->successor_count; i++)
            reach(&search, block->successors[i].to);
    }
    for (size_t i = 0; !flow->info.complete && i < flow->blocks.count; i++)
        flow->blocks.items[i].reachable = true;
    free(search.waiting);
    return true;
}
