/* Memory that is handed out in pieces and taken back all at once, to be used again. */
#ifndef GPU_CHECK_ARENA_H
#define GPU_CHECK_ARENA_H

#include <stddef.h>

struct arena_chunk;

/* Zero is empty. */
struct arena {
    struct arena_chunk *first;
    struct arena_chunk *current;
    size_t used_bytes;
};

/* Both give NULL where memory has run out. Only the second clears what it gives. */
void *arena_take(struct arena *arena, size_t bytes);
void *arena_take_zeroed(struct arena *arena, size_t count, size_t item_bytes);

void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
