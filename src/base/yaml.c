/* From libyaml's events to the tree. */
#include "base/yaml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/text.h"

#define MAX_DEPTH 16
/* Each key is compared with those before it, so their number is bounded. */
#define MAX_KEYS 1024

struct loader {
    yaml_parser_t parser;
    /* The event being looked at. */
    yaml_event_t event;
    const char *file;
    const char *text;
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
                strchr(loader->text, '\t') ? " (indent with spaces, not tabs)" : "");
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

static bool load_key(struct loader *loader, const struct yaml_value *map, struct yaml_value *child,
                     struct rtfit_error *error)
{
    if (loader->event.type != YAML_SCALAR_EVENT)
        return FAIL_IN(child, error, "a key must be plain text");
    if (map->children.count > MAX_KEYS)
        return FAIL_IN(child, error, "a map can have %d keys at most", MAX_KEYS);
    if (!copy_scalar(&loader->event, child, error))
        return false;
    const struct yaml_value *earlier = yaml_find(map, child->text);

    child->key = child->text;
    child->text = NULL;
    if (earlier)
        return FAIL_IN(child, error, "it is given on line %zu too; keep one", earlier->line);
    return advance(loader, error);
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
        struct yaml_value *child = &parent->children.items[parent->children.count - 1];

        if (parent->kind == YAML_MAP && !load_key(loader, parent, child, error))
            return false;
        if (!load_value(loader, depth + 1, child, error))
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

bool yaml_load(const char *text, const char *file, struct yaml_value *root,
               struct rtfit_error *error)
{
    struct loader loader = {.file = file, .text = text};
    size_t size = strlen(text);

    *root = (struct yaml_value){.file = file};
    if (size > YAML_MAX_BYTES)
        return FAIL(error, "%s is larger than 1 MiB, the most for a YAML file", file);
    if (!yaml_parser_initialize(&loader.parser))
        return FAIL_NO_MEMORY(error);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, size);
    bool ok = load_document(&loader, root, error);

    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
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
    free(root->children.items);
    free(root->key);
    free(root->text);
    *root = (struct yaml_value){0};
}
