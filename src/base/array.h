/* Growable arrays: any struct with `items`, `count` and `capacity`. Zero is empty; free items. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stddef.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define ARRAY_OF(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for `wanted` items in all. */
#define ARRAY_RESERVE(array, wanted, error)                  \
    ((size_t)(wanted) <= (array)->capacity ||                \
     array_grow(&(array)->items, &(array)->capacity, wanted, \
                sizeof(*(array)->items) /* NOLINT(bugprone-sizeof-expression) */, error))

/* Appends a value. False, with the array unchanged, when memory runs out. */
#define ARRAY_PUSH(array, value, error)                 \
    (ARRAY_RESERVE(array, (array)->count + 1, error) && \
     ((array)->items[(array)->count++] = (value), true))

/* `items` is the address of the array's pointer. */
bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes,
                struct rtfit_error *error);

#endif
