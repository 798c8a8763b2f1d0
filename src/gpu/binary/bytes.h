/* Little-endian numbers at any alignment, and ranges that come from a file. */
#ifndef GPU_BINARY_BYTES_H
#define GPU_BINARY_BYTES_H

#include <stdbool.h>
#include <stdint.h>

static inline uint16_t load_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t load_u32(const uint8_t *at)
{
    return load_u16(at) | (uint32_t)load_u16(at + 2) << 16;
}

static inline uint64_t load_u64(const uint8_t *at)
{
    return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

/* Whether `bytes` bytes at `offset` end at or before `end`, with no overflow. */
static inline bool range_fits(uint64_t offset, uint64_t bytes, uint64_t end)
{
    return offset <= end && bytes <= end - offset;
}

#endif
