#include "memory/model_file.h"

#include <inttypes.h>

#include "base/file_draft.h"
#include "base/units.h"
#include "base/yaml.h"

#define PPM_PER_PERCENT 10000

/* In the largest unit that divides it, so that it reads back exactly. */
static struct formatted exact_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct formatted out = {"unknown"};
    size_t unit = 0;

    if (bytes == MODEL_UNKNOWN)
        return out;
    for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    snprintf(out.text, sizeof(out.text), "%" PRIu64 "%s", bytes, units[unit]);
    return out;
}

static struct formatted exact_share(uint64_t ppm)
{
    struct formatted out;

    snprintf(out.text, sizeof(out.text),
             ppm % PPM_PER_PERCENT ? "%" PRIu64 ".%04" PRIu64 "%%" : "%" PRIu64 "%%",
             ppm / PPM_PER_PERCENT, ppm % PPM_PER_PERCENT);
    return out;
}

static void write_text(FILE *out, const char *key, const char *text)
{
    if (!*text)
        return;
    fprintf(out, "%s: ", key);
    yaml_write_text(out, text);
    fputc('\n', out);
}

static void write_if_set(FILE *out, const char *key, uint64_t bytes)
{
    if (bytes > 0)
        fprintf(out, ", %s: %s", key, exact_size(bytes).text);
}

static void write_class(FILE *out, const struct size_class *class)
{
    fprintf(out, "  - {up_to: %s",
            class->up_to_bytes == MODEL_MAX_BYTES ? "any" : exact_size(class->up_to_bytes).text);
    write_if_set(out, "pool", class->pool_bytes);
    write_if_set(out, "granularity", class->granularity_bytes);
    write_if_set(out, "header", class->header_bytes);
    write_if_set(out, "padding", class->padding_bytes);
    write_if_set(out, "pool_header", class->pool_header_bytes);
    write_if_set(out, "min_block", class->min_block_bytes);
    write_if_set(out, "min_remainder", class->min_remainder_bytes);
    write_if_set(out, "fitted_from", class->fitted_from_bytes);
    write_if_set(out, "fitted_multiple", class->fitted_multiple_bytes);
    if (class->initial_pools > 0)
        fprintf(out, ", initial_pools: %" PRIu64, class->initial_pools);
    fputs(class->grows ? ", grows: yes}\n" : "}\n", out);
}

static void write_sizes(FILE *out, const struct allocator_model *model)
{
    fprintf(out, "header: %s\n", exact_size(model->header_bytes).text);
    fprintf(out, "classes:%s\n", model->class_count ? "" : " []");
    for (size_t i = 0; i < model->class_count; i++)
        write_class(out, &model->classes[i]);
    fprintf(out, "large_multiple: %s\n", exact_size(model->large_multiple_bytes).text);
    fprintf(out, "large_header: %s\n", exact_size(model->large_header_bytes).text);
    if (model->large_steps > 0)
        fprintf(out, "large_steps: %" PRIu64 "\n", model->large_steps);
    if (model->large_padding_bytes > 0)
        fprintf(out, "large_padding: %s\n", exact_size(model->large_padding_bytes).text);
    fprintf(out, "large_kept: %s\n", answer_names[model->large_kept]);
    if (model->large_shares_tail)
        fputs("large_shares_tail: yes\n", out);
}

static void write_policies(FILE *out, const struct allocator_model *model)
{
    if (model->per_stream)
        fputs("per_stream: yes\n", out);
    fprintf(out, "pool_choice: %s\n", pool_choice_names[model->pool_choice]);
    fprintf(out, "fit: %s\n", fit_names[model->fit]);
    fprintf(out, "coalescing: %s\n", answer_names[model->coalescing]);
    fprintf(out, "splitting: %s\n", answer_names[model->splitting]);
    if (model->expansion_ppm < EXPAND_WHEN_FULL)
        fprintf(out, "expansion: %s\n", exact_share(model->expansion_ppm).text);
    else
        fprintf(out, "expansion: %s\n",
                model->expansion_ppm == MODEL_UNKNOWN ? "unknown" : "when-full");
    fprintf(out, "shrinking: %s\n", shrinking_names[model->shrinking]);
}

static void write_if_yes(FILE *out, const char *key, bool yes)
{
    if (yes)
        fprintf(out, "%s: yes\n", key);
}

static void write_details(FILE *out, const struct policy_details *details)
{
    if (details->hole_order != HOLE_ORDER_LOWEST)
        fprintf(out, "hole_order: %s\n", hole_order_names[details->hole_order]);
    if (details->expansion_gauge != EXPANSION_OF_CLASS)
        fprintf(out, "expansion_of: %s\n", expansion_gauge_names[details->expansion_gauge]);
    write_if_yes(out, "tail_last", details->tail_last);
    write_if_yes(out, "tail_untouched", details->tail_untouched);
    write_if_yes(out, "next_fit_looks_back", details->next_fit_looks_back);
    write_if_yes(out, "next_fit_repeats", details->next_fit_repeats);
    write_if_yes(out, "empty_pool_resets", details->empty_pool_resets);
    write_if_yes(out, "shrinks_across_classes", details->shrinks_across_classes);
    write_if_yes(out, "keeps_only_pool", details->keeps_only_pool);
    write_if_yes(out, "large_reuse_exact", details->large_reuse_exact);
}

void model_write(const struct allocator_model *model, FILE *out)
{
    const struct self_test *test = &model->self_test;

    fprintf(out, "# An allocator model, for rtfit footprint --allocator.\nformat: %d\n",
            MODEL_FORMAT_VERSION);
    write_text(out, "name", model->name);
    write_text(out, "subject", model->subject);
    write_text(out, "source", model->source);
    write_text(out, "unconfirmed", model->unconfirmed);
    fprintf(out, "\nshares_dram: %s\n", answer_names[model->shares_dram]);
    fprintf(out, "context: %s\n\n", exact_size(model->context_bytes).text);
    write_sizes(out, model);
    fputc('\n', out);
    write_policies(out, model);
    write_details(out, &model->details);
    if (test->sequences > 0 || test->under_ppm > 0 || test->under_bytes > 0)
        fprintf(out, "\nself_test: {sequences: %" PRIu64 ", under: %s, under_by: %s, over: %s}\n",
                test->sequences, exact_share(test->under_ppm).text,
                exact_size(test->under_bytes).text, exact_share(test->over_ppm).text);
}

bool model_save(const struct allocator_model *model, const char *path, struct rtfit_error *error)
{
    struct file_draft draft;

    if (!model_check(model, error))
        return FAIL_AT(error, "the model for %s contradicts itself", path);
    if (!file_draft_begin(&draft, error))
        return false;
    model_write(model, draft.out);
    return file_draft_end(&draft, path, error);
}
