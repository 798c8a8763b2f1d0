/* A hash table from a pair of numbers to a number. Zero is empty; free entries. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* What map_get gives for a key that is absent. It cannot be stored. */
#define MAP_ABSENT SIZE_MAX

struct map_key {
    uint64_t first;
    uint64_t second;
};

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

size_t map_get(const struct map *map, struct map_key key);
/* Replaces any value that the key had. */
bool map_put(struct map *map, struct map_key key, size_t value, struct rtfit_error *error);
/* Removes the key and returns its value. */
size_t map_take(struct map *map, struct map_key key);

#endif
