/* What a tool needs to know of the code, beyond its flow: see rtfit/gpu_patch.h. */
#include <string.h>

#include "gpu/patch/patch.h"

/* Threads that reached one of these apart may go on together, or the other way round. */
static const char *const regrouping_opcodes[] = {
    "BAR", "ENDCOLLECTIVE", "NANOSLEEP", "UCGABAR_WAIT", "WARPSYNC", "YIELD",
};

const struct rtfit_flow *rtfit_patch_flow(const struct rtfit_patch *patch)
{
    return patch->flow;
}

static bool ends_run(const struct rtfit_sass_instruction *instruction)
{
    const char *opcode = rtfit_sass_opcode(instruction);

    if (instruction->flow != RTFIT_SASS_FLOW_NEXT)
        return instruction->flow != RTFIT_SASS_FLOW_DIVERGE;
    for (size_t i = 0; i < COUNT_OF(regrouping_opcodes); i++) {
        if (opcode[0] == regrouping_opcodes[i][0] && strcmp(opcode, regrouping_opcodes[i]) == 0)
            return true;
    }
    return false;
}

uint32_t rtfit_patch_run_length(const struct rtfit_patch *patch, uint32_t offset)
{
    const struct rtfit_flow_block *block = rtfit_flow_find_block(patch->flow, offset);
    size_t first = offset / WORD_BYTES;
    size_t last = first;

    if (!block)
        return 0;
    while (last + 1 < block_end(block) && !ends_run(&patch->flow->instructions[last]))
        last++;
    return (uint32_t)(last - first + 1);
}

bool rtfit_address_operand(const struct rtfit_sass_instruction *instruction, size_t *operand)
{
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct rtfit_sass_operand *candidate = &instruction->operands[i];

        if (candidate->kind == RTFIT_SASS_ADDRESS && candidate->space == instruction->space &&
            !(candidate->flags & RTFIT_SASS_INDIRECT)) {
            *operand = i;
            return true;
        }
    }
    return false;
}
