/* Open addressing with linear probing. Removal closes the gap, so churn leaves nothing behind. */
#include "base/map.h"

#include <stdlib.h>

#include "base/random.h"

#define FIRST_CAPACITY 16

struct map_entry {
    struct map_key key;
    /* The value plus one, so that zero is an empty entry and reads as MAP_ABSENT. */
    size_t stored;
};

static size_t home_of(const struct map *map, struct map_key key)
{
    uint64_t state = key.first * UINT64_C(0x9e3779b97f4a7c15) + key.second;

    return random_next(&state) & (map->capacity - 1);
}

/* Where the key is, or where it would go. */
static struct map_entry *entry_for(const struct map *map, struct map_key key)
{
    for (size_t at = home_of(map, key);; at = (at + 1) & (map->capacity - 1)) {
        struct map_entry *entry = &map->entries[at];

        if (!entry->stored || (entry->key.first == key.first && entry->key.second == key.second))
            return entry;
    }
}

static bool grow(struct map *map, struct rtfit_error *error)
{
    struct map grown = {NULL, map->count, map->capacity ? 2 * map->capacity : FIRST_CAPACITY};

    grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
    if (!grown.entries)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].stored)
            *entry_for(&grown, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = grown;
    return true;
}

size_t map_get(const struct map *map, struct map_key key)
{
    return map->count ? entry_for(map, key)->stored - 1 : MAP_ABSENT;
}

bool map_put(struct map *map, struct map_key key, size_t value, struct rtfit_error *error)
{
    if (map->count >= map->capacity / 4 * 3 && !grow(map, error))
        return false;
    struct map_entry *entry = entry_for(map, key);

    map->count += !entry->stored;
    *entry = (struct map_entry){key, value + 1};
    return true;
}

/* Moves back each later entry that could not be found across the gap. */
static void close_gap(struct map *map, size_t gap)
{
    size_t mask = map->capacity - 1;

    for (size_t at = (gap + 1) & mask; map->entries[at].stored; at = (at + 1) & mask) {
        size_t travelled = (at - home_of(map, map->entries[at].key)) & mask;

        if (travelled >= ((at - gap) & mask)) {
            map->entries[gap] = map->entries[at];
            gap = at;
        }
    }
    map->entries[gap].stored = 0;
}

size_t map_take(struct map *map, struct map_key key)
{
    struct map_entry *entry = map->count ? entry_for(map, key) : NULL;

    if (!entry || !entry->stored)
        return MAP_ABSENT;
    size_t value = entry->stored - 1;

    close_gap(map, (size_t)(entry - map->entries));
    map->count--;
    return value;
}
