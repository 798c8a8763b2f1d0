/* A small ring loses nothing while it is read, and never hangs a kernel when it is not. */
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "rig.h"
#include "support/test.h"

#define RING_BYTES (2 * RTFIT_RECORD_MAX_BYTES)
/* Each warp makes two loads and a store, of 32 addresses each. */
#define WARPS 400
#define RECORDS (3 * WARPS)
#define RECORD_BYTES (sizeof(struct rtfit_record) + 32 * sizeof(uint64_t))

static const struct workload workload = {"exclusive_or", .grid = {WARPS, 1}, .block = {32, 1}};

struct channel {
    struct rig rig;
    struct sample sample;
    struct rtfit_rewrite *rewrite;
    _Atomic bool ended;
    uint64_t position;
    uint64_t whole_records;
};

static void open_channel(struct channel *channel, uint32_t patience)
{
    struct rtfit_rewrite_options options = {.instrument = tool_trace_addresses};

    channel->sample = sample_open(PATCH_INPUTS "/kernels.sm_87.cubin");
    channel->rewrite = sample_rewrite(&channel->sample, options);
    rig_open(&channel->rig, RING_BYTES);
    rig_load_rewrite(&channel->rig, channel->rewrite);
    rig_prepare(&channel->rig, &workload);
    channel->rig.control->patience = patience;
}

static void close_channel(struct channel *channel)
{
    const struct problem *problem = channel->rig.problem;

    for (unsigned i = 0; i < 32; i++)
        assert_int_equal(problem->out.words[i], problem->a.words[i] ^ problem->b.words[i]);
    rig_close(&channel->rig);
    rtfit_rewrite_close(channel->rewrite);
    sample_close(&channel->sample);
}

static bool read_record(struct channel *channel)
{
    struct rtfit_record *record = rig_record_at(&channel->rig, channel->position);
    const uint64_t *addresses = (const uint64_t *)(record + 1);

    if (__atomic_load_n(&record->probe_and_words, __ATOMIC_ACQUIRE) == 0)
        return false;
    channel->whole_records += record->mask == UINT32_MAX && addresses[31] == addresses[0] + 31 * 4;
    memset(record, 0, RECORD_BYTES);
    channel->position += RECORD_BYTES;
    __atomic_store_n(&channel->rig.ring->limit,
                     channel->position + RING_BYTES - RTFIT_RECORD_MAX_BYTES, __ATOMIC_RELEASE);
    return true;
}

static void *read_until_ended(void *opaque)
{
    struct channel *channel = opaque;

    while (!channel->ended) {
        if (!read_record(channel))
            sched_yield();
    }
    while (read_record(channel))
        continue;
    return NULL;
}

static void a_reader_gets_every_record_through_a_small_ring(void **state)
{
    struct channel channel = {0};
    pthread_t reader;

    (void)state;
    open_channel(&channel, UINT32_MAX);
    assert_int_equal(pthread_create(&reader, NULL, read_until_ended, &channel), 0);
    rig_launch(&channel.rig, &workload);
    channel.ended = true;
    pthread_join(reader, NULL);
    assert_int_equal(channel.rig.control->lost_records, 0);
    assert_int_equal(channel.whole_records, RECORDS);
    close_channel(&channel);
}

static void without_a_reader_the_kernel_ends_and_counts_what_is_lost(void **state)
{
    struct channel channel = {0};

    (void)state;
    open_channel(&channel, 1000);
    rig_launch(&channel.rig, &workload);
    channel.ended = true;
    read_until_ended(&channel);
    assert_int_equal(channel.whole_records, RTFIT_RECORD_MAX_BYTES / RECORD_BYTES + 1);
    assert_int_equal(channel.rig.control->lost_records, RECORDS - channel.whole_records);
    /* Only the first writer spends its patience. */
    assert_true(json_u64_at(channel.rig.counts, "warp_instructions") < RECORDS * 100);
    close_channel(&channel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_gets_every_record_through_a_small_ring),
        cmocka_unit_test(without_a_reader_the_kernel_ends_and_counts_what_is_lost),
    };

    return RUN_TESTS(tests);
}
