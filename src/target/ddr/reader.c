#include "target/ddr/reader.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"

#define ANSWER_NS (3 * NS_PER_S)
#define POLL_US 100
/* For this long it watches samples arrive, to set the sampler's clock against its own. */
#define ALIGN_NS (2 * NS_PER_MS)
#define READ_SLACK_NS (50 * NS_PER_US)

static bool fail_no_answer(const struct ddr_reader *reader, struct rtfit_error *error)
{
    return FAIL(error, "the sampler does not answer; %s",
                reader->thread.started ? "other work has its CPU"
                                       : "check that its cell is running, and maps the registers");
}

static bool ask(struct ddr_reader *reader, uint64_t wanted, struct rtfit_error *error)
{
    uint64_t end_ns = clock_now_ns() + ANSWER_NS;

    ring_store(&reader->ring->wanted, wanted);
    while (ring_load(&reader->ring->running) != wanted) {
        if (clock_now_ns() > end_ns)
            return fail_no_answer(reader, error);
        usleep(POLL_US);
    }
    return true;
}

static bool find_ring(struct ddr_reader *reader, const struct ddr_source *source,
                      struct rtfit_error *error)
{
    void *window;

    if (!physical_map(&reader->memory, source->ring_address, source->ring_bytes, &window, error))
        return false;
    volatile struct ring *ring = window;
    uint64_t magic = ring_load(&ring->magic);

    /* Nothing is written to memory that is not known to be a ring. */
    if (magic >> 16 != RING_MAGIC >> 16)
        return FAIL(error,
                    "there is no sampler's ring at 0x%" PRIx64 " of %s; start its cell, and give "
                    "the ring's physical address",
                    source->ring_address, source->memory);
    if (magic != RING_MAGIC)
        return FAIL(error, "the sampler's image is of another version; load this rtfit's");
    if (ring->ticks_per_s == 0)
        return FAIL(error,
                    "the sampler's timer has no frequency; the boot firmware must set CNTFRQ");
    reader->ring = ring;
    return true;
}

static bool start_thread(struct ddr_reader *reader, const struct ddr_source *source,
                         struct ring_order *order, struct rtfit_error *error)
{
    uint64_t last = max_u64(order->control_offset, order->filter_offset);

    for (enum ring_counter counter = RING_CYCLES; counter < RING_COUNTERS; counter++)
        last = max_u64(last, order->counter_offsets[counter]);
    for (size_t i = 0; i < order->controller_count; i++) {
        void *window;

        if (!physical_map(&reader->memory, order->controllers[i], last + sizeof(uint32_t), &window,
                          error))
            return false;
        order->controllers[i] = (uintptr_t)window;
    }
    if (!ddr_thread_start(&reader->thread, (int)source->cpu, source->ring_bytes, error))
        return false;
    reader->ring = reader->thread.ring;
    return true;
}

static uint64_t ticks_of(const struct ddr_reader *reader, uint64_t ns)
{
    return scale_u64(ns, reader->ticks_per_s, NS_PER_S);
}

static uint64_t ns_of(const struct ddr_reader *reader, uint64_t ticks)
{
    return scale_u64(ticks, NS_PER_S, reader->ticks_per_s);
}

static bool align_clocks(struct ddr_reader *reader, struct rtfit_error *error)
{
    uint64_t end_ns = clock_now_ns() + ALIGN_NS + 2 * reader->interval_ns;
    bool ok = true;

    reader->offset_ns = INT64_MAX;
    while (ok && clock_now_ns() < end_ns)
        ok = ddr_reader_take(reader, false, NULL, NULL, error);
    return ok;
}

