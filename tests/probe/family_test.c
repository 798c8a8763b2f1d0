/* Inference on allocators whose rules are known, called in this process for speed. */
#include <inttypes.h>
#include <string.h>

#include "held_out.h"
#include "memory/infer/infer.h"
#include "pool_allocator.h"
#include "support/test.h"

#define MIB (UINT64_C(1) << 20)
#define CAP (512 * MIB)
#define FAMILY_SEEDS 200
#define QUIRKY_SEEDS 30
#define HELD_OUT_SEQUENCES 6

static struct pool_rules rules;
static struct inference inference;

static bool allocate(struct trial_call *call, struct rtfit_error *error)
{
    (void)error;
    call->address = pools_allocate(call->bytes);
    return true;
}

static bool release(const struct trial_call *allocation, struct rtfit_error *error)
{
    return pools_free(allocation->address) || FAIL(error, "the address is not allocated");
}

static bool read_reserved(uint64_t *bytes, struct rtfit_error *error)
{
    (void)error;
    *bytes = pools_reserved();
    return true;
}

static bool run_trial(void *context, struct trial *trial, struct trial_call *calls,
                      struct rtfit_error *error)
{
    static const struct allocator_calls allocator = {allocate, release, read_reserved};

    pools_start(context);
    return trial_make(trial, calls, &allocator, error);
}

static const struct closed_box box = {run_trial, &rules};

static void infer(struct pool_rules new_rules)
{
    struct rtfit_error error;

    rules = new_rules;
    assert_ok(infer_model(&box, CAP, &inference, &error), error);
}

/* Half of the sequences span every class and large requests, and half stay low. */
static struct peak_pair peaks_on_sequence(uint64_t seed, unsigned i)
{
    uint64_t edges[RULES_MAX_CLASSES + 1] = {0};
    struct held_out sequence = {
        .seed = seed * HELD_OUT_SEQUENCES + i,
        .call_count = 1000,
        .largest_bytes =
            i % 2 ? 3 * rules.pool_size[0] : rules.class_top[(seed + i) % rules.class_count],
        .edges = i % 3 ? edges : NULL,
        .live_limit_bytes = 16 * rules.pool_size[0],
    };

    memcpy(edges, rules.class_top, rules.class_count * sizeof(*edges));
    return held_out_peaks(&sequence, &box, &inference.model);
}

static void assert_predicts_exactly(uint64_t seed)
{
    for (unsigned i = 0; i < HELD_OUT_SEQUENCES; i++) {
        struct peak_pair peaks = peaks_on_sequence(seed, i);

        if (peaks.predicted_bytes != peaks.real_bytes)
            test_fail("seed %" PRIu64 ", sequence %u: predicted %" PRIu64
                      ", but the peak is %" PRIu64,
                      seed, i, peaks.predicted_bytes, peaks.real_bytes);
    }
    assert_int_equal(inference.score.exact_sequences, SELF_TEST_SEQUENCES);
    assert_int_equal(model_margin_bytes(&inference.model, CAP), 0);
}

static void two_hundred_allocators_of_gmais_family_are_predicted_exactly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < FAMILY_SEEDS; seed++) {
        infer(family_rules(seed));
        assert_predicts_exactly(seed);
    }
}

static void allocators_that_depart_from_the_family_are_predicted_exactly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < QUIRKY_SEEDS; seed++) {
        infer(quirky_rules(seed));
        assert_predicts_exactly(seed);
    }
}

static void rules_that_no_model_can_state_are_covered_by_the_margin(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct pool_rules odd = family_rules(1000 + 13 * seed);

        odd.closed_at_percent = seed % 3 == 0 ? 70 : 0;
        odd.pools_double = seed % 3 == 1;
        odd.keeps_large = odd.never_reuses_large = seed % 3 == 2;
        infer(odd);
        assert_true(inference.score.exact_sequences < SELF_TEST_SEQUENCES);
        for (unsigned i = 0; i < HELD_OUT_SEQUENCES; i++) {
            struct peak_pair peaks = peaks_on_sequence(seed, i);
            uint64_t margin_bytes = model_margin_bytes(&inference.model, peaks.predicted_bytes);

            assert_in_range(peaks.real_bytes, 0, peaks.predicted_bytes + margin_bytes);
        }
    }
}

