/* A rewritten function keeps its attributes, and their lists follow the instructions that moved. */
#include <string.h>

#include "gpu/check/attributes.h"

struct comparison {
    struct checker *checker;
    const struct code *code;
    const struct code *original;
};

static bool has_same(struct records records, const struct record *was)
{
    struct record now;

    while (attributes_next(&records, &now)) {
        if (now.name == was->name && now.size == was->size &&
            (was->size > 0 ? memcmp(now.data, was->data, was->size) == 0 : now.value == was->value))
            return true;
    }
    return false;
}

static bool stands_for(const struct comparison *comparison, uint32_t offset, uint32_t origin)
{
    uint32_t index = code_step_at(comparison->code, offset);

    return index != NO_STEP &&
           comparison->code->steps[index].origin == skip_idle_steps(comparison->original, origin) &&
           shapes_are_alike(comparison->code->steps[index].shape,
                            comparison->original->steps[origin].shape);
}

/* The search starts at the entry's own position, where it is unless entries were added. */
static bool is_listed(const struct comparison *comparison, const struct record *now,
                      size_t position, uint32_t origin)
{
    size_t count = attribute_entry_count(now);

    for (size_t i = 0; i < count; i++) {
        if (stands_for(comparison, attribute_entry_offset(now, (position + i) % count), origin))
            return true;
    }
    return false;
}

static bool is_in_any_list(const struct comparison *comparison, uint8_t name, size_t position,
                           uint32_t origin)
{
    struct records records = attributes_of(comparison->code->function);
    struct record now;

    while (attributes_next(&records, &now)) {
        if (now.name == name && is_listed(comparison, &now, position, origin))
            return true;
    }
    return false;
}

/* What cannot run has no place to be found at, and need not be listed. */
static void report_unlisted(const struct comparison *comparison, uint8_t name, uint32_t origin)
{
    for (uint32_t i = 0; i < comparison->code->count; i++) {
        if (stands_for(comparison, i * STEP_BYTES, origin)) {
            REPORT_STEP(comparison->checker, METADATA, comparison->code, i,
                        "is missing from the list of %s", attribute_kind_of(name)->listed);
            return;
        }
    }
}

static void compare(const struct comparison *comparison, const struct record *was)
{
    const struct rtfit_cubin_function *function = comparison->code->function;
    unsigned use = attribute_kind_of(was->name)->use;

    if (use == ATTRIBUTE_UNKNOWN)
        REPORT_FUNCTION(comparison->checker, UNKNOWN, function,
                        "rtfit does not know its attribute %#x, which may list instructions",
                        was->name);
    if (use == ATTRIBUTE_FIXED && !has_same(attributes_of(function), was))
        REPORT_FUNCTION(comparison->checker, METADATA, function,
                        "its attribute %#x is not as in the original", was->name);
    for (size_t i = 0; i < attribute_entry_count(was); i++) {
        uint32_t origin = code_step_at(comparison->original, attribute_entry_offset(was, i));

        if (origin != NO_STEP && !is_in_any_list(comparison, was->name, i, origin))
            report_unlisted(comparison, was->name, origin);
    }
}

void check_kept_attributes(struct checker *checker, const struct code *code,
                           const struct code *original)
{
    struct comparison comparison = {checker, code, original};
    struct records records = attributes_of(original->function);
    struct record was;

    while (attributes_next(&records, &was))
        compare(&comparison, &was);
}
