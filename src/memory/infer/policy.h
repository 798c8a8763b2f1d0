/* A policy is an answer to each of the questions that a model's sizes leave open. */
#ifndef MEMORY_INFER_POLICY_H
#define MEMORY_INFER_POLICY_H

#include "memory/model.h"

/* In three groups: what one pool shows, what one class shows, and what takes several. */
enum question {
    ASK_FIT,
    ASK_COALESCING,
    ASK_SPLITTING,
    ASK_HOLE_ORDER,
    ASK_TAIL_LAST,
    ASK_TAIL_UNTOUCHED,
    ASK_LOOKS_BACK,
    ASK_REPEATS,

    FIRST_CLASS_QUESTION,
    ASK_POOL_CHOICE = FIRST_CLASS_QUESTION,
    ASK_SHRINKING,
    ASK_SHRINKS_ACROSS,
    ASK_KEEPS_ONLY_POOL,
    ASK_EMPTY_POOL_RESETS,
    ASK_EXPANSION_GAUGE,

    FIRST_MIXED_QUESTION,
    ASK_LARGE_REUSE_EXACT = FIRST_MIXED_QUESTION,
    ASK_LARGE_SHARES_TAIL,

    QUESTION_COUNT,
};

/* Answers count from 0, which is the plainest or the one that reserves most. */
struct policy {
    uint8_t answers[QUESTION_COUNT];
};

/* How many answers can differ in effect, given the model's sizes and the earlier answers. */
unsigned policy_answer_count(const struct policy *policy, enum question question,
                             const struct allocator_model *model);

void policy_apply(const struct policy *policy, struct allocator_model *model);

/* GMAI's properties can be unknown in a model, and this many answers are then its variants. */
unsigned question_variant_count(enum question question);
void question_forget(enum question question, struct allocator_model *model);
/* Its key in a model file, for those that can be unknown. */
const char *question_key(enum question question);

#endif
