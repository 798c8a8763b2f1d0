/* rtfit's end of the ring: it starts the sampler, bare-metal or a thread, and takes its samples. */
#ifndef TARGET_DDR_READER_H
#define TARGET_DDR_READER_H

#include "target/ddr/physical.h"
#include "target/ddr/source.h"
#include "target/ddr/thread.h"

/* Zero is one that was never opened, which may be closed. It must not move once open. */
struct ddr_reader {
    struct physical_memory memory;
    struct ddr_thread thread;
    /* NULL until the sampler has answered. */
    volatile struct ring *ring;
    uint64_t capacity;
    uint64_t ticks_per_s;
    uint64_t interval_ns;
    uint64_t tail;
    /* CLOCK_MONOTONIC less the sampler's time: the least that any sample has shown. */
    int64_t offset_ns;
    /* The last that was taken. */
    struct ring_sample latest;
};

/* `time_ns` is CLOCK_MONOTONIC. */
typedef bool ddr_visitor(void *context, uint64_t time_ns, const struct ring_sample *sample,
                         struct rtfit_error *error);

/* `source` is borrowed, and has a CPU if it has no ring. Close the reader either way. */
bool ddr_reader_open(struct ddr_reader *reader, const struct ddr_source *source,
                     uint64_t interval_ns, struct rtfit_error *error);
void ddr_reader_close(struct ddr_reader *reader);

/*
 * Takes the samples that are there, and if `fresh` waits for one that was read after the call.
 * `visit` may be NULL. Fails where traffic may have been lost.
 */
bool ddr_reader_take(struct ddr_reader *reader, bool fresh, ddr_visitor *visit, void *context,
                     struct rtfit_error *error);

struct ring_losses ddr_reader_losses(const struct ddr_reader *reader);

#endif
