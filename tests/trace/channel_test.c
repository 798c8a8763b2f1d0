/* The channel when things go wrong: writers that die or dawdle, and a reader that stops. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "target/trace/ring.h"
#include "target/trace/transcript.h"
#include "trace/traced.h"

static struct ring ring;
static struct trace_record taken[2 * CHANNEL_SLOTS];

static void open_ring(void)
{
    struct rtfit_error error;

    ring_close(&ring);
    assert_ok(ring_open(&ring, false, &error), error);
}

static void fill(uint64_t ticket, struct trace_record record)
{
    ring.channel->slots[ticket].record = record;
    ring.channel->slots[ticket].seal = channel_seal(ticket, &record);
}

static size_t take(bool writers_gone)
{
    return ring_take(&ring, taken, COUNT_OF(taken), writers_gone);
}

static void an_unfinished_slot_is_waited_for_and_then_counted(void **state)
{
    (void)state;
    open_ring();
    ring.channel->head = 4;
    fill(0, (struct trace_record){.type = TRACE_MADE, .bytes = 10});
    fill(2, (struct trace_record){.type = TRACE_MADE, .bytes = 12});
    assert_int_equal(take(false), 1);
    fill(1, (struct trace_record){.type = TRACE_MADE, .bytes = 11});
    assert_int_equal(take(false), 2);
    assert_int_equal(taken[1].bytes, 12);
    assert_int_equal(take(false), 0);
    assert_int_equal(take(true), 1);
    assert_int_equal(taken[0].type, TRACE_LOST);
}

static void a_dead_writer_does_not_block_the_others_for_ever(void **state)
{
    (void)state;
    open_ring();
    ring.channel->head = CHANNEL_SLOTS;
    for (uint64_t ticket = 1; ticket < CHANNEL_SLOTS; ticket++)
        fill(ticket, (struct trace_record){.type = TRACE_FREED});
    assert_int_equal(take(false), 0);
    usleep(600 * 1000);
    assert_int_equal(take(false), CHANNEL_SLOTS);
    assert_int_equal(taken[0].type, TRACE_LOST);
    assert_int_equal(taken[1].type, TRACE_FREED);
}

/* The tracer's own records would otherwise come between its parts. */
static void a_message_is_taken_only_when_it_is_whole(void **state)
{
    (void)state;
    open_ring();
    ring.channel->head = 2;
    fill(0, (struct trace_record){.type = TRACE_GAP, .payload_bytes = 3});
    assert_int_equal(take(false), 0);
    fill(1, trace_part("why", 3, 0));
    assert_int_equal(take(false), 2);
}

static void what_the_program_scribbles_on_is_lost_and_not_believed(void **state)
{
    (void)state;
    open_ring();
    ring.channel->head = 1;
    fill(0, (struct trace_record){.type = TRACE_MADE, .bytes = 4096});
    ring.channel->slots[0].record.bytes = 0;
    assert_int_equal(take(true), 1);
    assert_int_equal(taken[0].type, TRACE_LOST);
    ring.channel->head = 0xdeadbeef;
    assert_int_equal(take(false), 1);
    assert_int_equal(taken[0].bytes, NOT_RECORDED);
    assert_int_equal(take(true), 0);
}

static const struct trace *transcript_of(const struct trace_record *records, size_t count)
{
    struct recording *recording;
    struct rtfit_error error;
    struct spool spool = {0};

    assert_ok(spool_open(&spool, &error), error);
    spool_add_records(&spool, records, count);
    assert_ok(recording_create(NULL, "trace", &recording, &error), error);
    assert_ok(recording_begin_run(recording, &error), error);
    assert_ok(transcribe(&spool, 0, true, recording, &error), error);
    assert_ok(recording_commit_run(recording, &(struct run_info){0}, &error), error);
    spool_close(&spool);
    return trace_of_recording(recording);
}

static void with_no_reader_the_program_finishes_and_the_loss_is_counted(void **state)
{
    (void)state;
    open_ring();
    struct outcome outcome = expect_status(
        0, "LD_PRELOAD='%s' RTFIT_TRACE=%d:%" PRIu64 " \"$PROGRAMS/heap-client\" flood",
        BUILD_DIR "/lib/rtfit/rtfit-hooks.so", ring.segment_id, ring.channel->key);
    size_t count = take(true);

    assert_string_equal(outcome.out, "ran to the end\n");
    taken[count++] = (struct trace_record){.type = TRACE_LOST, .bytes = ring.channel->dropped};
    const struct trace *trace = transcript_of(taken, count);

    /* The report of its exit was lost as well. */
    assert_int_equal(trace_count(trace, ALLOCATION_MADE, 1) + trace->lost_events, 50000 + 1);
    assert_in_range(trace->lost_events, 30000, 50000);
}

static void a_reader_that_is_outrun_loses_nothing(void **state)
{
    const struct trace *trace = trace_cleanly("\"$PROGRAMS/heap-client\" flood");

    (void)state;
    assert_int_equal(trace_count(trace, ALLOCATION_MADE, 1), 50000);
}

static void a_free_that_is_overtaken_does_not_free_the_next_allocation(void **state)
{
    const struct trace_record made = {TRACE_MADE, API_CUDA, MEMORY_DEVICE, .address = 0x100};
    struct trace_record records[] = {made, made, made};

    (void)state;
    records[0].bytes = 10;
    /* The free began when the next ticket was 1. Another thread then took that, for the address. */
    records[1].bytes = 20;
    records[1].began = 1;
    records[2].type = TRACE_FREED;
    records[2].began = 1;
    assert_string_equal(trace_summary(transcript_of(records, COUNT_OF(records)), API_CUDA),
                        "made device 10\nfreed device 10\nmade device 20\n");
}

static void dma_bufs_that_only_a_glance_saw_are_counted(void **state)
{
    const struct trace_record records[] = {
        {TRACE_HOST_DMA_BUFS, .time_ns = 10, .bytes = 5 * MIB},
        {TRACE_HOST_DMA_BUFS, .time_ns = 20, .bytes = MIB},
    };

    (void)state;
    assert_int_equal(transcript_of(records, COUNT_OF(records))->host_highest.dma_buf_bytes,
                     5 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unfinished_slot_is_waited_for_and_then_counted),
        cmocka_unit_test(a_dead_writer_does_not_block_the_others_for_ever),
        cmocka_unit_test(a_message_is_taken_only_when_it_is_whole),
        cmocka_unit_test(what_the_program_scribbles_on_is_lost_and_not_believed),
        cmocka_unit_test(with_no_reader_the_program_finishes_and_the_loss_is_counted),
        cmocka_unit_test(a_reader_that_is_outrun_loses_nothing),
        cmocka_unit_test(a_free_that_is_overtaken_does_not_free_the_next_allocation),
        cmocka_unit_test(dma_bufs_that_only_a_glance_saw_are_counted),
    };

    return RUN_TESTS(tests);
}
