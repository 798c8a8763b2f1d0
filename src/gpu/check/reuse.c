/*
 * The reuse rule. A flag keeps a source in the operand cache, and the next instruction to read that
 * register in that slot gets the kept value. So the register must not change before then.
 */
#include "gpu/check/checker.h"

/* Where the warp yields, the same bits mark batches for the scheduler, with these values. */
#define BATCH_MARKS (1U << 0 | 1U << 1 | 1U << 2 | 1U << 4 | 1U << 5)

static bool overwrites(const struct shape *shape, unsigned first, unsigned count)
{
    for (unsigned place = first; place < first + count && place < RTFIT_SASS_RZ; place++) {
        if (places_has(&shape->writes, place))
            return true;
    }
    return false;
}

static void check_flag(struct checker *checker, const struct code *code, uint32_t flagged,
                       unsigned slot)
{
    unsigned kept = code->steps[flagged].shape->slot_register[slot];
    unsigned count = code->steps[flagged].shape->slot_count[slot];

    for (uint32_t index = flagged; index < code->count; index++) {
        const struct shape *shape = code->steps[index].shape;

        if (index > flagged && kept - shape->slot_register[slot] < shape->slot_count[slot])
            return;
        if (overwrites(shape, kept, count)) {
            REPORT_STEP(
                checker, REUSE, code, flagged,
                "keeps R%u in the operand cache, and the instruction at 0x%04x overwrites it", kept,
                index * STEP_BYTES);
            return;
        }
        if (!shape_goes_on(shape) || code->steps[index].target != NO_STEP ||
            code->steps[index].call != CALL_NONE) {
            REPORT_STEP(checker, REUSE, code, flagged,
                        "keeps R%u in the operand cache past the branch at 0x%04x", kept,
                        index * STEP_BYTES);
            return;
        }
    }
}

void check_reuse(struct checker *checker, const struct code *code)
{
    for (uint32_t i = 0; i < code->order_count; i++) {
        uint32_t index = code->order[i];
        const struct step *step = &code->steps[index];
        unsigned flags = step->control.reuse;
        bool valid = step->control.yield ? (flags & step->shape->reuse_bits) == flags
                                         : (BATCH_MARKS >> flags & 1) != 0;

        if (!valid) {
            REPORT_STEP(checker, REUSE, code, index, "has a reuse flag that it cannot take");
            continue;
        }
        for (; flags && step->control.yield; flags &= flags - 1)
            check_flag(checker, code, index, (unsigned)__builtin_ctz(flags));
    }
}
