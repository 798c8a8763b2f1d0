/* Offsets for buffers with known lifetimes, such that no two that are live together overlap. */
#ifndef MEMORY_PACKING_H
#define MEMORY_PACKING_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct packed_buffer {
    uint64_t bytes;
    /* It is live between these. No two buffers share a moment. */
    uint64_t born;
    uint64_t died;
    uint64_t offset;
};

/*
 * Sets each buffer's offset, a multiple of `alignment`, and gives the bytes that hold them all.
 * The smallest packing is NP-hard to find: this is the better of two heuristics.
 */
bool pack_buffers(struct packed_buffer *buffers, size_t count, uint64_t alignment, uint64_t *bytes,
                  struct rtfit_error *error);

#endif
