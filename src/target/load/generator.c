#include "target/load/generator.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "base/units.h"
#include "target/cpus.h"
#include "target/interrupt.h"
#include "target/priority.h"

/* A paced load comes in steps of this length, which is the finest that the sampler sees. */
#define STEP_NS (10 * NS_PER_US)
/* Time lost to a stall or to other work is not made up beyond this: that would be a burst. */
#define MAX_DEBT_NS (200 * NS_PER_US)
/* A wait longer than this sleeps for as long, and a shorter one spins. */
#define SLEEP_NS (500 * NS_PER_US)

static bool should_stop(const struct generator *generator)
{
    return generator->stopping || interrupt_signal();
}

/* A step ends at the last event of a budget, so that the regulator is woken exactly there. */
static uint64_t lines_before_alarm(const struct published_cpu *cpu, enum load_pattern pattern,
                                   uint64_t lines)
{
    for (enum channel channel = READS; cpu && channel < CHANNELS; channel++) {
        uint64_t left = excess_u64(cpu->alarm_at[channel], cpu->events[channel]);

        if (left > 0 && load_pattern_causes(pattern, channel))
            lines = min_u64(lines, left);
    }
    return lines;
}

/* Touches up to `lines`, and returns how many. */
static uint64_t step(struct generator *generator, bool linking, uint64_t lines)
{
    struct published_load *published = generator->published;
    struct published_cpu *cpu = published ? published_here(published) : NULL;
    enum load_pattern pattern = linking ? LOAD_WRITE : generator->order.pattern;

    lines = lines_before_alarm(cpu, pattern, min_u64(lines, LOAD_READS_PER_TICK));
    if (linking)
        load_buffer_link(&generator->buffer, lines);
    else
        load_buffer_walk(&generator->buffer, pattern, lines);
    for (enum channel channel = READS; cpu && channel < CHANNELS; channel++) {
        if (load_pattern_causes(pattern, channel))
            published_add(published, cpu, channel, lines);
    }
    return lines;
}

static void walk(struct generator *generator)
{
    const struct load_order *order = &generator->order;
    uint64_t rate = order->bytes_per_s;
    uint64_t total =
        order->total_bytes ? divide_up(order->total_bytes, LOAD_LINE_BYTES) : UINT64_MAX;
    uint64_t step_lines =
        rate ? max_u64(scale_u64(rate, STEP_NS, NS_PER_S) / LOAD_LINE_BYTES, 1) : UINT64_MAX;
    uint64_t start_cpu_ns = clock_thread_cpu_ns();
    uint64_t start_ns = clock_now_ns();
    uint64_t elapsed_ns = 0;
    uint64_t forgiven_ns = 0;
    uint64_t done = 0;

    while (!should_stop(generator) && (!order->duration_ns || elapsed_ns < order->duration_ns)) {
        uint64_t due_ns =
            rate ? forgiven_ns + scale_u64(done * LOAD_LINE_BYTES, NS_PER_S, rate) : 0;

        if (elapsed_ns >= due_ns && done == total)
            break;
        if (elapsed_ns >= due_ns) {
            forgiven_ns += rate ? excess_u64(elapsed_ns - due_ns, MAX_DEBT_NS) : 0;
            done += step(generator, false, min_u64(step_lines, total - done));
        } else if (due_ns - elapsed_ns > 2 * SLEEP_NS) {
            usleep(SLEEP_NS / NS_PER_US);
        }
        elapsed_ns = clock_now_ns() - start_ns;
    }
    generator->result =
        (struct load_result){done, elapsed_ns, clock_thread_cpu_ns() - start_cpu_ns};
}

static void *generate(void *argument)
{
    struct generator *generator = argument;
    struct load_buffer *buffer = &generator->buffer;

    while (buffer->linked < buffer->line_count && !should_stop(generator))
        step(generator, true, buffer->line_count - buffer->linked);
    if (buffer->linked == buffer->line_count)
        walk(generator);
    return NULL;
}

bool generator_start(struct generator *generator, struct load_order order,
                     struct rtfit_error *error)
{
    /* Stores have overwritten the links. */
    if (order.pattern == LOAD_CHASE && generator->order.pattern != LOAD_CHASE)
        generator->buffer.linked = 0;
    generator->order = order;
    generator->result = (struct load_result){0};
    generator->stopping = false;
    generator->started =
        pinned_thread_start(&generator->thread, generator->cpu, generate, generator, error);
    return generator->started;
}

void generator_wait(struct generator *generator)
{
    if (generator->started)
        pthread_join(generator->thread, NULL);
    generator->started = false;
}

void generator_stop(struct generator *generator)
{
    generator->stopping = true;
    generator_wait(generator);
}

bool generators_open(struct generators *generators, const cpu_set_t *cpus, uint64_t buffer_bytes,
                     struct published_load *published, struct rtfit_error *error)
{
    size_t count = cpus ? (size_t)CPU_COUNT(cpus) : 1;
    uint64_t memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    int cpu = -1;

    *generators = (struct generators){0};
    if (buffer_bytes < MIN_LOAD_BYTES || buffer_bytes > memory_bytes / 2 / count)
        return FAIL(error, "buffers of %s are not possible here; give a --size from %s to %s",
                    format_bytes(buffer_bytes).text, format_bytes(MIN_LOAD_BYTES).text,
                    format_bytes(memory_bytes / 2 / count).text);
    generators->items = calloc(count, sizeof(*generators->items));
    if (!generators->items)
        return FAIL_NO_MEMORY(error);
    while (generators->count < count) {
        struct generator *generator = &generators->items[generators->count++];

        cpu = cpus ? cpus_next(cpus, cpu) : -1;
        generator->cpu = cpu;
        generator->published = published;
        if (!load_buffer_map(&generator->buffer, buffer_bytes, error))
            return false;
    }
    return true;
}

void generators_close(struct generators *generators)
{
    for (size_t i = 0; i < generators->count; i++) {
        generator_stop(&generators->items[i]);
        load_buffer_release(&generators->items[i].buffer);
    }
    free(generators->items);
    *generators = (struct generators){0};
}

uint64_t load_bytes_per_s(const struct load_result *result)
{
    return scale_u64(result->lines * LOAD_LINE_BYTES, NS_PER_S, max_u64(result->wall_ns, 1));
}
