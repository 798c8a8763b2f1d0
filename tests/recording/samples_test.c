#include "support/test.h"

#include <stdlib.h>

#include "base/random.h"
#include "recording/traffic.h"

#define SAMPLES 20000

static struct sample items[SAMPLES];

static void write_recording(void)
{
    const struct traffic_source source = {EVIDENCE_MEASURED, false, "r17", "r18", 64};
    const struct samples samples = {items, SAMPLES};
    struct recording *recording;
    struct rtfit_error error;
    struct sample sample = {0};
    uint64_t seed = 1;

    for (size_t i = 0; i < SAMPLES; i++) {
        sample.wall_ns += random_between(&seed, 1, 200000);
        sample.cpu_ns += random_between(&seed, 0, 100000);
        sample.reads += random_between(&seed, 0, i == 9000 ? UINT64_C(1) << 40 : 500);
        sample.writes += random_between(&seed, 0, 1);
        items[i] = sample;
    }
    struct run_info run = run_of_samples(&source, &samples, true);

    expect_status(0, "rm -f a.rtfit");
    assert_ok(recording_create("a.rtfit", "a.rtfit", &recording, &error) &&
                  recording_set_traffic_source(recording, &source, &error) &&
                  recording_begin_run(recording, &error) &&
                  recording_add_samples(recording, &samples, &error) &&
                  recording_commit_run(recording, &run, &error) &&
                  recording_begin_run(recording, &error) &&
                  recording_add_samples(recording, &samples, &error),
              error);
    recording_close(recording);
}

static void committed_samples_come_back_and_uncommitted_ones_do_not(void **state)
{
    struct recording *recording;
    struct samples samples = {0};
    struct rtfit_error error;

    (void)state;
    write_recording();
    assert_ok(recording_open("a.rtfit", &recording, &error), error);
    assert_int_equal(recording_run_count(recording), 1);
    assert_ok(recording_read_samples(recording, recording_run(recording, 0), &samples, &error),
              error);
    assert_int_equal(samples.count, SAMPLES);
    assert_memory_equal(samples.items, items, sizeof(items));
    assert_string_equal(
        expect_status(0, "sqlite3 a.rtfit 'SELECT sum(samples) FROM sample_blocks'").out,
        "20000\n");
    free(samples.items);
    recording_close(recording);
}

static void a_truncated_damaged_foreign_or_newer_file_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"truncate -s 50 b", "truncated or damaged"},
        {"truncate -s 5000 b", "truncated or damaged"},
        {"truncate -s -4096 b", "truncated or damaged"},
        {"truncate -s -1 b", "truncated or damaged"},
        {"printf x | dd of=b bs=1 seek=$(($(wc -c <b) - 20000)) conv=notrunc",
         "truncated or damaged"},
        {"sqlite3 b 'DELETE FROM sample_blocks WHERE first_sample > 0'", "do not add up"},
        {"sqlite3 b 'DELETE FROM sample_blocks WHERE first_sample = 0'", "unreadable"},
        {"sqlite3 b 'DROP TABLE runs'", "no such table"},
        {"sqlite3 b 'DELETE FROM runs'", "no run that finished"},
        {"sqlite3 b 'PRAGMA user_version = 2'", "use a newer rtfit"},
        {"rm b; sqlite3 b 'CREATE TABLE t (x)'", "not an rtfit recording"},
    };

    (void)state;
    write_recording();
    expect_status(0, "chmod a-w a.rtfit && rtfit predict a.rtfit --budget 1GiB/s");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(2, cases[i][1], "cat a.rtfit >b; %s; rtfit predict b", cases[i][0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(committed_samples_come_back_and_uncommitted_ones_do_not),
        cmocka_unit_test(a_truncated_damaged_foreign_or_newer_file_is_refused),
    };

    return RUN_TESTS(tests);
}
