/* QoS settings, and a counter's samples under them, against a regulator simulated by the cycle. */
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

#include "bandwidth/qos_stall.h"
#include "base/random.h"
#include "machine.h"

#define SAMPLES 7
#define SAMPLE_NS 40
#define RUNS 3

static const struct limiter nanosecond = {LIMIT_QOS, NS_PER_S, 1};
/* One step of the rate is 15,625,000 B/s. */
static const struct limiter apex = {LIMIT_QOS, 500000000, 128};

/* The transfers at the start and at the end of each sample, and the channel that goes first there.
 */
struct behaviour {
    uint64_t wanted[2 * SAMPLES][CHANNELS];
    uint64_t writes_first;
};

static void tick(const struct accelerator_limit *limit, struct qos_counters counters[CHANNELS])
{
    qos_tick(&limit->qos[READS], &counters[READS]);
    qos_tick(&limit->qos[WRITES], &counters[WRITES]);
}

static double simulated_stall(const struct accelerator_limit *limit,
                              const struct behaviour *behaviour)
{
    struct qos_counters counters[CHANNELS] = {0};
    unsigned stall_ns = 0;

    for (size_t turn = 0; turn < (size_t)2 * SAMPLES * CHANNELS; turn++) {
        size_t edge = turn / CHANNELS;
        size_t channel = (turn + (behaviour->writes_first >> edge)) % CHANNELS;

        for (uint64_t i = 0; i < behaviour->wanted[edge][channel]; i++) {
            for (; !qos_take(&limit->qos[channel], &counters[channel]); stall_ns++)
                tick(limit, counters);
        }
        for (size_t i = 0; turn % 4 == 1 && i < SAMPLE_NS; i++)
            tick(limit, counters);
    }
    return stall_ns;
}

static struct samples random_run(uint64_t *seed, struct sample items[SAMPLES], bool writes)
{
    struct sample total = {0};

    for (size_t i = 0; i < SAMPLES; i++) {
        total.wall_ns += SAMPLE_NS;
        total.reads += random_between(seed, 0, 2) ? random_between(seed, 0, 40) : 0;
        total.writes += writes ? random_between(seed, 0, 25) : 0;
        items[i] = total;
    }
    return (struct samples){items, SAMPLES};
}

/* Each bit of `late` puts one channel of one sample at that sample's end, and not its start. */
static struct behaviour placed(const struct samples *run, uint64_t late)
{
    struct behaviour behaviour = {.writes_first = late >> 32};

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        for (size_t i = 0; i < SAMPLES; i++, late >>= 1)
            behaviour.wanted[2 * i + late % 2][channel] =
                sample_events(&run->items[i], channel) -
                (i > 0 ? sample_events(&run->items[i - 1], channel) : 0);
    }
    return behaviour;
}

static struct qos_channel random_channel(uint64_t *seed, bool with_peak)
{
    return (struct qos_channel){
        random_between(seed, 600, 3000), random_between(seed, with_peak ? 1 : 3, 50),
        with_peak && random_between(seed, 0, 1) ? random_between(seed, 60, 255) : 0};
}

static void the_worst_stall_is_that_of_the_worst_placement_but_for_rounding(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        struct accelerator_limit limit = {nanosecond, {random_channel(&seed, false)}};
        struct qos_buckets buckets = qos_buckets_of(&limit, 1);
        struct sample items[SAMPLES];
        struct samples run = random_run(&seed, items, false);
        double longest_ns = 0;

        for (uint64_t late = 0; late < 1 << SAMPLES; late++) {
            struct behaviour behaviour = placed(&run, late);

            longest_ns = fmax(longest_ns, simulated_stall(&limit, &behaviour));
        }
        double worst_ns = qos_worst_stall(&buckets, &run);

        assert_true(longest_ns <= ceil(worst_ns));
        assert_true(worst_ns <= longest_ns + 2 * SAMPLES * buckets.items[0].event_ns);

        struct envelope own;
        struct rtfit_error error;
        double inside_ns;

        assert_ok(envelope_build(&run, 1, CHANNELS, &own, &error) &&
                      qos_envelope_stall(&buckets, &own, &inside_ns, &error),
                  error);
        assert_true(fabs(inside_ns - worst_ns) < 1e-6);
        envelope_release(&own);
    }
}

