/* The relocation rule: each lands on an instruction with a field of its kind. */
#include <string.h>

#include "gpu/check/checker.h"

enum {
    /* The whole, the low half and the high half of an address, as a literal operand. */
    R_CUDA_ABS32_32 = 0x37,
    R_CUDA_ABS32_LO_32 = 0x38,
    R_CUDA_ABS32_HI_32 = 0x39,
    /* The target of a call, before sm_90 and from it on. */
    R_CUDA_ABS47_34 = 0x3a,
    R_CUDA_ABS55_16_34 = 0x4b,
};

bool relocations_are_alike(const struct rtfit_cubin_relocation *one,
                           const struct rtfit_cubin_relocation *other)
{
    return one->type == other->type && one->addend == other->addend &&
           one->offset % STEP_BYTES == other->offset % STEP_BYTES &&
           strcmp(one->symbol, other->symbol) == 0;
}

static bool fits(const struct rtfit_cubin_relocation *relocation, const struct shape *shape,
                 unsigned sm)
{
    bool absolute_call = shape->flow == RTFIT_SASS_FLOW_CALL && !shape->has_target;

    if (relocation->offset % STEP_BYTES != 0)
        return false;
    switch (relocation->type) {
    case R_CUDA_ABS32_32:
    case R_CUDA_ABS32_LO_32:
    case R_CUDA_ABS32_HI_32:
        return shape->has_literal && shape->flow == RTFIT_SASS_FLOW_NEXT;
    case R_CUDA_ABS47_34:
        return absolute_call && sm < 90;
    case R_CUDA_ABS55_16_34:
        return absolute_call && sm >= 90;
    default:
        /* Code that is not yet linked has many more, for operands that address memory. */
        return shape->flow == RTFIT_SASS_FLOW_NEXT && !shape_is_idle(shape);
    }
}

void check_relocations(struct checker *checker, const struct code *code)
{
    const struct rtfit_cubin_function *function = code->function;

    for (size_t i = 0; i < function->relocation_count; i++) {
        const struct rtfit_cubin_relocation *relocation = &function->relocations[i];
        uint32_t index = relocation->offset / STEP_BYTES;

        if (!fits(relocation, code->steps[index].shape, checker->sm))
            REPORT_STEP(checker, RELOCATION, code, index,
                        "has no field for its relocation, of type %#x against %s", relocation->type,
                        relocation->symbol);
        if (i > 0 && relocation[-1].offset == relocation->offset &&
            relocation[-1].type == relocation->type)
            REPORT_STEP(checker, RELOCATION, code, index, "has two relocations of one field");
    }
    for (uint32_t i = 0; i < code->block_count; i++) {
        uint32_t index = code->order[code->blocks[i].end - 1];
        const struct step *step = &code->steps[index];

        if (step->shape->flow == RTFIT_SASS_FLOW_CALL && !step->shape->has_target &&
            !step->relocated && step->shape->value == 0)
            REPORT_STEP(checker, RELOCATION, code, index, "no relocation gives it a callee");
    }
}
