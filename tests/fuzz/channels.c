/* The readers of memory that they share with the traced program, which may write anything there. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "target/jobs/marker_log.h"
#include "target/trace/ring.h"

#define SLOTS_FUZZED 16

void fuzz_trace_ring(struct fuzz_input *input)
{
    static struct trace_record records[2 * MESSAGE_RECORD_LIMIT];
    static struct channel memory;
    struct channel *channel = &memory;
    struct ring ring = {channel};
    bool writers_gone = fuzz_take(input, 1) % 2;

    channel->head = fuzz_take(input, 8);
    memset(channel->slots, 0, SLOTS_FUZZED * sizeof(*channel->slots));
    memcpy(channel->slots, input->text + input->taken,
           min_u64(input->size - input->taken, SLOTS_FUZZED * sizeof(*channel->slots)));
    for (uint64_t ticket = 0; ticket < SLOTS_FUZZED; ticket++) {
        struct channel_slot *slot = &channel->slots[ticket];

        if (slot->seal % 2 == 1)
            slot->seal = channel_seal(ticket, &slot->record);
    }
    fuzz_require(ring_take(&ring, records, COUNT_OF(records), writers_gone) <= COUNT_OF(records),
                 "the records fit");
}

void fuzz_job_markers(struct fuzz_input *input)
{
    static struct job_segment shared;
    struct marker_log log = {&shared};
    struct rtfit_error error;
    uint64_t count = fuzz_take(input, 8);

    shared.log.markers = count;
    memset(shared.log.slots, 0, SLOTS_FUZZED * sizeof(*shared.log.slots));
    memcpy(shared.log.slots, input->text + input->taken,
           min_u64(input->size - input->taken, SLOTS_FUZZED * sizeof(*shared.log.slots)));
    if (marker_log_read(&log, true, &error))
        fuzz_require(log.markers.count + log.lost == count, "each marker is read or counted lost");
    free(log.markers.items);
}