static void the_model_states_the_rules_themselves(void **state)
{
    const struct allocator_model *model = &inference.model;

    (void)state;
    infer((struct pool_rules){
        .granularity = 96,
        .class_count = 3,
        .class_top = {1000, 70001, 900000},
        .pool_size = {300000, MIB, 3 * MIB},
        .large_multiple = 12288,
        .take = TAKE_WORST,
        .pick = PICK_NEWEST,
        .drop = DROP_LAST,
        .merges = true,
        .threshold_percent = 85,
        .header_inside = 24,
        .context = 90 * MIB,
        .context_is_lazy = true,
    });
    assert_int_equal(model->class_count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(model->classes[i].up_to_bytes, rules.class_top[i]);
        assert_int_equal(model->classes[i].pool_bytes, rules.pool_size[i]);
        assert_int_equal(model->classes[i].granularity_bytes, 96);
    }
    assert_int_equal(model->header_bytes, 24);
    assert_int_equal(model->context_bytes, 90 * MIB);
    assert_int_equal(model->large_multiple_bytes, 12288);
    assert_int_equal(model->fit, FIT_WORST);
    assert_int_equal(model->pool_choice, POOL_CHOICE_NEWEST);
    assert_int_equal(model->shrinking, SHRINKING_LAST);
    assert_int_equal(model->coalescing, ANSWER_YES);
    assert_int_equal(model->splitting, ANSWER_NO);
    assert_int_equal(model->expansion_ppm, 850000);
}

/* With blocks of one size, every hole is as good as another. */
static void what_leaves_no_trace_is_unknown(void **state)
{
    (void)state;
    infer((struct pool_rules){.granularity = 4096,
                              .class_count = 1,
                              .class_top = {4096},
                              .pool_size = {65536},
                              .large_multiple = 4096,
                              .take = TAKE_BEST,
                              .splits = true});
    assert_int_equal(inference.model.fit, FIT_UNKNOWN);
    assert_int_equal(inference.model.shrinking, SHRINKING_ANY);
    assert_predicts_exactly(0);
}

static void an_allocator_without_pools_has_no_class(void **state)
{
    (void)state;
    infer((struct pool_rules){.large_multiple = 65536, .header_inside = 32, .splits = true});
    assert_int_equal(inference.model.class_count, 0);
    assert_int_equal(inference.model.large_multiple_bytes, 65536);
    assert_int_equal(inference.model.large_header_bytes, 32);
    assert_int_equal(inference.score.exact_sequences, SELF_TEST_SEQUENCES);
}

static void a_cache_of_whole_blocks_is_predicted_exactly(void **state)
{
    (void)state;
    infer((struct pool_rules){.large_multiple = 65536, .keeps_large = true, .splits = true});
    assert_int_equal(inference.model.large_kept, ANSWER_YES);
    assert_int_equal(inference.score.exact_sequences, SELF_TEST_SEQUENCES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_states_the_rules_themselves),
        cmocka_unit_test(what_leaves_no_trace_is_unknown),
        cmocka_unit_test(an_allocator_without_pools_has_no_class),
        cmocka_unit_test(a_cache_of_whole_blocks_is_predicted_exactly),
        cmocka_unit_test(rules_that_no_model_can_state_are_covered_by_the_margin),
        cmocka_unit_test(allocators_that_depart_from_the_family_are_predicted_exactly),
        cmocka_unit_test(two_hundred_allocators_of_gmais_family_are_predicted_exactly),
    };

    return RUN_TESTS(tests);
}
