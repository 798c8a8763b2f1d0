/* From libyaml's events to the tree. */
#include "base/yaml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "base/yaml_mend.h"

#define MAX_DEPTH 16
/* Each key is compared with those before it, so their number is bounded. */
#define MAX_KEYS 1024
#define MAX_NUMBER_BYTES 64

struct loader {
    yaml_parser_t parser;
    /* The event being looked at. */
    yaml_event_t event;
    const char *file;
    const char *text;
    /* Where the latest scalar ended, if it was plain and ended in a digit, or else 0. */
    size_t digit_end;
    /* What stands for it after the empty value that follows the rest of a number. */
    size_t rejoined_end;
};

static int word_letter(char c)
{
    return c == '-' || c == ' ' ? '_' : tolower((unsigned char)c);
}

bool yaml_same_word(const char *a, const char *b)
{
    while (*a && word_letter(*a) == word_letter(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

const struct yaml_value *yaml_find(const struct yaml_value *map, const char *key)
{
    for (size_t i = 0; i < map->children.count; i++) {
        const struct yaml_value *child = &map->children.items[i];

        if (child->key && yaml_same_word(child->key, key))
            return child;
    }
    return NULL;
}

void yaml_place(const struct yaml_value *value, struct rtfit_error *error)
{
    if (value->key)
        error_prefix(error, "%s", value->key);
    error_prefix(error, "%s:%zu", value->file, value->line);
}

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

static bool advance(struct loader *loader, struct rtfit_error *error)
{
    const yaml_parser_t *parser = &loader->parser;
    const yaml_event_t *last = &loader->event;
    bool ends_in_digit = last->type == YAML_SCALAR_EVENT && last->data.scalar.plain_implicit &&
                         last->data.scalar.length > 0 &&
                         isdigit(last->data.scalar.value[last->data.scalar.length - 1]);

    loader->digit_end = ends_in_digit ? last->end_mark.index : loader->rejoined_end;
    loader->rejoined_end = 0;
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_NO_MEMORY(error);
    if (parser->error == YAML_READER_ERROR)
        return FAIL(error, "%s:%zu: %s; save the file as UTF-8 text", loader->file,
                    line_at(loader->text, parser->problem_offset), parser->problem);
    return FAIL(error, "%s:%zu: this is not valid YAML: %s%s", loader->file,
                parser->problem_mark.line + 1, parser->problem,
                strchr(loader->text, '\t') ? " (indent with spaces or with tabs, not both)" : "");
}

static bool copy_scalar(const yaml_event_t *event, struct yaml_value *value,
                        struct rtfit_error *error)
{
    const char *text = (const char *)event->data.scalar.value;

    if (strlen(text) != event->data.scalar.length)
        return FAIL_IN(value, error, "text cannot hold a NUL character");
    value->text = strdup(text);
    return value->text || FAIL_NO_MEMORY(error);
}

static bool load_value(struct loader *loader, size_t depth, struct yaml_value *value,
                       struct rtfit_error *error);

/* The event is digits that only a comma parts from those before them. */
static bool continues_number(const struct loader *loader)
{
    const yaml_event_t *event = &loader->event;

    return loader->digit_end && event->start_mark.index == loader->digit_end + 1 &&
           event->data.scalar.plain_implicit && isdigit(event->data.scalar.value[0]);
}

/* YAML takes {every: 1,5ms} for the value 1 and a key 5ms with no value. */
static bool rejoin_number(struct yaml_value *map, struct rtfit_error *error)
{
    struct yaml_value *rest = &map->children.items[--map->children.count];
    struct yaml_value *first = rest - 1;
    char *whole;
    bool ok = asprintf(&whole, "%s,%s", first->text, rest->text) >= 0 || FAIL_NO_MEMORY(error);

    if (ok) {
        free(first->text);
        first->text = whole;
    }
    yaml_release(rest);
    return ok;
}

/* Reads a key into the map's last child, which is dropped if it was the rest of a number. */
static bool load_key(struct loader *loader, struct yaml_value *map, struct yaml_value *child,
                     struct rtfit_error *error)
{
    if (loader->event.type != YAML_SCALAR_EVENT)
        return FAIL_IN(child, error, "a key must be plain text");
    if (map->children.count > MAX_KEYS)
        return FAIL_IN(child, error, "a map can have %d keys at most", MAX_KEYS);
    bool continues = map->children.count > 1 && child[-1].text && continues_number(loader) &&
                     strlen(child[-1].text) < MAX_NUMBER_BYTES;
    size_t end = loader->event.end_mark.index;

    if (!copy_scalar(&loader->event, child, error) || !advance(loader, error))
        return false;
    if (continues && loader->event.type == YAML_SCALAR_EVENT &&
        loader->event.data.scalar.length == 0) {
        loader->rejoined_end = isdigit((unsigned char)strchr(child->text, '\0')[-1]) ? end : 0;
        return rejoin_number(map, error);
    }
    const struct yaml_value *earlier = yaml_find(map, child->text);

    child->key = child->text;
    child->text = NULL;
    return !earlier ||
           FAIL_IN(child, error, "it is given on line %zu too; keep one", earlier->line);
}

static bool load_children(struct loader *loader, size_t depth, struct yaml_value *parent,
                          struct rtfit_error *error)
{
    if (depth == MAX_DEPTH)
        return FAIL_IN(parent, error, "lists and maps can be nested %d deep at most", MAX_DEPTH);
    while (advance(loader, error)) {
        struct yaml_value empty = {.file = loader->file, .line = loader->event.start_mark.line + 1};

        if (loader->event.type == YAML_SEQUENCE_END_EVENT ||
            loader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!ARRAY_PUSH(&parent->children, empty, error))
            return false;
        size_t count = parent->children.count;
        struct yaml_value *child = &parent->children.items[count - 1];

        if (parent->kind == YAML_MAP && !load_key(loader, parent, child, error))
            return false;
        if (parent->children.count == count && !load_value(loader, depth + 1, child, error))
            return false;
    }
    return false;
}

static bool load_value(struct loader *loader, size_t depth, struct yaml_value *value,
                       struct rtfit_error *error)
{
    if (loader->event.type == YAML_SCALAR_EVENT)
        return copy_scalar(&loader->event, value, error);
    if (loader->event.type == YAML_ALIAS_EVENT)
        return FAIL_IN(value, error, "aliases are not supported; write the value out");
    value->kind = loader->event.type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
    return load_children(loader, depth, value, error);
}

static bool skip_to_content(struct loader *loader, struct rtfit_error *error)
{
    while (advance(loader, error)) {
        yaml_event_type_t type = loader->event.type;

        if (type != YAML_STREAM_START_EVENT && type != YAML_DOCUMENT_START_EVENT &&
            type != YAML_DOCUMENT_END_EVENT &&
            (type != YAML_SCALAR_EVENT || loader->event.data.scalar.length > 0))
            return true;
    }
    return false;
}

static bool load_document(struct loader *loader, struct yaml_value *root, struct rtfit_error *error)
{
    if (!skip_to_content(loader, error))
        return false;
    if (loader->event.type == YAML_STREAM_END_EVENT)
        return FAIL(error, "%s is empty", loader->file);
    root->line = loader->event.start_mark.line + 1;
    if (!load_value(loader, 0, root, error) || !skip_to_content(loader, error))
        return false;
    return loader->event.type == YAML_STREAM_END_EVENT ||
           FAIL(error, "%s:%zu: a second document begins; keep one to a file", loader->file,
                loader->event.start_mark.line + 1);
}

static bool parse(const char *text, struct yaml_value *root, struct rtfit_error *error)
{
    struct loader loader = {.file = root->file, .text = text};

    if (!yaml_parser_initialize(&loader.parser))
        return FAIL_NO_MEMORY(error);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, strlen(text));
    bool ok = load_document(&loader, root, error);

    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return ok;
}

bool yaml_load(const char *text, const char *file, struct yaml_value *root,
               struct rtfit_error *error)
{
    char *mended = NULL;

    *root = (struct yaml_value){.file = file};
    if (strlen(text) > YAML_MAX_BYTES)
        return FAIL(error, "%s is larger than 1 MiB, the most for a YAML file", file);
    root->titles = malloc(sizeof(*root->titles));
    if (!root->titles)
        return FAIL_NO_MEMORY(error);
    *root->titles = (struct yaml_value){YAML_LIST, file};
    bool ok = yaml_mend(text, &mended, root->titles, error) && parse(mended, root, error);

    free(mended);
    if (!ok)
        yaml_release(root);
    return ok;
}

bool yaml_load_file(const char *path, struct yaml_value *root, struct rtfit_error *error)
{
    struct file_contents contents;

    *root = (struct yaml_value){0};
    if (!text_read(path, YAML_MAX_BYTES, &contents, error))
        return false;
    bool ok = yaml_load(contents.bytes, path, root, error);

    free(contents.bytes);
    return ok;
}

void yaml_release(struct yaml_value *root)
{
    for (size_t i = 0; i < root->children.count; i++)
        yaml_release(&root->children.items[i]);
    if (root->titles)
        yaml_release(root->titles);
    free(root->titles);
    free(root->children.items);
    free(root->key);
    free(root->text);
    *root = (struct yaml_value){0};
}
