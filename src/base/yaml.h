/*
 * The YAML files that people edit, as a tree whose values know their file and line.
 *
 * A file is one document of at most 1 MiB, nested at most 16 deep, with no aliases and no key
 * twice. Keys and choices match in any letter case, and with '-', '_' or ' ' between words.
 * docs/files.md has the other forms that are taken.
 */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include <stdint.h>
#include <stdio.h>

#include "base/array.h"

#define YAML_MAX_BYTES ((size_t)1 << 20)

enum yaml_kind {
    YAML_TEXT,
    YAML_LIST,
    YAML_MAP,
};

struct yaml_value {
    enum yaml_kind kind;
    /* The name that was given to yaml_load, which must outlive the tree. */
    const char *file;
    size_t line;
    /* NULL outside a map. */
    char *key;
    /* NULL for a list or a map. */
    char *text;
    ARRAY_OF(struct yaml_value) children;
    /* For the root alone: a list of the lines of a title above its first key. */
    struct yaml_value *titles;
};

/* `text` is normalised (base/text.h), and `file` is for messages. A failure leaves nothing. */
bool yaml_load(const char *text, const char *file, struct yaml_value *root,
               struct rtfit_error *error);
bool yaml_load_file(const char *path, struct yaml_value *root, struct rtfit_error *error);
/*
 * The shipped file FOLDER/NAME.yaml, or else the file at `path`. Where there is neither, the error
 * is ENOENT, and lists the shipped names of this `kind` of file.
 */
bool yaml_load_named(const char *folder, const char *kind, const char *name, const char *path,
                     struct yaml_value *root, struct rtfit_error *error);
void yaml_release(struct yaml_value *root);

bool yaml_same_word(const char *a, const char *b);
/* NULL where `map` has no such key, or is no map. */
const struct yaml_value *yaml_find(const struct yaml_value *map, const char *key);

/* FAIL, with "FILE:LINE: KEY: " before the message. */
#define FAIL_IN(value, error, ...) \
    (error_set(error, 0, __VA_ARGS__), yaml_place(value, error), false)
/* Puts that place before the message that a callee left. */
void yaml_place(const struct yaml_value *value, struct rtfit_error *error);

/* Stores `value` in `field`, or fails with its place. */
typedef bool yaml_reader(const struct yaml_value *value, void *field, struct rtfit_error *error);

struct yaml_field {
    const char *key;
    yaml_reader *read;
    /* offsetof the field in the target. */
    size_t offset;
    bool required;
};

/*
 * Reads a map into `target`, in the order of `fields`, which end with an entry that has no key.
 * A key that is not among them is an error. A field whose key is absent keeps its value.
 */
bool yaml_read_fields(const struct yaml_value *map, const struct yaml_field *fields, void *target,
                      struct rtfit_error *error);

yaml_reader yaml_read_text;      /* const char *, which lives as long as the tree */
yaml_reader yaml_read_list;      /* const struct yaml_value *, likewise */
yaml_reader yaml_read_flag;      /* bool: yes, no, true, false, on, off */
yaml_reader yaml_read_count;     /* uint64_t */
yaml_reader yaml_read_address;   /* uint64_t, in hexadecimal */
yaml_reader yaml_read_bytes;     /* uint64_t */
yaml_reader yaml_read_duration;  /* uint64_t nanoseconds */
yaml_reader yaml_read_bandwidth; /* uint64_t bytes a second */
yaml_reader yaml_read_frequency; /* uint64_t hertz */
yaml_reader yaml_read_percent;   /* uint64_t parts per million */

/* Which of `names`, ended by NULL, the value is. */
bool yaml_read_choice(const struct yaml_value *value, const char *const *names, size_t *index,
                      struct rtfit_error *error);

/* Writes `text` in quotes, so that it reads back as it is. What is not UTF-8 becomes '?'. */
void yaml_write_text(FILE *out, const char *text);

#endif
