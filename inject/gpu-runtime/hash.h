/* 128-bit hashes, which stand for what was hashed. */
#ifndef GPU_RUNTIME_HASH_H
#define GPU_RUNTIME_HASH_H

#include <string.h>
#include <xxhash.h>

#include "base/map.h"

/* The hash of what `so_far` stands for, followed by these bytes. */
static inline struct map_key hash_more(struct map_key so_far, const void *bytes, size_t size)
{
    XXH128_hash_t part = XXH3_128bits(bytes, size);
    uint64_t both[] = {so_far.first, so_far.second, part.low64, part.high64};
    XXH128_hash_t whole = XXH3_128bits(both, sizeof(both));

    return (struct map_key){whole.low64, whole.high64};
}

static inline struct map_key hash_text(const char *text)
{
    return hash_more((struct map_key){0}, text, strlen(text));
}

#endif
