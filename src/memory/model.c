#include "memory/model.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define MILLION 1000000

void model_init(struct allocator_model *model)
{
    *model = (struct allocator_model){
        .context_bytes = MODEL_UNKNOWN,
        .large_multiple_bytes = MODEL_UNKNOWN,
        .large_kept = ANSWER_NO,
        .expansion_ppm = MODEL_UNKNOWN,
    };
}

void model_add_unconfirmed(struct allocator_model *model, const char *format, ...)
{
    char sentence[sizeof(model->unconfirmed)] = " ";
    size_t used = strlen(model->unconfirmed);
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(sentence + 1, sizeof(sentence) - 1, format, arguments);

    va_end(arguments);
    if (length > 0)
        text_copy(model->unconfirmed + used, sizeof(model->unconfirmed) - used,
                  sentence + (used == 0));
}

static bool check_size(const char *key, uint64_t bytes, uint64_t least, struct rtfit_error *error)
{
    if (bytes < least)
        return FAIL(error, "%s must be more than zero", key);
    return bytes <= MODEL_MAX_BYTES || FAIL(error, "%s must be a size of at most 256TiB", key);
}

static bool check_size_or_unknown(const char *key, uint64_t bytes, uint64_t least,
                                  struct rtfit_error *error)
{
    return bytes == MODEL_UNKNOWN || check_size(key, bytes, least, error);
}

static bool check_class_sizes(const struct size_class *class, struct rtfit_error *error)
{
    if ((class->fitted_from_bytes == 0) != (class->fitted_multiple_bytes == 0))
        return FAIL(error, "fitted_from and fitted_multiple go together; give both or neither");
    if (class->grows &&
        (class->initial_pools > 1 || class->pool_header_bytes > 0 || class->fitted_from_bytes > 0))
        return FAIL(error,
                    "grows cannot go with pool_header, fitted_from or several initial_pools");
    if (class->initial_pools > MODEL_MAX_INITIAL_POOLS)
        return FAIL(error, "initial_pools must be at most %d", MODEL_MAX_INITIAL_POOLS);
    if (class->initial_pools > 0 && class->pool_bytes == MODEL_UNKNOWN)
        return FAIL(error, "initial_pools needs a known pool");
    return check_size("up_to", class->up_to_bytes, 1, error) &&
           check_size_or_unknown("pool", class->pool_bytes, 1, error) &&
           check_size_or_unknown("granularity", class->granularity_bytes, 1, error) &&
           check_size("pool_header", class->pool_header_bytes, 0, error) &&
           check_size("header", class->header_bytes, 0, error) &&
           check_size("padding", class->padding_bytes, 0, error) &&
           check_size("min_block", class->min_block_bytes, 0, error) &&
           check_size("min_remainder", class->min_remainder_bytes, 0, error) &&
           check_size("fitted_from", class->fitted_from_bytes, 0, error) &&
           check_size("fitted_multiple", class->fitted_multiple_bytes, 0, error);
}

static bool check_blocks_fit_pool(const struct size_class *class, uint64_t header_bytes,
                                  struct rtfit_error *error)
{
    if (class->pool_bytes == MODEL_UNKNOWN || class->grows)
        return true;
    uint64_t step = class->granularity_bytes == MODEL_UNKNOWN ? 1 : class->granularity_bytes;
    uint64_t largest = class->up_to_bytes + (header_bytes == MODEL_UNKNOWN ? 0 : header_bytes);

    largest =
        divide_up(max_u64(largest + class->header_bytes, class->min_block_bytes), step) * step;
    largest += class->padding_bytes;
    if (class->fitted_from_bytes > 0)
        largest = min_u64(largest, max_u64(class->fitted_from_bytes - 1, step));
    if (largest + class->pool_header_bytes <= class->pool_bytes)
        return true;
    return FAIL(error,
                "with headers and granularity its largest request takes %" PRIu64
                " bytes, but its pool has %" PRIu64 "; lower up_to or raise pool",
                largest + class->pool_header_bytes, class->pool_bytes);
}

bool model_check_class(const struct allocator_model *model, size_t index, struct rtfit_error *error)
{
    const struct size_class *class = &model->classes[index];

    if (index > 0 && class->up_to_bytes <= class[-1].up_to_bytes)
        return FAIL(error,
                    "up_to must be above that of the class before; list them smallest first");
    return check_class_sizes(class, error) &&
           check_blocks_fit_pool(class, model->header_bytes, error);
}