/* Its count at each boundary is anywhere between the runs' fewest and most. */
static struct samples run_between(uint64_t *seed, struct sample runs[RUNS][SAMPLES],
                                  struct sample items[SAMPLES])
{
    struct sample total = {0};

    for (size_t i = 0; i < SAMPLES; i++) {
        total.wall_ns += SAMPLE_NS;
        total.reads = max_u64(total.reads, runs[random_between(seed, 0, RUNS - 1)][i].reads);
        total.writes = max_u64(total.writes, runs[random_between(seed, 0, RUNS - 1)][i].writes);
        items[i] = total;
    }
    return (struct samples){items, SAMPLES};
}

static void nothing_outlasts_the_figures_with_both_channels_and_their_peaks(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 150; round++) {
        struct accelerator_limit limit = {nanosecond, {random_channel(&seed, true)}};
        struct sample items[RUNS][SAMPLES];
        struct samples runs[RUNS];
        struct envelope envelope;
        struct rtfit_error error;
        double inside_ns;

        limit.qos[WRITES] = random_channel(&seed, true);
        struct qos_buckets buckets = qos_buckets_of(&limit, 1);

        for (size_t i = 0; i < RUNS; i++)
            runs[i] = random_run(&seed, items[i], true);
        assert_ok(envelope_build(runs, RUNS, CHANNELS, &envelope, &error) &&
                      qos_envelope_stall(&buckets, &envelope, &inside_ns, &error),
                  error);
        for (size_t i = 0; i < 30; i++) {
            struct sample between[SAMPLES];
            struct samples run = run_between(&seed, items, between);
            struct behaviour behaviour = placed(&run, random_next(&seed));
            double worst_ns = qos_worst_stall(&buckets, &run);

            assert_true(simulated_stall(&limit, &behaviour) <= ceil(worst_ns));
            assert_true(qos_typical_stall(&buckets, &run) <= worst_ns + 1e-6);
            assert_true(worst_ns <= inside_ns + 1e-6);
        }
        envelope_release(&envelope);
    }
}

static void a_setting_is_within_its_budget_never_off_and_never_falls(void **state)
{
    static const uint64_t weights[][CHANNELS] = {
        {1, 1}, {1000000, 0}, {0, 5}, {7000, 3000}, {0, 0}};
    struct accelerator_limit limit;
    struct rtfit_error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        struct accelerator_limit before = {0};

        for (uint64_t budget = 31250000; budget < 130000000000; budget += 9999991) {
            assert_ok(
                accelerator_limit_within(&apex, budget, weights[i], NS_PER_MS, &limit, &error),
                error);
            assert_in_range(accelerator_limit_bandwidth(&limit),
                            min_u64(budget - 15624999, 8190 * UINT64_C(15625000)), budget);
            for (enum channel channel = READS; channel < CHANNELS; channel++) {
                assert_in_range(limit.qos[channel].rate, max_u64(before.qos[channel].rate, 1),
                                4095);
                assert_in_range(limit.qos[channel].burst, max_u64(before.qos[channel].burst, 1),
                                65535);
            }
            before = limit;
        }
    }
    assert_false(accelerator_limit_within(&apex, 31249999, weights[0], NS_PER_MS, &limit, &error));
    assert_contains(error.message, "turns regulation off");
}

/* 20 ms in which a master reads 100 transfers of 128 bytes each millisecond, and writes none. */
static void write_profile(void)
{
    expect_status(0, "for i in $(seq 0 19); do echo $i,1000000,500000,1000,100,0; done > apex.csv");
    write_text_file("board.yaml", "accelerators:\n"
                                  "  apex0: {qos: {clock: 500MHz, transfer: 128B}}\n"
                                  "  gpu: {gate: cuda}\n");
}

