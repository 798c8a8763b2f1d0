/*
 * Python's pickle, protocols 2 to 5, for plain data alone: None, booleans, numbers, strings, lists,
 * tuples and dicts. An opcode that names or calls anything is an error, so nothing is ever run.
 *
 * Values may be shared and may hold themselves, so a caller must bound its own walk.
 */
#ifndef IMPORT_PICKLE_H
#define IMPORT_PICKLE_H

#include <stdint.h>

#include "base/array.h"
#include "base/file.h"

enum pickle_kind {
    /* None, a float, or an integer that 64 bits do not hold. */
    PICKLE_OTHER,
    /* Booleans too. */
    PICKLE_INTEGER,
    /* Bytes too. */
    PICKLE_TEXT,
    /* Tuples too. */
    PICKLE_LIST,
    PICKLE_DICT,
};

struct pickle_value {
    enum pickle_kind kind;
    /* A text's bytes, a list's items, or a dict's keys and values together. */
    uint32_t count;
    union {
        int64_t integer;
        /* In the file's bytes, and not ended by a NUL. */
        const char *text;
        /* Indexes of the pickle's values. */
        uint32_t *items;
    };
};

struct pickle {
    ARRAY_OF(struct pickle_value) values;
    const struct pickle_value *root;
};

bool pickle_recognises(const struct file_contents *contents);
/* `contents` must outlive the pickle. Release it whether or not this succeeds. */
bool pickle_load(const struct file_contents *contents, struct pickle *pickle,
                 struct rtfit_error *error);
void pickle_release(struct pickle *pickle);

/* These take NULL, and values of the wrong kind, which have no items and equal no text. */
size_t pickle_length(const struct pickle_value *list);
const struct pickle_value *pickle_item(const struct pickle *pickle, const struct pickle_value *list,
                                       size_t index);
/* NULL where there is no such key. */
const struct pickle_value *pickle_get(const struct pickle *pickle, const struct pickle_value *dict,
                                      const char *key);
bool pickle_equals(const struct pickle_value *value, const char *text);

#endif
