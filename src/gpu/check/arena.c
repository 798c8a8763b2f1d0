#include "gpu/check/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES ((size_t)1 << 20)

struct arena_chunk {
    struct arena_chunk *next;
    size_t bytes;
    uint64_t room[];
};

static struct arena_chunk *next_chunk(struct arena *arena, size_t bytes)
{
    struct arena_chunk **link = arena->current ? &arena->current->next : &arena->first;

    while (*link && (*link)->bytes < bytes)
        link = &(*link)->next;
    if (*link)
        return *link;
    bytes = bytes > CHUNK_BYTES ? 2 * bytes : CHUNK_BYTES;
    *link = malloc(sizeof(**link) + bytes);
    if (*link)
        **link = (struct arena_chunk){.bytes = bytes};
    return *link;
}

void *arena_take(struct arena *arena, size_t bytes)
{
    size_t rounded = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);

    if (!arena->current || rounded > arena->current->bytes - arena->used_bytes) {
        struct arena_chunk *chunk = next_chunk(arena, rounded);

        if (!chunk)
            return NULL;
        arena->current = chunk;
        arena->used_bytes = 0;
    }
    arena->used_bytes += rounded;
    return (uint8_t *)arena->current->room + arena->used_bytes - rounded;
}

void *arena_take_zeroed(struct arena *arena, size_t count, size_t item_bytes)
{
    void *items = arena_take(arena, count * item_bytes);

    return items ? memset(items, 0, count * item_bytes) : NULL;
}

void arena_reset(struct arena *arena)
{
    arena->current = NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->first) {
        struct arena_chunk *next = arena->first->next;

        free(arena->first);
        arena->first = next;
    }
    arena->current = NULL;
}