bool model_check(const struct allocator_model *model, struct rtfit_error *error)
{
    if (!check_size_or_unknown("context", model->context_bytes, 0, error) ||
        !check_size_or_unknown("header", model->header_bytes, 0, error) ||
        !check_size_or_unknown("large_multiple", model->large_multiple_bytes, 1, error) ||
        !check_size_or_unknown("large_header", model->large_header_bytes, 0, error) ||
        !check_size("large_padding", model->large_padding_bytes, 0, error) ||
        !check_size("under_by", model->self_test.under_bytes, 0, error))
        return false;
    if (model->self_test.under_ppm > UINT64_C(10000) * MILLION)
        return FAIL(error, "a self-test error above 1000000%% leaves the model meaningless");
    if (model->expansion_ppm != MODEL_UNKNOWN && model->expansion_ppm > EXPAND_WHEN_FULL)
        return FAIL(error, "expansion cannot be above 100%%");
    if (model->class_count > MODEL_MAX_CLASSES)
        return FAIL(error, "a model can have %d classes at most", MODEL_MAX_CLASSES);
    if (model->large_shares_tail && (model->class_count == 0 || model->large_kept != ANSWER_NO))
        return FAIL(error, "large_shares_tail needs a class to share with, and large_kept: no");
    if (model->large_shares_tail && (model->large_steps > 0 || model->large_padding_bytes > 0))
        return FAIL(error, "large_shares_tail cannot go with large_steps or large_padding");
    for (size_t i = 0; i < model->class_count; i++) {
        if (!model_check_class(model, i, error))
            return FAIL_AT(error, "class %zu", i + 1);
    }
    return true;
}

size_t model_class_of(const struct allocator_model *model, uint64_t bytes)
{
    size_t low = 0;
    size_t high = model->class_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (model->classes[middle].up_to_bytes < bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t model_round_to_steps(uint64_t bytes, uint64_t steps)
{
    if (steps == 0 || bytes < 2)
        return bytes;
    uint64_t power_below = UINT64_C(1) << (63 - __builtin_clzll(bytes - 1));
    uint64_t step = max_u64(power_below / steps, 1);

    return divide_up(bytes, step) * step;
}

uint64_t model_margin_bytes(const struct allocator_model *model, uint64_t predicted_bytes)
{
    const struct self_test *test = &model->self_test;
    uint64_t share = min_u64(scale_u64(predicted_bytes, test->under_ppm, MILLION), INT64_MAX / 2);
    bool rounded_down = predicted_bytes % MILLION * (test->under_ppm % MILLION) % MILLION != 0;

    return share + rounded_down + test->under_bytes;
}

/* A variant's index is a number with a digit for each unknown policy. */
struct variant_digits {
    size_t rest;
    size_t combinations;
};

/* `value` if it is known, else the next digit's choice from 1 to `last`. */
static unsigned settle(unsigned value, unsigned last, struct variant_digits *digits)
{
    if (value != 0)
        return value;
    value = 1 + (unsigned)(digits->rest % last);
    digits->rest /= last;
    digits->combinations *= last;
    return value;
}

/* Returns how many variants there are. */
static size_t settle_policies(struct allocator_model *model, size_t index)
{
    struct variant_digits digits = {index, 1};

    model->pool_choice = settle(model->pool_choice, POOL_CHOICE_NEWEST, &digits);
    model->fit = settle(model->fit, FIT_WORST, &digits);
    model->coalescing = settle(model->coalescing, ANSWER_NO, &digits);
    model->splitting = settle(model->splitting, ANSWER_NO, &digits);
    model->shrinking = settle(model->shrinking, SHRINKING_KEEP_ONE, &digits);
    model->large_kept = settle(model->large_kept, ANSWER_NO, &digits);
    /* The two extremes: never a spare pool, and always one. */
    if (model->expansion_ppm == MODEL_UNKNOWN)
        model->expansion_ppm = settle(0, 2, &digits) == 1 ? EXPAND_WHEN_FULL : 0;
    return digits.combinations;
}

size_t model_variant_count(const struct allocator_model *model)
{
    struct allocator_model copy = *model;

    /* No policy acts where every request has a pool to itself and gives it back. */
    if (model->class_count == 0 && model->large_kept == ANSWER_NO)
        return 1;
    return settle_policies(&copy, 0);
}

void model_variant(const struct allocator_model *model, size_t index,
                   struct allocator_model *variant)
{
    *variant = *model;
    settle_policies(variant, index);
}

void model_name_unknown_policies(const struct allocator_model *model, char *text, size_t text_size)
{
    const struct {
        const char *key;
        bool unknown;
    } policies[] = {
        {"pool_choice", model->pool_choice == POOL_CHOICE_UNKNOWN},
        {"fit", model->fit == FIT_UNKNOWN},
        {"coalescing", model->coalescing == ANSWER_UNKNOWN},
        {"splitting", model->splitting == ANSWER_UNKNOWN},
        {"expansion", model->expansion_ppm == MODEL_UNKNOWN},
        {"shrinking", model->shrinking == SHRINKING_UNKNOWN},
        {"large_kept", model->large_kept == ANSWER_UNKNOWN},
    };

    *text = '\0';
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        size_t used = strlen(text);

        if (policies[i].unknown)
            snprintf(text + used, text_size - used, "%s%s", used ? ", " : "", policies[i].key);
    }
}
