#include "ddr_sampler.h"

#define LOOKS_PER_S 1000

static volatile uint32_t *register_at(const struct ddr_sampler *sampler, uint64_t controller,
                                      uint64_t offset)
{
    return (volatile uint32_t *)(uintptr_t)(sampler->order.controllers[controller] + offset);
}

static void write_all(const struct ddr_sampler *sampler, uint64_t offset, uint64_t value)
{
    for (uint64_t i = 0; i < sampler->order.controller_count; i++)
        *register_at(sampler, i, offset) = (uint32_t)value;
}

/* The difference of two 32-bit values is right across a wrap. */
static void read_counters(struct ddr_sampler *sampler)
{
    for (uint64_t i = 0; i < sampler->order.controller_count; i++) {
        for (enum ring_counter counter = RING_CYCLES; counter < RING_COUNTERS; counter++) {
            uint32_t value = *register_at(sampler, i, sampler->order.counter_offsets[counter]);

            sampler->sample.totals[counter] += (uint32_t)(value - sampler->registers[i][counter]);
            sampler->registers[i][counter] = value;
        }
    }
}

static void count_loss(uint64_t *own, volatile uint64_t *shared, uint64_t count)
{
    *own += count;
    *shared = *own;
}

static void start(struct ddr_sampler *sampler)
{
    const struct ring_order *order = &sampler->order;
    volatile struct ring *ring = sampler->ring;

    ring_copy(&sampler->order, &ring->order, sizeof(sampler->order));
    if (order->capacity == 0 || order->interval_ticks == 0 ||
        order->controller_count > RING_MAX_CONTROLLERS)
        return;
    write_all(sampler, order->filter_offset, order->filter);
    write_all(sampler, order->control_offset, order->reset);
    write_all(sampler, order->control_offset, order->enable);
    sampler->read_at = sampler->clock();
    sampler->due_at = sampler->read_at;
    read_counters(sampler);
    for (enum ring_counter counter = RING_CYCLES; counter < RING_COUNTERS; counter++)
        sampler->sample.totals[counter] = 0;
    sampler->losses.overruns = sampler->losses.missed = sampler->losses.long_gaps = 0;
    sampler->head = sampler->slot = sampler->tail = 0;
    sampler->running = true;
    ring_copy(&ring->losses, &sampler->losses, sizeof(sampler->losses));
    ring->head = 0;
    ring_store(&ring->running, 1);
}

static void stop(struct ddr_sampler *sampler)
{
    write_all(sampler, sampler->order.control_offset, 0);
    sampler->running = false;
    ring_store(&sampler->ring->running, 0);
}

static void publish(struct ddr_sampler *sampler)
{
    volatile struct ring *ring = sampler->ring;
    uint64_t capacity = sampler->order.capacity;

    if (sampler->head - sampler->tail >= capacity)
        sampler->tail = ring_load(&ring->tail);
    if (sampler->head - sampler->tail >= capacity) {
        count_loss(&sampler->losses.overruns, &ring->losses.overruns, 1);
        return;
    }
    ring_copy(&ring->samples[sampler->slot], &sampler->sample, sizeof(sampler->sample));
    sampler->slot = sampler->slot + 1 == capacity ? 0 : sampler->slot + 1;
    ring_store(&ring->head, ++sampler->head);
}

static void take_sample(struct ddr_sampler *sampler, uint64_t now)
{
    const struct ring_order *order = &sampler->order;
    volatile struct ring_losses *shared = &sampler->ring->losses;
    /* A late sample is not made up for: the next keeps to the grid. */
    uint64_t missed = (now - sampler->due_at) / order->interval_ticks;

    read_counters(sampler);
    sampler->sample.ticks = sampler->clock();
    if (sampler->sample.ticks - sampler->read_at > order->longest_gap_ticks)
        count_loss(&sampler->losses.long_gaps, &shared->long_gaps, 1);
    sampler->read_at = now;
    sampler->due_at += (missed + 1) * order->interval_ticks;
    if (sampler->sample.ticks - now <= order->longest_read_ticks)
        publish(sampler);
    else
        missed++;
    if (missed > 0)
        count_loss(&sampler->losses.missed, &shared->missed, missed);
}

void ddr_sampler_init(struct ddr_sampler *sampler, volatile struct ring *ring,
                      uint64_t (*clock)(void), uint64_t ticks_per_s)
{
    sampler->ring = ring;
    sampler->clock = clock;
    sampler->look_ticks = ticks_per_s / LOOKS_PER_S;
    sampler->look_at = 0;
    sampler->running = false;
    ring->wanted = 0;
    ring->running = 0;
    ring->ticks_per_s = ticks_per_s;
    ring_store(&ring->magic, RING_MAGIC);
}

uint64_t ddr_sampler_step(struct ddr_sampler *sampler)
{
    uint64_t now = sampler->clock();

    if (sampler->running && now >= sampler->due_at)
        take_sample(sampler, now);
    if (now >= sampler->look_at) {
        bool wanted = ring_load(&sampler->ring->wanted) != 0;

        sampler->look_at = now + sampler->look_ticks;
        if (wanted && !sampler->running)
            start(sampler);
        else if (!wanted && sampler->running)
            stop(sampler);
    }
    return sampler->running && sampler->due_at < sampler->look_at ? sampler->due_at
                                                                  : sampler->look_at;
}
