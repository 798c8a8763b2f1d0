#include "memory/infer/elimination.h"

#include <stdlib.h>

#include "memory/infer/evidence.h"
#include "memory/infer/policy.h"
#include "memory/infer/rehearsal.h"

struct policies {
    struct policy *items;
    size_t count;
    size_t capacity;
};

struct elimination {
    struct lab *lab;
    struct evidence evidence;
    enum likeness likeness;
    /* The subject's sizes, with whichever policy is being tried. */
    struct allocator_model model;
    /* The plainest come first. */
    struct policies survivors;
};

/* The questions that a round asks, and the trials that it judges by. */
struct round {
    enum question first_question;
    enum question end_question;
    size_t first_trial;
    bool one_pool;
};

static const struct round in_pool = {0, FIRST_CLASS_QUESTION, .one_pool = true};
static const struct round in_class = {FIRST_CLASS_QUESTION, FIRST_MIXED_QUESTION};
static const struct round draining = {FIRST_CLASS_QUESTION, FIRST_MIXED_QUESTION, DRAINING_TRIAL};
static const struct round mixed = {FIRST_MIXED_QUESTION, QUESTION_COUNT, CLASS_TRIALS};
static const struct round all_at_once = {0, QUESTION_COUNT};

static bool explains(struct elimination *elimination, const struct policy *policy,
                     const struct round *round, enum likeness likeness)
{
    policy_apply(policy, &elimination->model);
    for (size_t i = round->first_trial; i < elimination->evidence.count; i++) {
        struct call_list trial = elimination->evidence.trials[i];

        if (round->one_pool)
            trial.count = elimination->evidence.one_pool_calls[i];
        if (!rehearsal_agrees(elimination->lab, &elimination->model, &trial, likeness))
            return false;
    }
    return true;
}

/* Adds to `passed` each way of answering the rest of the round that explains its trials. */
static void branch(struct elimination *elimination, struct policy policy, enum question question,
                   const struct round *round, struct policies *passed)
{
    if (question == round->end_question) {
        if (explains(elimination, &policy, round, elimination->likeness) &&
            !ARRAY_PUSH(passed, policy, elimination->lab->error))
            elimination->lab->failed = true;
        return;
    }
    unsigned count = policy_answer_count(&policy, question, &elimination->model);

    for (unsigned answer = 0; answer < count; answer++) {
        policy.answers[question] = (uint8_t)answer;
        branch(elimination, policy, question + 1, round, passed);
    }
}

/* Where nothing passes, the survivors stay as they were. */
static bool hold_round(struct elimination *elimination, const struct round *round)
{
    struct policies passed = {0};

    for (size_t i = 0; i < elimination->survivors.count; i++)
        branch(elimination, elimination->survivors.items[i], round->first_question, round, &passed);
    if (passed.count == 0)
        return false;
    free(elimination->survivors.items);
    elimination->survivors = passed;
    return true;
}

static bool all_agree(const struct policies *policies, enum question question)
{
    for (size_t i = 1; i < policies->count; i++) {
        if (policies->items[i].answers[question] != policies->items[0].answers[question])
            return false;
    }
    return true;
}

/* Whether the trials are explained however the open questions, from this one on, are answered. */
static bool any_answers_will_do(struct elimination *elimination, struct policy policy,
                                enum question question, const bool open[QUESTION_COUNT],
                                const struct round *round)
{
    while (question < QUESTION_COUNT && !open[question])
        question++;
    /* Which pool a block is in always matters in the end. Where it is in the pool may never. */
    if (question == QUESTION_COUNT)
        return explains(elimination, &policy, round,
                        open[ASK_POOL_CHOICE] ? elimination->likeness : LIKE_IN_BYTES);
    for (unsigned answer = 0; answer < question_variant_count(question); answer++) {
        policy.answers[question] = (uint8_t)answer;
        if (!any_answers_will_do(elimination, policy, question + 1, open, round))
            return false;
    }
    return true;
}

/* "Unknown" stands for every answer, so it is wrong for a question of which some are ruled out. */
static void conclude(struct elimination *elimination, const struct round *round,
                     struct allocator_model *model)
{
    struct policy plainest = elimination->survivors.items[0];
    bool open[QUESTION_COUNT] = {false};

    policy_apply(&plainest, model);
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        if (!question_key(question) || all_agree(&elimination->survivors, question))
            continue;
        open[question] = true;
        open[question] = any_answers_will_do(elimination, plainest, 0, open, round);
        if (open[question])
            question_forget(question, model);
        else
            model_add_unconfirmed(model, "Another %s would explain the trials as well.",
                                  question_key(question));
    }
}

static void conclude_from_one_pool(const struct policies *survivors, struct allocator_model *model)
{
    policy_apply(&survivors->items[0], model);
    model->details = (struct policy_details){0};
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        if (question >= FIRST_CLASS_QUESTION || !all_agree(survivors, question))
            question_forget(question, model);
    }
}

/* For a subject that orders its pools by something unseen, such as addresses that it reuses. */
static void conclude_from_new_pools(struct elimination *elimination, struct allocator_model *model)
{
    struct evidence *evidence = &elimination->evidence;

    model_add_unconfirmed(model,
                          "Its policies explain the simpler trials, but not every random one.");
    if (evidence->trials[DRAINING_TRIAL].count == 0 || !hold_round(elimination, &draining)) {
        conclude_from_one_pool(&elimination->survivors, model);
        return;
    }
    /* The random trials can still show which of the open questions matter. */
    policy_apply(&elimination->survivors.items[0], &elimination->model);
    for (size_t i = 0; i < evidence->count; i++)
        rehearsal_overwrite(elimination->lab, &elimination->model, &evidence->trials[i]);
    conclude(elimination, &in_class, model);
}

static bool hold_rounds(struct elimination *elimination, const struct found_classes *classes,
                        struct allocator_model *model)
{
    evidence_add_class_trials(elimination->lab, classes, &elimination->evidence);
    if (!hold_round(elimination, &in_pool))
        return false;
    if (!hold_round(elimination, &in_class)) {
        conclude_from_new_pools(elimination, model);
        return false;
    }
    evidence_add_mixed_trials(elimination->lab, classes, &elimination->evidence);
    bool explained = hold_round(elimination, &mixed);

    conclude(elimination, &in_class, model);
    return explained;
}

/* With no class, the policies are those by which kept large pools are used again. */
static bool hold_one_round(struct elimination *elimination, const struct found_classes *classes,
                           struct allocator_model *model)
{
    evidence_add_mixed_trials(elimination->lab, classes, &elimination->evidence);
    if (!hold_round(elimination, &all_at_once))
        return false;
    conclude(elimination, &all_at_once, model);
    return true;
}

bool eliminate_policies(struct lab *lab, const struct found_classes *classes,
                        struct allocator_model *model)
{
    struct elimination elimination = {
        .lab = lab,
        .likeness = classes->descending ? LIKE_IN_MIRRORED_PLACES : LIKE_IN_PLACES,
        .model = *model,
    };

    if (model->expansion_ppm == MODEL_UNKNOWN)
        elimination.model.expansion_ppm = EXPAND_WHEN_FULL;
    if (!ARRAY_PUSH(&elimination.survivors, (struct policy){0}, lab->error))
        lab->failed = true;
    bool explained = classes->count > 0 ? hold_rounds(&elimination, classes, model)
                                        : hold_one_round(&elimination, classes, model);

    evidence_free(&elimination.evidence);
    free(elimination.survivors.items);
    return explained;
}
