#include "memory/model_file.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/yaml.h"

const char *const answer_names[] = {"unknown", "yes", "no", NULL};
const char *const pool_choice_names[] = {"unknown",     "oldest",  "best",        "newest",
                                         "best-newest", "fullest", "newest-only", NULL};
const char *const fit_names[] = {"unknown", "first", "next", "best", "worst", NULL};
const char *const shrinking_names[] = {"unknown",  "never",    "any", "last",
                                       "trailing", "keep-one", NULL};
const char *const hole_order_names[] = {"lowest", "highest", "last-freed", "first-freed", NULL};
const char *const expansion_gauge_names[] = {"class", "pool", "newest", NULL};

/* What the top level of a file holds. */
struct model_document {
    struct allocator_model model;
    uint64_t format;
    const char *name;
    const char *subject;
    const char *source;
    const char *unconfirmed;
    /* The pool and granularity of the classes that give none. */
    struct size_class defaults;
    const struct yaml_value *classes;
};

static bool says(const struct yaml_value *value, const char *word)
{
    return value->text && yaml_same_word(value->text, word);
}

static bool read_size(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    *(uint64_t *)field = MODEL_UNKNOWN;
    return says(value, "unknown") || yaml_read_bytes(value, field, error);
}

static bool read_up_to(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    *(uint64_t *)field = MODEL_MAX_BYTES;
    return says(value, "any") || yaml_read_bytes(value, field, error);
}

static bool read_expansion(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    *(uint64_t *)field = says(value, "unknown") ? MODEL_UNKNOWN : EXPAND_WHEN_FULL;
    if (says(value, "unknown") || says(value, "when-full"))
        return true;
    if (value->text && text_ends_with(value->text, "%"))
        return yaml_read_percent(value, field, error);
    return FAIL_IN(value, error, "expected when-full, unknown, or a share such as 75%%");
}

static bool read_answer(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    bool yes = false;

    *(enum answer *)field = ANSWER_UNKNOWN;
    if (says(value, "unknown"))
        return true;
    if (!yaml_read_flag(value, &yes, error))
        return FAIL_IN(value, error, "expected yes, no or unknown");
    *(enum answer *)field = yes ? ANSWER_YES : ANSWER_NO;
    return true;
}

static bool read_pool_choice(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    size_t index = 0;
    bool ok = yaml_read_choice(value, pool_choice_names, &index, error);

    *(enum pool_choice *)field = (enum pool_choice)index;
    return ok;
}

static bool read_fit(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    size_t index = 0;
    bool ok = yaml_read_choice(value, fit_names, &index, error);

    *(enum fit *)field = (enum fit)index;
    return ok;
}

static bool read_shrinking(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    size_t index = 0;
    bool ok = yaml_read_choice(value, shrinking_names, &index, error);

    *(enum shrinking *)field = (enum shrinking)index;
    return ok;
}

static bool read_hole_order(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    size_t index = 0;
    bool ok = yaml_read_choice(value, hole_order_names, &index, error);

    *(enum hole_order *)field = (enum hole_order)index;
    return ok;
}

static bool read_expansion_gauge(const struct yaml_value *value, void *field,
                                 struct rtfit_error *error)
{
    size_t index = 0;
    bool ok = yaml_read_choice(value, expansion_gauge_names, &index, error);

    *(enum expansion_gauge *)field = (enum expansion_gauge)index;
    return ok;
}

/* The sign is required, because 0.3 could be meant as 30%, and the margin would be too low. */
static bool read_error_share(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    if (value->text && !text_ends_with(value->text, "%"))
        return FAIL_IN(value, error, "expected a share such as 2.5%%");
    return yaml_read_percent(value, field, error);
}

static bool read_self_test(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"sequences", yaml_read_count, offsetof(struct self_test, sequences), true},
        {"under", read_error_share, offsetof(struct self_test, under_ppm), true},
        {"under_by", yaml_read_bytes, offsetof(struct self_test, under_bytes)},
        {"over", read_error_share, offsetof(struct self_test, over_ppm)},
        {0},
    };

    return yaml_read_fields(value, fields, field, error);
}

static bool read_class(const struct yaml_value *value, struct size_class *class,
                       struct rtfit_error *error)
{
    static const struct yaml_field fields[] = {
        {"up_to", read_up_to, offsetof(struct size_class, up_to_bytes), true},
        {"pool", read_size, offsetof(struct size_class, pool_bytes)},
        {"granularity", read_size, offsetof(struct size_class, granularity_bytes)},
        {"pool_header", yaml_read_bytes, offsetof(struct size_class, pool_header_bytes)},
        {"min_block", yaml_read_bytes, offsetof(struct size_class, min_block_bytes)},
        {"min_remainder", yaml_read_bytes, offsetof(struct size_class, min_remainder_bytes)},
        {"fitted_from", yaml_read_bytes, offsetof(struct size_class, fitted_from_bytes)},
        {"fitted_multiple", yaml_read_bytes, offsetof(struct size_class, fitted_multiple_bytes)},
        {"header", yaml_read_bytes, offsetof(struct size_class, header_bytes)},
        {"padding", yaml_read_bytes, offsetof(struct size_class, padding_bytes)},
        {"initial_pools", yaml_read_count, offsetof(struct size_class, initial_pools)},
        {"grows", yaml_read_flag, offsetof(struct size_class, grows)},
        {0},
    };

