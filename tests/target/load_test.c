/* Only counts and lower bounds on time are asserted. */
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

#include "privilege.h"
#include "target/counter/counter.h"
#include "target/load/buffer.h"

/* 1,024 lines to set up, and 65,536 to walk. */
#define LOAD "rtfit load --size 64KiB --total 4MiB "
#define SETUP_LINES 1024
#define LINES 65536

static void a_chase_visits_every_line_once(void **state)
{
    struct load_buffer buffer;
    struct rtfit_error error;
    uint64_t neighbours = 0;
    bool seen[1000] = {0};

    (void)state;
    assert_ok(load_buffer_map(&buffer, COUNT_OF(seen) * LOAD_LINE_BYTES, &error), error);
    load_buffer_link(&buffer, COUNT_OF(seen));
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        uint64_t before = buffer.position;

        load_buffer_walk(&buffer, LOAD_CHASE, 1);
        assert_false(seen[buffer.position]);
        seen[buffer.position] = true;
        neighbours += buffer.position == before + 1;
    }
    assert_in_range(neighbours, 0, 10);
    load_buffer_release(&buffer);
}

static void stores_fill_whole_lines_and_go_round(void **state)
{
    struct load_buffer buffer;
    struct rtfit_error error;

    (void)state;
    for (enum load_pattern pattern = LOAD_WRITE; pattern <= LOAD_NON_TEMPORAL; pattern++) {
        assert_ok(load_buffer_map(&buffer, 4096, &error), error);
        buffer.position = 60;
        load_buffer_walk(&buffer, pattern, 6);
        for (size_t word = 0; word < 512; word++)
            assert_int_equal(((uint64_t *)buffer.lines)[word] != 0, word < 16 || word >= 480);
        load_buffer_release(&buffer);
    }
}

static void record_sees_each_patterns_traffic(void **state)
{
    static const struct {
        const char *name;
        uint64_t reads;
        uint64_t writes;
    } patterns[] = {{"read", LINES, 0},
                    {"write", LINES, LINES},
                    {"non-temporal", 0, LINES},
                    {"chase", LINES, 0}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        json_t *result = expect_json(
            0, "rtfit record --json -n 1 --warmup 0 --event load -- " LOAD "--pattern %s",
            patterns[i].name);

        assert_string_equal(json_string_at(result, "evidence"), "modelled");
        assert_true(json_is_false(json_at(result, "emulated")));
        assert_int_equal(json_u64_at(result, "runs.0.read_events"),
                         SETUP_LINES + patterns[i].reads);
        assert_int_equal(json_u64_at(result, "runs.0.write_events"),
                         SETUP_LINES + patterns[i].writes);
    }
    assert_contains(run_command("rtfit verify rtfit.rtfit --budget 5000ev -n 1").out,
                    "the lines that rtfit load touched");
}

static void the_rate_is_never_exceeded(void **state)
{
    (void)state;
    json_t *result = expect_json(0, LOAD "--json --rate 40MiB/s --cpu %d", sched_getcpu());

    assert_int_equal(json_u64_at(result, "threads.0.read_events"), LINES);
    assert_in_range(json_u64_at(result, "threads.0.wall_ns"), 100 * NS_PER_MS, UINT64_MAX);
    assert_contains(expect_status(0, "rtfit load --size 4KiB --rate 9TiB/s --duration 5ms").err,
                    "it reached only");
}

static void run_holds_it_to_the_event(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *run = expect_json(0, "rtfit run --json --event load --budget 700ev -- " LOAD);

    assert_string_equal(json_string_at(run, "method"), "throttle");
    assert_int_equal(json_u64_at(run, "reads.events"), SETUP_LINES + LINES);
    assert_in_range(json_u64_at(run, "wall_ns"), 93 * NS_PER_MS, UINT64_MAX);
    assert_in_range(json_u64_at(run, "reads.overshoot_p99_events"), 0, 700 / 4);

    run =
        expect_json(0, "rtfit run --json --event load --budget 9999ev --write-budget 700ev -- " LOAD
                       "--pattern non-temporal");
    assert_in_range(json_u64_at(run, "wall_ns"), 93 * NS_PER_MS, UINT64_MAX);
}

static void a_breakpoint_event_counts_its_ticks(void **state)
{
    (void)state;
    test_needs_throttle();
    json_t *result =
        expect_json(0, "rtfit record --json -n 1 --warmup 0 --event mem:0x70000000/8:w:u -- " LOAD);

    assert_int_equal(json_u64_at(result, "runs.0.read_events"), (SETUP_LINES + LINES) / 1024);
}

static void a_running_load_can_be_counted_and_ends_well_at_a_signal(void **state)
{
    struct counter counter = {0};
    struct reading reading = {0};
    struct rtfit_error error;
    struct meter meter;

    (void)state;
    expect_status(0,
                  "(rtfit load --size 4KiB --rate 1MiB/s --duration 20s & echo $! >pid; wait $!;"
                  "echo $? >status) >out 2>&1 & for i in $(seq 2000); do "
                  "test -s pid && grep -q SYSV /proc/$(cat pid)/maps && break; sleep 0.01; done");
    pid_t pid = (pid_t)strtol(expect_status(0, "sleep 0.05; cat pid").out, NULL, 10);

    load_counter_init(&counter);
    assert_ok(meter_open(&meter, &counter, pid, ANY_CPU, &error), error);
    for (int i = 0; i < 1000 && reading.events[READS] == 0; i++) {
        expect_status(0, "sleep 0.01");
        assert_ok(meter_read(&meter, &reading, &error), error);
    }
    meter_close(&meter);
    assert_string_equal(
        expect_status(0, "kill %d; until test -s status; do sleep 0.01; done; cat status", pid).out,
        "143\n");
    assert_true(reading.events[READS] > 0);
    assert_contains(expect_status(0, "cat out").out, "Load:    read");
    assert_false(meter_open(&meter, &counter, getpid(), ANY_CPU, &error));
    assert_contains(error.message, "is not an 'rtfit load'");
}

static void bad_input_names_its_cause(void **state)
{
    (void)state;
    expect_error(2, "not one of read, write", "rtfit load --pattern copy");
    expect_error(2, "'5' has no unit", "rtfit load --rate 5");
    expect_error(2, "give a --size from 4 KiB", "rtfit load --size 64B");
    expect_error(2, "give a --size from 4 KiB", "rtfit load --size 900TiB");
    expect_error(2, "cannot use CPU 1000", LOAD "--cpu 1000");
    expect_error(2, "no 'rtfit load' made traffic", "rtfit record --event load -- true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chase_visits_every_line_once),
        cmocka_unit_test(stores_fill_whole_lines_and_go_round),
        cmocka_unit_test(record_sees_each_patterns_traffic),
        cmocka_unit_test(the_rate_is_never_exceeded),
        cmocka_unit_test(run_holds_it_to_the_event),
        cmocka_unit_test(a_breakpoint_event_counts_its_ticks),
        cmocka_unit_test(a_running_load_can_be_counted_and_ends_well_at_a_signal),
        cmocka_unit_test(bad_input_names_its_cause),
    };

    return RUN_TESTS(tests);
}
