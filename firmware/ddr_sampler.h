/*
 * The DDR sampler's core. It is freestanding: a platform gives it a clock and a ring, and calls
 * ddr_sampler_step for as long as it likes.
 */
#ifndef FIRMWARE_DDR_SAMPLER_H
#define FIRMWARE_DDR_SAMPLER_H

#include <stdbool.h>

#include "ring.h"

struct ddr_sampler {
    volatile struct ring *ring;
    uint64_t (*clock)(void);
    /* The reader's words are looked at this seldom, since each look is traffic too. */
    uint64_t look_ticks;
    uint64_t look_at;

    bool running;
    struct ring_order order;
    uint64_t due_at;
    /* Just before the counters were last read. */
    uint64_t read_at;
    uint32_t registers[RING_MAX_CONTROLLERS][RING_COUNTERS];
    struct ring_sample sample;
    struct ring_losses losses;
    uint64_t head;
    uint64_t slot;
    /* As last seen. */
    uint64_t tail;
};

/* Takes over the ring, whatever it holds. */
void ddr_sampler_init(struct ddr_sampler *sampler, volatile struct ring *ring,
                      uint64_t (*clock)(void), uint64_t ticks_per_s);

/* Does what is due, and returns the time at which there is more to do. */
uint64_t ddr_sampler_step(struct ddr_sampler *sampler);

#endif
