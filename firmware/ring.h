/*
 * The memory that the DDR sampler shares with rtfit (docs/sampler.md).
 *
 * It may be mapped uncached, where exclusive and unaligned accesses fault. So every field is one
 * aligned 64-bit word with one writer, and order comes from fences.
 */
#ifndef FIRMWARE_RING_H
#define FIRMWARE_RING_H

#include <stdint.h>

/* "rtring", and the layout's version. */
#define RING_MAGIC UINT64_C(0x727472696e670001)
#define RING_MAX_CONTROLLERS 4

enum ring_counter {
    RING_CYCLES,
    RING_BUSY_CYCLES,
    RING_READ_BYTES,
    RING_WRITTEN_BYTES,
    RING_COUNTERS,
};

/* Totals over all controllers since the start, so a sample that is dropped loses no traffic. */
struct ring_sample {
    /* Just after the counters were read. */
    uint64_t ticks;
    uint64_t totals[RING_COUNTERS];
};

/* What to sample. The sampler knows no chip: registers are 32 bits, at these offsets. */
struct ring_order {
    uint64_t capacity;
    uint64_t interval_ticks;
    /* A read that took longer was interrupted, and has no one time. */
    uint64_t longest_read_ticks;
    /* In a longer gap a counter may have gone all the way round. */
    uint64_t longest_gap_ticks;
    uint64_t controller_count;
    uint64_t controllers[RING_MAX_CONTROLLERS];
    uint64_t counter_offsets[RING_COUNTERS];
    uint64_t filter_offset;
    uint64_t filter;
    uint64_t control_offset;
    uint64_t reset;
    uint64_t enable;
};

struct ring_losses {
    /* Samples that found the ring full. */
    uint64_t overruns;
    /* Samples that were due while the sampler was busy or did not have its core. */
    uint64_t missed;
    /* Gaps past longest_gap_ticks. After one, the totals may be too low. */
    uint64_t long_gaps;
};

struct ring {
    /* The sampler's. It copies `wanted` to `running` once it has acted on it. */
    uint64_t magic;
    uint64_t ticks_per_s;
    uint64_t running;
    /* Samples written so far. The nth is at n % capacity. */
    uint64_t head;
    struct ring_losses losses;

    /* The reader's. It changes `order` only while nothing is running. */
    _Alignas(128) uint64_t wanted;
    uint64_t tail;
    struct ring_order order;

    _Alignas(128) struct ring_sample samples[];
};

/* Later accesses do not pass the load, and earlier ones do not pass the store. */
static inline uint64_t ring_load(const volatile uint64_t *word)
{
    uint64_t value = *word;

    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return value;
}

static inline void ring_store(volatile uint64_t *word, uint64_t value)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *word = value;
}

/* For structs of words. A compiler's own copy may use accesses that uncached memory refuses. */
static inline void ring_copy(volatile void *to, const volatile void *from, uint64_t bytes)
{
    for (uint64_t i = 0; i < bytes / sizeof(uint64_t); i++)
        ((volatile uint64_t *)to)[i] = ((const volatile uint64_t *)from)[i];
}

#endif
