#include "inject/gpu-runtime/channel.h"

#include <string.h>

#include "base/number.h"
#include "inject/gpu-runtime/runtime.h"

#define LAST_PROBE_NUMBER ((UINT32_C(1) << 24) - 1)

static size_t ring_bytes(const struct channel *channel)
{
    return sizeof(*channel->ring) + channel->capacity + RTFIT_RECORD_MAX_BYTES;
}

/* One that straddles a multiple of 4 GiB is kept, so that the next lies elsewhere. */
static bool allocate_ring(struct channel *channel, struct rtfit_error *error)
{
    void *ring = NULL;
    CUdeviceptr address = 0;

    channel->capacity = (uint32_t)runtime.settings.choices.channel_bytes;
    do {
        if (!DRIVER_OK(error, cuMemHostAlloc, &ring, ring_bytes(channel),
                       CU_MEMHOSTALLOC_DEVICEMAP) ||
            !DRIVER_OK(error, cuMemHostGetDevicePointer_v2, &address, ring, 0) || !ring)
            return false;
    } while (address >> 32 != (address + ring_bytes(channel)) >> 32);
    memset(ring, 0, ring_bytes(channel));
    channel->ring = ring;
    channel->ring_address = address;
    return true;
}

bool channel_join(struct channel *channel, size_t probe_count, uint32_t *first_probe_number,
                  struct rtfit_error *error)
{
    if (probe_count > LAST_PROBE_NUMBER - channel->probes_numbered)
        return FAIL(error, "the context has had more probes than a record can number");
    if ((!channel->ring && !allocate_ring(channel, error)) ||
        (!channel->control &&
         !DRIVER_OK(error, cuMemAlloc_v2, &channel->control, sizeof(struct rtfit_device_control))))
        return false;
    *first_probe_number = channel->probes_numbered + 1;
    channel->probes_numbered += (uint32_t)probe_count;
    return true;
}

static void publish_limit(struct channel *channel)
{
    __atomic_store_n(&channel->ring->limit,
                     channel->position + channel->capacity - RTFIT_RECORD_MAX_BYTES,
                     __ATOMIC_RELEASE);
}

/* False where no whole record lies at the position. */
static bool read_record(struct channel *channel)
{
    char *at = (char *)(channel->ring + 1) + channel->position % channel->capacity;
    struct rtfit_record *record = (struct rtfit_record *)at;

    if (__atomic_load_n(&record->probe_and_words, __ATOMIC_ACQUIRE) == 0)
        return false;
    size_t bytes = rtfit_record_bytes(record);

    /* A kernel that writes astray can reach the ring. */
    if (bytes > RTFIT_RECORD_MAX_BYTES)
        return false;
    channel->read(record, channel->user);
    memset(record, 0, bytes);
    channel->position += bytes;
    return true;
}

void channel_start(struct channel *channel, record_reader *read, void *user)
{
    channel->position = 0;
    channel->read = read;
    channel->user = user;
    publish_limit(channel);
}

bool channel_read(struct channel *channel)
{
    if (!read_record(channel))
        return false;
    publish_limit(channel);
    return true;
}

void channel_stop(struct channel *channel, const struct rtfit_device_control *control)
{
    uint64_t end = control ? min_u64(control->reserved_bytes, channel->ring->limit) : 0;

    /* A lost record has left a hole of zeroes. */
    while (channel->position < end) {
        if (!read_record(channel))
            channel->position += sizeof(uint64_t);
    }
    if (!control || control->lost_records != 0)
        memset(channel->ring, 0, ring_bytes(channel));
}
