/* Finds what holds for a whole function, before any code is emitted for it. */
#include <string.h>

#include "gpu/patch/patch.h"

#define SCOREBOARD_COUNT 6
/* What the calling convention gives to every function. */
#define DEVICE_FUNCTION_REGISTERS 24

struct scoreboard_use {
    size_t uses[RTFIT_SASS_NO_SCOREBOARD + 1];
    unsigned counted;
};

static bool has_opcode(const struct rtfit_sass_instruction *instruction, const char *opcode)
{
    return strcmp(rtfit_sass_opcode(instruction), opcode) == 0;
}

/* It tests UR2, and unless that is set it clears the barriers and sets it. */
uint32_t barrier_prologue_length(const struct rtfit_flow *flow)
{
    const struct rtfit_sass_instruction *code = flow->instructions;
    int64_t end = 0;

    if (flow->info.instruction_count < 3 || !has_opcode(&code[2], "BMOV") ||
        code[1].flow != RTFIT_SASS_FLOW_BRANCH || !rtfit_sass_target(&code[1], &end) ||
        !flow_has_instruction_at(flow, end) || end <= 2 * (int64_t)WORD_BYTES)
        return 0;
    uint32_t length = (uint32_t)(end / WORD_BYTES);

    for (uint32_t i = 2; i + 1 < length; i++) {
        if (!has_opcode(&code[i], "BMOV"))
            return 0;
    }
    return has_opcode(&code[length - 1], "UMOV") ? length : 0;
}

static void note_scoreboards(struct scoreboard_use *use,
                             const struct rtfit_sass_instruction *instruction)
{
    use->uses[instruction->control.write_scoreboard]++;
    use->uses[instruction->control.read_scoreboard]++;
    if (instruction->operand_count > 0 && instruction->operands[0].kind == RTFIT_SASS_SCOREBOARD)
        use->counted |= 1U << instruction->operands[0].selector;
}

static void choose_scoreboard(struct rtfit_patch *patch, const struct scoreboard_use *use)
{
    size_t fewest = SIZE_MAX;

    for (unsigned i = 0; i < SCOREBOARD_COUNT; i++) {
        if (!(use->counted >> i & 1) && use->uses[i] <= fewest) {
            fewest = use->uses[i];
            patch->survey.scoreboard = i;
        }
    }
    if (fewest == SIZE_MAX)
        patch_refuse(patch, "it counts on all six scoreboards, so a probe can share none");
}

static void note_asynchronous(struct survey *survey,
                              const struct rtfit_sass_instruction *instruction,
                              const struct effects *effects)
{
    const char *opcode = rtfit_sass_opcode(instruction);

    if (strcmp(opcode + 1, "GMMA") == 0) {
        set_add(&survey->warpgroup, &effects->reads);
        set_add(&survey->warpgroup, &effects->writes);
    } else if (strcmp(opcode + 1, "MMA") == 0) {
        survey->has_matrix_products = true;
    } else if (strcmp(opcode, "USETMAXREG") == 0) {
        int64_t wanted = instruction->operands[instruction->operand_count - 1].value;

        survey->resizes_registers = true;
        survey->registers = at_most(survey->registers, (uint32_t)wanted);
    }
}

static bool loads_stack_top(const struct rtfit_sass_instruction *instruction)
{
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind == RTFIT_SASS_CONSTANT)
            return operand->bank == 0 && operand->value == STACK_TOP_AT;
    }
    return false;
}

static void find_stack(struct rtfit_patch *patch)
{
    struct survey *survey = &patch->survey;

    survey->stack_set_at = -1;
    survey->has_stack = !patch->function->is_kernel;
    for (size_t i = 0; patch->function->is_kernel && i < patch->flow->info.instruction_count; i++) {
        if (set_has_general(&patch->liveness->effects[i].writes, STACK_POINTER)) {
            survey->stack_set_at = (int64_t)i;
            survey->has_stack = loads_stack_top(&patch->flow->instructions[i]);
            return;
        }
    }
}

static bool computes_entry(const struct rtfit_sass_instruction *instruction)
{
    bool relative = instruction->properties & RTFIT_SASS_PC_RELATIVE;

    switch (instruction->flow) {
    case RTFIT_SASS_FLOW_CALL:
    case RTFIT_SASS_FLOW_INDIRECT_CALL:
    case RTFIT_SASS_FLOW_INDIRECT_BRANCH:
        return true;
    case RTFIT_SASS_FLOW_RETURN:
    case RTFIT_SASS_FLOW_NEXT:
        return relative;
    default:
        return false;
    }
}

/* Whether only the instruction before leads to it, and sends no thread elsewhere but out. */
static bool is_reached_in_line(const struct rtfit_flow *flow, size_t index)
{
    const struct rtfit_flow_block *block = &flow->blocks.items[flow->block_of[index]];
    unsigned previous = flow->instructions[index - 1].flow;

    return (previous == RTFIT_SASS_FLOW_NEXT || previous == RTFIT_SASS_FLOW_EXIT) &&
           (block_begin(block) != index || block->predecessor_count == 1);
}

static void survey_instructions(struct rtfit_patch *patch)
{
    struct survey *survey = &patch->survey;
    struct scoreboard_use use = {0};
    bool whole_warp = patch->function->is_kernel;

    for (size_t i = 0; i < patch->flow->info.instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &patch->flow->instructions[i];
        const struct effects *effects = &patch->liveness->effects[i];

        note_scoreboards(&use, instruction);
        set_add(&survey->named, &effects->reads);
        set_add(&survey->named, &effects->writes);
        whole_warp &= i <= survey->prologue_length || is_reached_in_line(patch->flow, i);
        if (!whole_warp)
            set_add(&survey->rewritten, &effects->writes);
        if (instruction->properties & RTFIT_SASS_ASYNCHRONOUS)
            note_asynchronous(survey, instruction, effects);
        survey->has_computed_entries |= computes_entry(instruction);
    }
    choose_scoreboard(patch, &use);
}

void patch_survey(struct rtfit_patch *patch)
{
    const struct rtfit_cubin_function *function = patch->function;
    struct survey *survey = &patch->survey;

    survey->registers = function->registers;
    if (!function->is_kernel)
        survey->registers = at_least(survey->registers, DEVICE_FUNCTION_REGISTERS);
    survey->has_computed_entries = function->subroutine_count > 0;
    survey->prologue_length = barrier_prologue_length(patch->flow);
    survey_instructions(patch);
    /* A product reads its uniform registers and its predicates like any other instruction. */
    survey->warpgroup.uniform = 0;
    survey->warpgroup.predicates = 0;
    survey->warpgroup.uniform_predicates = 0;
    find_stack(patch);
    for (size_t i = 0; i < patch->flow->calls.count; i++)
        survey->calls_out |= patch->flow->calls.items[i].kind != RTFIT_FLOW_CALL_INSIDE;
    if (!patch->flow->info.complete)
        patch_refuse(patch, "it has a branch whose targets are not known");
}