bool ddr_reader_open(struct ddr_reader *reader, const struct ddr_source *source,
                     uint64_t interval_ns, struct rtfit_error *error)
{
    bool is_bare = source->ring_address != NOT_RECORDED;
    struct ring_order order = source->order;

    *reader = (struct ddr_reader){.interval_ns = interval_ns};
    if (!physical_open(&reader->memory, source->memory, error) ||
        !(is_bare ? find_ring(reader, source, error) : start_thread(reader, source, &order, error)))
        return false;
    reader->ticks_per_s = reader->ring->ticks_per_s;
    reader->capacity = (source->ring_bytes - sizeof(struct ring)) / sizeof(struct ring_sample);
    order.capacity = reader->capacity;
    order.interval_ticks = max_u64(ticks_of(reader, interval_ns), 1);
    order.longest_read_ticks = max_u64(ticks_of(reader, READ_SLACK_NS), order.interval_ticks);
    order.longest_gap_ticks = ticks_of(reader, source->wrap_ns);
    /* An rtfit that was killed leaves it running. */
    if (!ask(reader, 0, error))
        return false;
    ring_copy(&reader->ring->order, &order, sizeof(order));
    reader->ring->tail = 0;
    return ask(reader, 1, error) && (!is_bare || align_clocks(reader, error));
}

void ddr_reader_close(struct ddr_reader *reader)
{
    struct rtfit_error ignored;

    if (reader->ring)
        ask(reader, 0, &ignored);
    ddr_thread_stop(&reader->thread);
    physical_close(&reader->memory);
    reader->ring = NULL;
}

struct ring_losses ddr_reader_losses(const struct ddr_reader *reader)
{
    struct ring_losses losses = {0};

    if (reader->ring)
        ring_copy(&losses, &reader->ring->losses, sizeof(losses));
    return losses;
}

static bool follows(const struct ring_sample *sample, const struct ring_sample *before)
{
    for (enum ring_counter counter = RING_CYCLES; counter < RING_COUNTERS; counter++) {
        if (sample->totals[counter] < before->totals[counter])
            return false;
    }
    return sample->ticks >= before->ticks;
}

static bool take_waiting(struct ddr_reader *reader, ddr_visitor *visit, void *context,
                         struct rtfit_error *error)
{
    volatile struct ring *ring = reader->ring;
    uint64_t head = ring_load(&ring->head);
    uint64_t now_ns = clock_now_ns();
    bool intact = head - reader->tail <= reader->capacity && ring->running == 1;

    /* A sample is never seen before it is taken, so each can only improve on the offset. */
    if (intact && head > reader->tail && !reader->thread.started) {
        int64_t offset_ns =
            (int64_t)(now_ns - ns_of(reader, ring->samples[(head - 1) % reader->capacity].ticks));

        reader->offset_ns = offset_ns < reader->offset_ns ? offset_ns : reader->offset_ns;
    }
    for (; intact && reader->tail < head; reader->tail++) {
        struct ring_sample sample;

        ring_copy(&sample, &ring->samples[reader->tail % reader->capacity], sizeof(sample));
        intact = follows(&sample, &reader->latest);
        reader->latest = sample;
        if (intact && visit &&
            !visit(context, ns_of(reader, sample.ticks) + (uint64_t)reader->offset_ns, &sample,
                   error))
            return false;
    }
    ring_store(&ring->tail, reader->tail);
    if (!intact)
        return FAIL(error, "the sampler was restarted, or something else writes to its ring");
    return ring->losses.long_gaps == 0 ||
           FAIL(error, "the sampler stood still for so long that a counter may have gone all the "
                       "way round, and the traffic is unknown; give it a CPU of its own");
}

bool ddr_reader_take(struct ddr_reader *reader, bool fresh, ddr_visitor *visit, void *context,
                     struct rtfit_error *error)
{
    if (!take_waiting(reader, visit, context, error))
        return false;
    /* The next may have been read already. */
    uint64_t wanted = reader->tail + 2;
    uint64_t end_ns = clock_now_ns() + ANSWER_NS + 2 * reader->interval_ns;

    while (fresh && reader->tail < wanted) {
        if (clock_now_ns() > end_ns)
            return fail_no_answer(reader, error);
        usleep(POLL_US);
        if (!take_waiting(reader, visit, context, error))
            return false;
    }
    return true;
}
