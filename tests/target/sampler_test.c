/* A stand-in counter that counts nanoseconds, and holds back every other answer. */
#include "support/test.h"

#include <unistd.h>

#include "target/sampler.h"

#define DELAY_NS (20 * NS_PER_MS)

static bool read_clock(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    static unsigned calls;

    (void)meter;
    (void)error;
    *reading = (struct reading){{clock_now_ns()}};
    if (calls++ % 2)
        usleep(DELAY_NS / NS_PER_US);
    return true;
}

static void a_count_is_never_given_a_much_later_time(void **state)
{
    static const struct counter_kind kind = {.read = read_clock};
    struct invocation invocation = {(char *[]){"sleep", "0.2", NULL}};
    struct counter counter = {&kind};
    struct program program = {0};
    struct sampler sampler;
    struct rtfit_error error;
    struct launch launch;

    (void)state;
    assert_ok(launch_init(&launch, &invocation, NULL, &error), error);
    assert_ok(program_prepare(&launch, &program, &error), error);
    assert_ok(sampler_open(&sampler, &counter, &program, &error), error);
    assert_ok(sampler_run(&sampler, &program, NS_PER_MS, &error), error);
    assert_true(sampler.samples.count > 1);
    for (const struct sample *sample = sampler.samples.items;
         sample + 1 < sampler.samples.items + sampler.samples.count; sample++)
        assert_in_range(program.start_ns + sample->wall_ns - sample->reads, 0,
                        sampler.idle_read_ns + NS_PER_MS);
    sampler_close(&sampler);
    program_close(&program);
    launch_release(&launch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_is_never_given_a_much_later_time),
    };

    return RUN_TESTS(tests);
}
