/* The branch rule: every way on from an instruction that can run leads to a known instruction. */
#include "gpu/check/checker.h"

static bool needs_target(const struct step *step)
{
    unsigned flow = step->shape->flow;

    return step->shape->has_target && !step->relocated &&
           (flow == RTFIT_SASS_FLOW_BRANCH || flow == RTFIT_SASS_FLOW_CALL ||
            flow == RTFIT_SASS_FLOW_DIVERGE || flow == RTFIT_SASS_FLOW_COLLECTIVE);
}

static void check_table(struct checker *checker, const struct code *code, uint32_t index)
{
    const struct rtfit_cubin_jump_table *table = code_jump_table(code, index);

    if (!table || table->target_count == 0) {
        REPORT_STEP(checker, BRANCH, code, index, "the cubin does not list where this can lead");
        return;
    }
    for (size_t i = 0; i < table->target_count; i++) {
        if (code_step_at(code, table->targets[i]) == NO_STEP)
            REPORT_STEP(checker, BRANCH, code, index,
                        "its jump table leads to 0x%04x, where no instruction starts",
                        table->targets[i]);
    }
    if (code_target_offset(code, index) != 0)
        REPORT_STEP(checker, BRANCH, code, index,
                    "does not count its targets from the start of the function");
}

static void check_step(struct checker *checker, const struct code *code, uint32_t index)
{
    const struct step *step = &code->steps[index];
    unsigned flow = step->shape->flow;

    if (!step->shape->known)
        REPORT_STEP(checker, UNKNOWN, code, index, "rtfit does not know what this does");
    if (needs_target(step) && code_step_at(code, code_target_offset(code, index)) == NO_STEP)
        REPORT_STEP(checker, BRANCH, code, index,
                    "no instruction of the function starts at its target");
    if (flow == RTFIT_SASS_FLOW_INDIRECT_BRANCH)
        check_table(checker, code, index);
    if (index + 1 == code->count && shape_goes_on(step->shape) && flow != RTFIT_SASS_FLOW_TRAP)
        REPORT_STEP(checker, BRANCH, code, index, "runs on past the end of the function");
}

void check_branches(struct checker *checker, const struct code *code)
{
    for (uint32_t i = 0; i < code->order_count; i++) {
        uint32_t index = code->order[i];

        if (code->steps[index].shape->flow != RTFIT_SASS_FLOW_NEXT || index + 1 == code->count)
            check_step(checker, code, index);
    }
}
