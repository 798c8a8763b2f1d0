/* Between the tree's values and the fields of a struct. */
#include "base/yaml.h"

#include <string.h>

#include "base/log.h"
#include "base/number.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"

typedef bool quantity_parser(const char *text, uint64_t *value, struct rtfit_error *error);

static bool check_key(const struct yaml_value *map, const struct yaml_value *value,
                      const struct yaml_field *fields, struct rtfit_error *error)
{
    struct spelling spelling = {.word = value->key};

    for (const struct yaml_field *field = fields; field->key; field++) {
        if (yaml_same_word(field->key, value->key))
            return true;
        spelling_offer(&spelling, field->key);
    }
    error_set(error, 0, "there is no such key; the keys here are");
    for (const struct yaml_field *field = fields; field->key; field++)
        error_append(error, "%s %s", field == fields ? "" : ",", field->key);
    if (spelling.nearest)
        error_append(error, "; did you mean %s?", spelling.nearest);
    else if (map->titles && value == map->children.items)
        error_append(error, "; if the line is a title, begin it with #");
    yaml_place(value, error);
    return false;
}

static bool begins_with_key(const char *line, const char *key)
{
    char start[64];

    line = text_skip_spaces(line);
    text_copy(start, min_u64(strlen(key) + 1, sizeof(start)), line);
    return yaml_same_word(start, key) && strchr(" \t:=;,", line[strlen(start)]);
}

/* "memory 1GiB" on the first line is a limit that lacks its colon, and must not be skipped. */
static bool check_titles(const struct yaml_value *map, const struct yaml_field *fields,
                         struct rtfit_error *error)
{
    for (size_t i = 0; map->titles && i < map->titles->children.count; i++) {
        const struct yaml_value *title = &map->titles->children.items[i];

        for (const struct yaml_field *field = fields; field->key; field++) {
            if (begins_with_key(title->text, field->key) && !yaml_find(map, field->key))
                return FAIL_IN(title, error,
                               "'%.60s' could be a title or a key; begin it with #, or write "
                               "'%s: VALUE'",
                               title->text, field->key);
        }
        log_note("%s:%zu: '%.60s' is taken for a title", title->file, title->line, title->text);
    }
    return true;
}

bool yaml_read_fields(const struct yaml_value *map, const struct yaml_field *fields, void *target,
                      struct rtfit_error *error)
{
    if (map->kind != YAML_MAP)
        return FAIL_IN(map, error, "expected keys with values, such as '%s: ...'", fields->key);
    if (!check_titles(map, fields, error))
        return false;
    for (size_t i = 0; i < map->children.count; i++) {
        if (!check_key(map, &map->children.items[i], fields, error))
            return false;
    }
    for (const struct yaml_field *field = fields; field->key; field++) {
        const struct yaml_value *value = yaml_find(map, field->key);

        if (!value && field->required)
            return FAIL_IN(map, error, "'%s' is missing", field->key);
        if (value && !field->read(value, (char *)target + field->offset, error))
            return false;
    }
    return true;
}

bool yaml_read_text(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    if (!value->text)
        return FAIL_IN(value, error, "expected one value, not a %s",
                       value->kind == YAML_LIST ? "list" : "map");
    *(const char **)field = value->text;
    return *value->text || FAIL_IN(value, error, "its value is missing");
}

bool yaml_read_list(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    *(const struct yaml_value **)field = value;
    return value->kind == YAML_LIST ||
           FAIL_IN(value, error, "expected a list: [a, b], or lines that begin with '- '");
}

bool yaml_read_choice(const struct yaml_value *value, const char *const *names, size_t *index,
                      struct rtfit_error *error)
{
    const char *text;

    if (!yaml_read_text(value, &text, error))
        return false;
    for (*index = 0; names[*index]; ++*index) {
        if (yaml_same_word(names[*index], text))
            return true;
    }
    error_set(error, 0, "'%s' is not one of", text);
    for (size_t i = 0; names[i]; i++)
        error_append(error, "%s %s", i ? "," : "", names[i]);
    yaml_place(value, error);
    return false;
}

bool yaml_read_flag(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    static const char *const names[] = {"yes", "no", "true", "false", "on", "off", NULL};
    size_t index;

    if (!yaml_read_choice(value, names, &index, error))
        return false;
    *(bool *)field = index % 2 == 0;
    return true;
}

static bool read_quantity(const struct yaml_value *value, quantity_parser *parse, uint64_t *field,
                          struct rtfit_error *error)
{
    const char *text;

    if (!yaml_read_text(value, &text, error))
        return false;
    if (parse(text, field, error))
        return true;
    yaml_place(value, error);
    return false;
}

bool yaml_read_count(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_count, field, error);
}

bool yaml_read_address(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_address, field, error);
}

bool yaml_read_bytes(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_bytes, field, error);
}

bool yaml_read_duration(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_duration, field, error);
}

bool yaml_read_bandwidth(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_bandwidth, field, error);
}

bool yaml_read_frequency(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_frequency, field, error);
}

bool yaml_read_percent(const struct yaml_value *value, void *field, struct rtfit_error *error)
{
    return read_quantity(value, parse_percent, field, error);
}

void yaml_write_text(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        uint32_t code;
        size_t length = text_character(text, &code);

        if (length == 0)
            fputc('?', out);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *text);
        else if (code < ' ' || code > '~')
            fprintf(out, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
        else
            fputc(*text, out);
        text += length ? length : 1;
    }
    fputc('"', out);
}
