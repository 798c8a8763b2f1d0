/* The most traffic that one period can hold. */
#include "plan/command_peak.h"
#include "plan/write_peak.h"

#include <math.h>

#include "base/random.h"
#include "support/test.h"

static void fast_commands_count_only_for_as_long_as_they_last(void **state)
{
    /* A copy of 100 bytes a ns, and a kernel of 2. */
    struct accelerator_command items[] = {{.start_ns = 0, .end_ns = 50, .read_bytes = 5000},
                                          {.start_ns = 50, .end_ns = 4050, .written_bytes = 8000}};
    struct commands job = {items, 2};

    (void)state;
    assert_int_equal(most_command_bytes_in_period(&job, 1, 20), 2000);
    assert_int_equal(most_command_bytes_in_period(&job, 1, 1000), 5000 + 950 * 2);
    assert_int_equal(most_command_bytes_in_period(&job, 2, 1000), 10000 + 900 * 2);
    assert_int_equal(most_command_bytes_in_period(&job, 2, 100000), 26000);
    items[1].start_ns = 0;
    items[1].end_ns = 4000;
    assert_true(most_command_bytes_in_period(&job, 1, 1000) >= 5000 + 1000 * 2);
}

#define SAMPLES 12
/* Each sample is cut into this many equal parts. */
#define PARTS 60

static double most_of_every_stretch(const struct sample *steps, double period_ns, double reads)
{
    double most = 0;

    for (size_t start = 0; start < SAMPLES * PARTS; start++) {
        struct sample sum = {0};

        for (size_t part = start; part < SAMPLES * PARTS; part++) {
            sum.wall_ns += steps[part / PARTS].wall_ns;
            sum.reads += steps[part / PARTS].reads;
            sum.writes += steps[part / PARTS].writes;
            if ((double)sum.wall_ns > period_ns * PARTS || (double)sum.reads > reads * PARTS)
                break;
            most = fmax(most, (double)sum.writes / PARTS);
        }
    }
    return most;
}

static void the_peak_of_writes_is_that_of_every_stretch(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int trial = 0; trial < 500; trial++) {
        struct sample steps[SAMPLES];
        struct sample totals[SAMPLES];
        struct sample sum = {0};
        uint64_t period_ns = random_between(&seed, 5, 60);
        uint64_t reads = random_between(&seed, 5, 60);

        for (size_t i = 0; i < SAMPLES; i++) {
            steps[i] = (struct sample){random_between(&seed, 1, 20), 0,
                                       random_between(&seed, 0, 20), random_between(&seed, 0, 20)};
            sum.wall_ns += steps[i].wall_ns;
            sum.reads += steps[i].reads;
            sum.writes += steps[i].writes;
            totals[i] = sum;
        }
        double found = most_writes_in_period(&(struct samples){totals, SAMPLES}, period_ns, reads);
        double tried = most_of_every_stretch(steps, (double)period_ns, (double)reads);

        if (found < tried - 1e-9 || found > tried + 2 * 20.0 / PARTS)
            test_fail("trial %d: %f writes, and %f by trying every stretch", trial, found, tried);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_commands_count_only_for_as_long_as_they_last),
        cmocka_unit_test(the_peak_of_writes_is_that_of_every_stretch),
    };

    return RUN_TESTS(tests);
}
