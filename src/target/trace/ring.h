/* The reading end of the channel. One thread at a time may drain it. */
#ifndef TARGET_TRACE_RING_H
#define TARGET_TRACE_RING_H

#include "target/trace/channel.h"

#define MESSAGE_RECORD_LIMIT (2 + TRACE_PAYLOAD_LIMIT / TRACE_PART_BYTES)

struct ring {
    struct channel *channel;
    int segment_id;
    /* The program can write to the channel, so the reader's own place is kept here. */
    uint64_t tail;
    /* When the slot at `tail` was first found unfinished, or 0. */
    uint64_t stuck_since_ns;
};

/* The segment is marked for removal at once, so nothing is left however rtfit ends. */
bool ring_open(struct ring *ring, bool wants_stacks, struct rtfit_error *error);
void ring_close(struct ring *ring);

/*
 * Takes whole messages, in order, while `capacity` has room for the longest. A TRACE_MADE has its
 * own ticket in `began`. A slot that its writer does not finish becomes a TRACE_LOST: at once with
 * `writers_gone`, else only when it has held up the other writers for some time.
 */
size_t ring_take(struct ring *ring, struct trace_record *records, size_t capacity,
                 bool writers_gone);

/* Sleeps until `until_ns`, or until the doorbell differs from `rung`, as read before draining. */
void ring_wait(struct ring *ring, uint32_t rung, uint64_t until_ns);
void ring_wake(struct ring *ring);

#endif
