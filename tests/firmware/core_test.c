/* The sampler's core, on a clock and registers that the test moves. */
#include "firmware/ddr_sampler.h"

#include <string.h>

#include "support/test.h"

#define CAPACITY 4
#define INTERVAL 10
#define LONGEST_GAP 5000

enum {
    CONTROL = RING_COUNTERS,
    FILTER,
    REGISTERS
};

static union {
    struct ring ring;
    char bytes[sizeof(struct ring) + CAPACITY * sizeof(struct ring_sample)];
} memory;
static struct ring *const ring = &memory.ring;
static uint32_t registers[2][REGISTERS];
static struct ddr_sampler sampler;
static uint64_t now;
/* How far the clock moves each time that it is read. */
static uint64_t drift;

static uint64_t read_clock(void)
{
    return now += drift;
}

static void step_at(uint64_t time)
{
    now = time;
    ddr_sampler_step(&sampler);
}

/* On memory that was left dirty, with counters that are about to wrap. The first sample is at 0. */
static int start(void **state)
{
    (void)state;
    memset(&memory, 0xff, sizeof(memory));
    memset(registers, 0xff, sizeof(registers));
    drift = 0;
    ddr_sampler_init(&sampler, ring, read_clock, 1000000);
    ring->order = (struct ring_order){
        CAPACITY,      INTERVAL,   INTERVAL,
        LONGEST_GAP,   2,          {(uintptr_t)registers[0], (uintptr_t)registers[1]},
        {0, 4, 8, 12}, 4 * FILTER, 0xe0072000,
        4 * CONTROL,   0xa,        1};
    ring->tail = 0;
    ring->wanted = 1;
    step_at(0);
    step_at(0);
    return 0;
}

static const struct ring_sample *newest(void)
{
    return &ring->samples[(ring->head - 1) % CAPACITY];
}

static void it_sets_up_every_controller_and_switches_them_off_again(void **state)
{
    (void)state;
    assert_int_equal(ring->running, 1);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(registers[i][FILTER], 0xe0072000);
        assert_int_equal(registers[i][CONTROL], 1);
    }
    assert_int_equal(ddr_sampler_step(&sampler), INTERVAL);
    ring->wanted = 0;
    step_at(1000);
    assert_int_equal(ring->running, 0);
    assert_int_equal(registers[0][CONTROL] | registers[1][CONTROL], 0);

    registers[0][RING_READ_BYTES] += 99;
    ring->wanted = 1;
    step_at(2000);
    step_at(2000);
    assert_int_equal(ring->head, 1);
    assert_int_equal(ring->losses.missed, 0);
    assert_int_equal(newest()->totals[RING_READ_BYTES], 0);
}

static void totals_add_both_controllers_across_many_wraps(void **state)
{
    (void)state;
    for (uint64_t i = 1; i <= 50; i++) {
        for (uint32_t counter = 0; counter < RING_COUNTERS; counter++) {
            registers[0][counter] += UINT32_MAX - counter;
            registers[1][counter] += 7;
        }
        ring->tail = ring->head;
        step_at(i * INTERVAL);
        assert_int_equal(newest()->ticks, i * INTERVAL);
        for (uint64_t counter = 0; counter < RING_COUNTERS; counter++)
            assert_int_equal(newest()->totals[counter], i * (UINT32_MAX - counter + 7));
    }
    assert_int_equal(ring->losses.overruns + ring->losses.missed + ring->losses.long_gaps, 0);
}

static void a_full_ring_counts_overruns_and_loses_no_traffic(void **state)
{
    (void)state;
    for (uint64_t i = 1; i <= 10; i++) {
        registers[0][RING_READ_BYTES] += UINT32_C(3) << 30;
        step_at(i * INTERVAL);
    }
    assert_int_equal(ring->head, CAPACITY);
    assert_int_equal(ring->losses.overruns, 11 - CAPACITY);
    assert_int_equal(ring->samples[0].ticks, 0);
    ring->tail = 1;
    step_at(11 * INTERVAL);
    assert_int_equal(ring->samples[0].totals[RING_READ_BYTES], UINT64_C(30) << 30);
}

static void late_samples_are_counted_and_the_grid_is_kept(void **state)
{
    (void)state;
    step_at(INTERVAL - 1);
    assert_int_equal(ring->head, 1);
    step_at(4 * INTERVAL + 5);
    assert_int_equal(ring->losses.missed, 3);
    assert_int_equal(ddr_sampler_step(&sampler), 5 * INTERVAL);
    assert_int_equal(ring->losses.long_gaps, 0);
    step_at(4 * INTERVAL + 6 + LONGEST_GAP);
    assert_int_equal(ring->losses.long_gaps, 1);
}

static void a_read_that_was_interrupted_makes_no_sample(void **state)
{
    (void)state;
    drift = INTERVAL + 1;
    registers[1][RING_WRITTEN_BYTES] += 64;
    step_at(0);
    assert_int_equal(ring->head, 1);
    assert_int_equal(ring->losses.missed, 1);
    drift = 0;
    step_at(3 * INTERVAL);
    assert_int_equal(newest()->totals[RING_WRITTEN_BYTES], 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(it_sets_up_every_controller_and_switches_them_off_again, start),
        cmocka_unit_test_setup(totals_add_both_controllers_across_many_wraps, start),
        cmocka_unit_test_setup(a_full_ring_counts_overruns_and_loses_no_traffic, start),
        cmocka_unit_test_setup(late_samples_are_counted_and_the_grid_is_kept, start),
        cmocka_unit_test_setup(a_read_that_was_interrupted_makes_no_sample, start),
    };

    return RUN_TESTS(tests);
}