#define PREDICT "rtfit predict apex.csv --clock 1GHz --event-size 128B "

static void a_counters_file_is_predicted_under_registers_or_a_boards_accelerator(void **state)
{
    (void)state;
    write_profile();
    /* A peak of 1 is a transfer in 512 ns, and a rate of 1 one in 8,192 ns. */
    json_t *result = expect_json(0, PREDICT "--json --qos 500MHz,128B --qos-reads 1,2,1");

    assert_int_equal(json_u64_at(result, "predictions.0.typical_ns"), 20 * NS_PER_MS);
    assert_int_equal(json_u64_at(result, "predictions.0.worst_run_ns"),
                     20 * NS_PER_MS + 2000 * UINT64_C(8192));
    assert_true(json_is_null(json_at(result, "predictions.0.accelerator_limit.bytes_per_s")));

    /* With a burst of 122, only the first sample finds too few tokens, and with 244 for half as
     * long. */
    result = expect_json(
        0, PREDICT "--json --board board.yaml --accelerator apex0 --margin 0 --deadline 20.7ms");
    assert_int_equal(json_u64_at(result, "deadline.smallest_accelerator_limit.bytes_per_s"),
                     3 * 15625000);
    assert_int_equal(json_u64_at(result, "predictions.0.accelerator_limit.qos.reads.rate"), 2);
    assert_int_equal(json_u64_at(result, "predictions.0.accelerator_limit.qos.writes.rate"), 1);
    assert_int_equal(json_u64_at(result, "predictions.0.bound_ns"),
                     20 * NS_PER_MS + 100 * UINT64_C(4096));
    assert_contains(expect_status(1, PREDICT "--qos 500MHz,128B --margin 0 --deadline 19ms").out,
                    "No budget meets");
    assert_contains(expect_status(1, PREDICT "--qos 500MHz,128B --deadline 1s").out,
                    "fewer than 10");
    assert_contains(
        expect_status(1, PREDICT "--qos 500MHz,128B --margin 0 --deadline 20.7ms --budget 32MB/s")
            .out,
        "is missed");
}

static void what_cannot_be_predicted_is_refused_with_its_remedy(void **state)
{
    (void)state;
    write_profile();
    expect_error(2, "give at least 29.80 MiB/s", PREDICT "--qos 500MHz,128B --budget 1MiB/s");
    expect_error(2, "turns regulation off", PREDICT "--qos 500MHz,128B --qos-reads 5,0");
    expect_error(2, "a rate of up to 4095", PREDICT "--qos 500MHz,128B --qos-reads 4096,1");
    expect_error(2, "like 500MHz,128B", PREDICT "--qos 500MHz");
    expect_error(2, "as a bandwidth", PREDICT "--qos 500MHz,128B --accelerator-budget 9ev");
    expect_error(2, "no CPU's traffic",
                 PREDICT "--qos 500MHz,128B --budget 1GiB/s --accelerator-budget 1GiB/s");
    expect_error(2, "say what limits", PREDICT "--accelerator-budget 1GiB/s");
    expect_error(2, "it has apex0, gpu", PREDICT "--board board.yaml --accelerator apex");
    expect_error(2, "only a counter was recorded", PREDICT "--board board.yaml --accelerator gpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worst_stall_is_that_of_the_worst_placement_but_for_rounding),
        cmocka_unit_test(nothing_outlasts_the_figures_with_both_channels_and_their_peaks),
        cmocka_unit_test(a_setting_is_within_its_budget_never_off_and_never_falls),
        cmocka_unit_test(a_counters_file_is_predicted_under_registers_or_a_boards_accelerator),
        cmocka_unit_test(what_cannot_be_predicted_is_refused_with_its_remedy),
    };

    return RUN_TESTS(tests);
}
