#include "memory/infer/policy.h"

#include "base/array.h"

static const enum fit fits[] = {FIT_FIRST, FIT_BEST, FIT_WORST, FIT_NEXT};
static const enum answer yes_or_no[] = {ANSWER_YES, ANSWER_NO};
static const enum pool_choice pool_choices[] = {
    POOL_CHOICE_OLDEST,      POOL_CHOICE_BEST,    POOL_CHOICE_NEWEST,
    POOL_CHOICE_BEST_NEWEST, POOL_CHOICE_FULLEST, POOL_CHOICE_NEWEST_ONLY,
};
static const enum shrinking shrinkings[] = {SHRINKING_NEVER, SHRINKING_KEEP_ONE, SHRINKING_LAST,
                                            SHRINKING_TRAILING, SHRINKING_ANY};

static unsigned two_if(bool matters)
{
    return matters ? 2 : 1;
}

static bool may_share_tails(const struct allocator_model *model)
{
    return model->class_count > 0 && model->large_kept == ANSWER_NO && model->large_steps == 0 &&
           model->large_padding_bytes == 0;
}

unsigned policy_answer_count(const struct policy *policy, enum question question,
                             const struct allocator_model *model)
{
    const uint8_t *answers = policy->answers;
    bool next_fit = fits[answers[ASK_FIT]] == FIT_NEXT;
    enum shrinking shrinking = shrinkings[answers[ASK_SHRINKING]];

    if (model->class_count == 0 && question != ASK_LARGE_REUSE_EXACT)
        return question == ASK_SHRINKING ? 1
                                         : (unsigned)max_u64(question_variant_count(question), 1);
    switch (question) {
    case ASK_HOLE_ORDER:
        return next_fit ? 1 : HOLE_ORDER_FIRST_FREED + 1;
    case ASK_TAIL_LAST:
        return 2;
    case ASK_TAIL_UNTOUCHED:
        return two_if(answers[ASK_TAIL_LAST] || yes_or_no[answers[ASK_SPLITTING]] == ANSWER_NO);
    case ASK_LOOKS_BACK:
    case ASK_REPEATS:
        return two_if(next_fit);
    case ASK_POOL_CHOICE:
        return COUNT_OF(pool_choices);
    case ASK_SHRINKS_ACROSS:
        return two_if(shrinking == SHRINKING_LAST || shrinking == SHRINKING_TRAILING);
    case ASK_KEEPS_ONLY_POOL:
        return two_if(shrinking != SHRINKING_NEVER && shrinking != SHRINKING_KEEP_ONE);
    case ASK_EMPTY_POOL_RESETS:
        return two_if(yes_or_no[answers[ASK_COALESCING]] == ANSWER_NO ||
                      answers[ASK_TAIL_UNTOUCHED] ||
                      answers[ASK_HOLE_ORDER] >= HOLE_ORDER_LAST_FREED);
    case ASK_EXPANSION_GAUGE:
        return model->expansion_ppm < EXPAND_WHEN_FULL ? EXPANSION_OF_NEWEST + 1 : 1;
    case ASK_LARGE_REUSE_EXACT:
        return two_if(model->large_kept == ANSWER_YES);
    case ASK_LARGE_SHARES_TAIL:
        return two_if(may_share_tails(model));
    default:
        return question_variant_count(question);
    }
}

void policy_apply(const struct policy *policy, struct allocator_model *model)
{
    const uint8_t *answers = policy->answers;

    model->fit = fits[answers[ASK_FIT]];
    model->coalescing = yes_or_no[answers[ASK_COALESCING]];
    model->splitting = yes_or_no[answers[ASK_SPLITTING]];
    model->pool_choice = pool_choices[answers[ASK_POOL_CHOICE]];
    model->shrinking = shrinkings[answers[ASK_SHRINKING]];
    model->large_shares_tail = answers[ASK_LARGE_SHARES_TAIL];
    model->details = (struct policy_details){
        .hole_order = (enum hole_order)answers[ASK_HOLE_ORDER],
        .tail_last = answers[ASK_TAIL_LAST],
        .tail_untouched = answers[ASK_TAIL_UNTOUCHED],
        .next_fit_looks_back = answers[ASK_LOOKS_BACK],
        .next_fit_repeats = answers[ASK_REPEATS],
        .empty_pool_resets = answers[ASK_EMPTY_POOL_RESETS],
        .shrinks_across_classes = answers[ASK_SHRINKS_ACROSS],
        .keeps_only_pool = answers[ASK_KEEPS_ONLY_POOL],
        .large_reuse_exact = answers[ASK_LARGE_REUSE_EXACT],
        .expansion_gauge = (enum expansion_gauge)answers[ASK_EXPANSION_GAUGE],
    };
}

static const struct {
    const char *key;
    unsigned variant_count;
} properties[QUESTION_COUNT] = {
    [ASK_FIT] = {"fit", COUNT_OF(fits)},
    [ASK_COALESCING] = {"coalescing", COUNT_OF(yes_or_no)},
    [ASK_SPLITTING] = {"splitting", COUNT_OF(yes_or_no)},
    [ASK_POOL_CHOICE] = {"pool_choice", POOL_CHOICE_NEWEST},
    [ASK_SHRINKING] = {"shrinking", COUNT_OF(shrinkings)},
};

unsigned question_variant_count(enum question question)
{
    return properties[question].variant_count;
}

const char *question_key(enum question question)
{
    return properties[question].key;
}

void question_forget(enum question question, struct allocator_model *model)
{
    if (question == ASK_FIT)
        model->fit = FIT_UNKNOWN;
    else if (question == ASK_COALESCING)
        model->coalescing = ANSWER_UNKNOWN;
    else if (question == ASK_SPLITTING)
        model->splitting = ANSWER_UNKNOWN;
    else if (question == ASK_POOL_CHOICE)
        model->pool_choice = POOL_CHOICE_UNKNOWN;
    else if (question == ASK_SHRINKING)
        model->shrinking = SHRINKING_UNKNOWN;
}
