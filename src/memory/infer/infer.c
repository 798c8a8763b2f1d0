#include "memory/infer/infer.h"

#include <stdlib.h>

#include "base/units.h"
#include "memory/infer/elimination.h"
#include "memory/infer/large.h"
#include "memory/infer/outline.h"
#include "memory/infer/search.h"

/* Under the 4096 allocations that every Vulkan device allows. */
#define MAX_BLOCKS 4000
/* The sequences that choose between two models must not be those that test the winner. */
#define CHOICE_SEED 2000
#define CHOICE_SEQUENCES 16
#define SELF_TEST_SEED 3000

enum explanation {
    EXPLAINS_NOTHING,
    EXPLAINS_SIZES,
    EXPLAINS_ALL,
};

/* A smaller pool header holds the same blocks, but leaves a sliver that can decide ties. */
static bool leave_sliver(const struct found_classes *classes, struct allocator_model *model)
{
    uint64_t header_bytes = model->classes[0].pool_header_bytes;

    if (model->class_count == 0 || header_bytes <= classes->least_header_bytes)
        return false;
    for (size_t i = 0; i < model->class_count; i++) {
        if (model->classes[i].pool_header_bytes == header_bytes)
            model->classes[i].pool_header_bytes =
                roundest(classes->least_header_bytes, header_bytes - 1, 2);
    }
    return true;
}

static bool find_policies(struct lab *lab, const struct found_classes *classes,
                          struct allocator_model *model)
{
    struct allocator_model other = *model;

    if (classes->count == 0 && model->large_kept == ANSWER_NO)
        return true;
    if (eliminate_policies(lab, classes, model))
        return true;
    if (!leave_sliver(classes, &other) || !eliminate_policies(lab, classes, &other))
        return false;
    *model = other;
    return true;
}

static enum explanation infer_pools(struct lab *lab, struct allocator_model *model)
{
    struct found_classes classes = {0};

    if (!find_classes(lab, model, &classes) || lab->failed)
        return EXPLAINS_NOTHING;
    find_capacities(lab, &classes, model);
    if (!settle_classes(lab, &classes, model))
        return EXPLAINS_NOTHING;
    if (find_policies(lab, &classes, model))
        return EXPLAINS_ALL;
    outline_policies(lab, model);
    return EXPLAINS_SIZES;
}

static bool outline_predicts_better(struct lab *lab, const struct allocator_model *outline,
                                    const struct allocator_model *pools)
{
    struct test_sequences sequences;
    struct test_score outline_score = {0};
    struct test_score pools_score = {0};

    self_test_run(lab, CHOICE_SEED, CHOICE_SEQUENCES, &sequences);
    lab->failed = lab->failed ||
                  !self_test_score(outline, &sequences, &outline_score, lab->error) ||
                  !self_test_score(pools, &sequences, &pools_score, lab->error);
    self_test_free(&sequences);
    return outline_score.mean_excess < pools_score.mean_excess;
}

static void choose_model(struct lab *lab, struct inference *inference)
{
    struct allocator_model *model = &inference->model;

    model_init(model);
    bool large_is_exact = infer_large(lab, model);
    struct allocator_model outline = *model;
    enum explanation explanation = large_is_exact ? infer_pools(lab, model) : EXPLAINS_NOTHING;

    inference->outline = false;
    if (explanation == EXPLAINS_ALL)
        return;
    outline_sizes(lab, &outline);
    outline_policies(lab, &outline);
    if (explanation == EXPLAINS_NOTHING || outline_predicts_better(lab, &outline, model)) {
        inference->outline = true;
        *model = outline;
    }
}

static void test_model(struct lab *lab, struct inference *inference)
{
    struct test_sequences sequences;

    self_test_run(lab, SELF_TEST_SEED, SELF_TEST_SEQUENCES, &sequences);
    lab->failed = lab->failed ||
                  !self_test_score(&inference->model, &sequences, &inference->score, lab->error);
    inference->model.self_test = inference->score.stored;
    self_test_free(&sequences);
}

bool infer_model(const struct closed_box *box, uint64_t cap_bytes, struct inference *inference,
                 struct rtfit_error *error)
{
    struct rtfit_error later_error;

    if (cap_bytes < INFER_MIN_CAP_BYTES || cap_bytes > INFER_MAX_CAP_BYTES)
        return FAIL(error, "the memory cap must be from %s to %s",
                    format_bytes(INFER_MIN_CAP_BYTES).text, format_bytes(INFER_MAX_CAP_BYTES).text);
    inference->trial_count = 0;
    /* A subject that refuses may only be small. If a lower cap is no help, the first error stands.
     */
    for (uint64_t cap = cap_bytes; cap >= INFER_MIN_CAP_BYTES; cap /= 2) {
        struct lab lab = {box, cap, MAX_BLOCKS, .error = cap == cap_bytes ? error : &later_error};

        choose_model(&lab, inference);
        test_model(&lab, inference);
        free(lab.calls.items);
        inference->cap_bytes = cap;
        inference->trial_count += lab.trial_count;
        if (lab.failed && !lab.refused && cap < cap_bytes)
            error_append(error, "; and under a cap of %s, %s", format_bytes(cap).text,
                         later_error.message);
        if (!lab.refused)
            return !lab.failed;
    }
    return false;
}
