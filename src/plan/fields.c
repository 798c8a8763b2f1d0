#include "plan/fields.h"

#include <inttypes.h>
#include <string.h>

static bool check_positive(const struct yaml_value *value, const void *field,
                           struct rtfit_error *error)
{
    return *(const uint64_t *)field > 0 || FAIL_IN(value, error, "it must be more than 0");
}

bool read_positive_duration(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return yaml_read_duration(value, field, error) && check_positive(value, field, error);
}

bool read_positive_bytes(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return yaml_read_bytes(value, field, error) && check_positive(value, field, error);
}

bool read_positive_bandwidth(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return yaml_read_bandwidth(value, field, error) && check_positive(value, field, error);
}

bool read_positive_count(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return yaml_read_count(value, field, error) && check_positive(value, field, error);
}

bool read_cpu_number(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    const uint64_t *cpu = field;

    return yaml_read_count(value, field, error) &&
           (*cpu < PLAN_MAX_CPUS ||
            FAIL_IN(value, error, "there is no CPU %" PRIu64 "; CPUs are numbered from 0 to %d",
                    *cpu, PLAN_MAX_CPUS - 1));
}

bool cpu_numbers_contain(const struct cpu_numbers *cpus, uint64_t cpu)
{
    for (size_t i = 0; i < cpus->count; i++) {
        if (cpus->items[i] == cpu)
            return true;
    }
    return false;
}

bool read_elsewhere(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    (void)value;
    (void)field;
    (void)error;
    return true;
}

bool read_each(const struct yaml_value *value, yaml_reader *read_item, void *target,
               struct rtfit_error *error)
{
    const struct yaml_value *list;

    if (!yaml_read_list(value, &list, error))
        return false;
    for (size_t i = 0; i < list->children.count; i++) {
        if (!read_item(&list->children.items[i], target, error))
            return false;
    }
    return true;
}

size_t items_of(const struct yaml_value *value, const struct yaml_value **items)
{
    *items = value->kind == YAML_LIST ? value->children.items : value;
    return value->kind == YAML_LIST ? value->children.count : 1;
}

bool read_cpu_numbers(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    struct cpu_numbers *cpus = field;
    const struct yaml_value *items;
    size_t count = items_of(value, &items);

    if (value->text && strpbrk(value->text, ",;"))
        return FAIL_IN(value, error, "'%s' is not one CPU; write a list like [1, 2]", value->text);
    for (size_t i = 0; i < count; i++) {
        uint64_t cpu;

        if (!read_cpu_number(&items[i], &cpu, error))
            return false;
        if (cpu_numbers_contain(cpus, cpu))
            return FAIL_IN(value, error, "CPU %" PRIu64 " is given twice; keep one", cpu);
        if (!ARRAY_PUSH(cpus, cpu, error))
            return false;
    }
    return true;
}

bool texts_add(struct texts *texts, const char *text, struct rtfit_error *error)
{
    if (!ARRAY_RESERVE(texts, texts->count + 2, error))
        return false;
    texts->items[texts->count++] = text;
    texts->items[texts->count] = NULL;
    return true;
}

bool read_texts(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    const struct yaml_value *items;
    size_t count = items_of(value, &items);

    for (size_t i = 0; i < count; i++) {
        const char *text = items[i].text;

        /* Within a list, such as a command's words, a text may be empty. */
        if ((!text || items == value) && !yaml_read_text(&items[i], &text, error))
            return false;
        if (!texts_add(field, text, error))
            return false;
    }
    return true;
}

bool read_enum(const struct yaml_value *value, const char *const *names, unsigned *field,
               struct rtfit_error *error)
{
    size_t index;

    if (!yaml_read_choice(value, names, &index, error))
        return false;
    *field = (unsigned)index;
    return true;
}

bool read_basis(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_enum(value, plan_basis_names, field, error);
}

static bool read_settings_but(const struct yaml_value *map, const struct yaml_value *left_out,
                              struct plan_settings *settings, struct rtfit_error *error)
{
    if (map->kind != YAML_MAP)
        return FAIL_IN(map, error, "expected keys with values");
    for (size_t i = 0; i < map->children.count; i++) {
        const struct yaml_value *child = &map->children.items[i];
        struct plan_setting setting = {.key = child->key, .line = child->line};

        if (child != left_out && (!yaml_read_text(child, &setting.value, error) ||
                                  !ARRAY_PUSH(settings, setting, error)))
            return false;
    }
    return true;
}

bool read_settings(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_settings_but(value, NULL, field, error);
}

bool read_enforcer(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    struct plan_enforcer *enforcer = field;
    const struct yaml_value *name = yaml_find(value, "name");

    enforcer->line = value->line;
    if (value->kind != YAML_MAP)
        return yaml_read_text(value, &enforcer->name, error);
    if (!name)
        return FAIL_IN(value, error, "'name' is missing");
    return yaml_read_text(name, &enforcer->name, error) &&
           read_settings_but(value, name, &enforcer->settings, error);
}