    if (!yaml_read_fields(value, fields, class, error))
        return false;
    if (class->pool_bytes > 0 && class->granularity_bytes > 0)
        return true;
    return FAIL_IN(value, error, "the class needs a %s above zero, here or at the top of the file",
                   class->pool_bytes == 0 ? "pool" : "granularity");
}

/* Checking after each class puts a contradiction on the line that brings it. */
static bool read_classes(struct model_document *document, struct rtfit_error *error)
{
    const struct yaml_value *list = document->classes;
    struct allocator_model *model = &document->model;

    if (list->children.count > MODEL_MAX_CLASSES)
        return FAIL_IN(list, error, "a model can have %d classes at most", MODEL_MAX_CLASSES);
    for (size_t i = 0; i < list->children.count; i++) {
        const struct yaml_value *value = &list->children.items[i];

        model->classes[model->class_count++] = document->defaults;
        if (!read_class(value, &model->classes[i], error))
            return false;
        if (!model_check_class(model, i, error))
            return FAIL_AT(error, "%s:%zu", value->file, value->line);
    }
    return true;
}

/* Looked at first, since a newer format's keys would otherwise be reported as mistakes. */
static bool check_format(const struct yaml_value *root, struct rtfit_error *error)
{
    const struct yaml_value *value = yaml_find(root, "format");
    uint64_t format;

    if (!value)
        return FAIL(error, "%s is not an allocator model: it has no line 'format: %d'", root->file,
                    MODEL_FORMAT_VERSION);
    if (!yaml_read_count(value, &format, error))
        return false;
    return format == MODEL_FORMAT_VERSION ||
           FAIL_IN(value, error, "this rtfit reads format %d, not %" PRIu64 "; use a newer rtfit",
                   MODEL_FORMAT_VERSION, format);
}

#define AT(member) offsetof(struct model_document, member)

static const struct yaml_field document_fields[] = {
    {"format", yaml_read_count, AT(format), true},
    {"name", yaml_read_text, AT(name)},
    {"subject", yaml_read_text, AT(subject)},
    {"source", yaml_read_text, AT(source)},
    {"unconfirmed", yaml_read_text, AT(unconfirmed)},
    {"shares_dram", read_answer, AT(model.shares_dram)},
    {"context", read_size, AT(model.context_bytes)},
    {"header", read_size, AT(model.header_bytes)},
    {"per_stream", yaml_read_flag, AT(model.per_stream)},
    {"pool", read_size, AT(defaults.pool_bytes)},
    {"granularity", read_size, AT(defaults.granularity_bytes)},
    {"classes", yaml_read_list, AT(classes), true},
    {"large_multiple", read_size, AT(model.large_multiple_bytes)},
    {"large_header", read_size, AT(model.large_header_bytes)},
    {"large_steps", yaml_read_count, AT(model.large_steps)},
    {"large_padding", yaml_read_bytes, AT(model.large_padding_bytes)},
    {"large_kept", read_answer, AT(model.large_kept)},
    {"large_shares_tail", yaml_read_flag, AT(model.large_shares_tail)},
    {"pool_choice", read_pool_choice, AT(model.pool_choice)},
    {"fit", read_fit, AT(model.fit)},
    {"coalescing", read_answer, AT(model.coalescing)},
    {"splitting", read_answer, AT(model.splitting)},
    {"expansion", read_expansion, AT(model.expansion_ppm)},
    {"shrinking", read_shrinking, AT(model.shrinking)},
    {"hole_order", read_hole_order, AT(model.details.hole_order)},
    {"expansion_of", read_expansion_gauge, AT(model.details.expansion_gauge)},
    {"tail_last", yaml_read_flag, AT(model.details.tail_last)},
    {"tail_untouched", yaml_read_flag, AT(model.details.tail_untouched)},
    {"next_fit_looks_back", yaml_read_flag, AT(model.details.next_fit_looks_back)},
    {"next_fit_repeats", yaml_read_flag, AT(model.details.next_fit_repeats)},
    {"empty_pool_resets", yaml_read_flag, AT(model.details.empty_pool_resets)},
    {"shrinks_across_classes", yaml_read_flag, AT(model.details.shrinks_across_classes)},
    {"keeps_only_pool", yaml_read_flag, AT(model.details.keeps_only_pool)},
    {"large_reuse_exact", yaml_read_flag, AT(model.details.large_reuse_exact)},
    {"self_test", read_self_test, AT(model.self_test)},
    {0},
};

static bool read_document(const struct yaml_value *root, struct allocator_model *model,
                          struct rtfit_error *error)
{
    struct model_document document = {
        .name = basename(root->file), .subject = "", .source = "", .unconfirmed = ""};

    model_init(&document.model);
    if (!check_format(root, error) || !yaml_read_fields(root, document_fields, &document, error) ||
        !read_classes(&document, error))
        return false;
    *model = document.model;
    text_copy(model->name, sizeof(model->name), document.name);
    text_copy(model->subject, sizeof(model->subject), document.subject);
    text_copy(model->source, sizeof(model->source), document.source);
    text_copy(model->unconfirmed, sizeof(model->unconfirmed), document.unconfirmed);
    return model_check(model, error) || FAIL_AT(error, "%s", root->file);
}

bool model_parse(const char *text, const char *file, struct allocator_model *model,
                 struct rtfit_error *error)
{
    struct yaml_value root;

    if (!yaml_load(text, file, &root, error))
        return false;
    bool ok = read_document(&root, model, error);

    yaml_release(&root);
    return ok;
}
