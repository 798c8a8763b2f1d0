/*
 * make-recording FILE SAMPLES: ten runs of a made-up program, sampled about every 100 us.
 *
 * It is the hard case for the envelope: phases from idle to 20 times the mean rate, and runs that
 * drift apart by up to a tenth of their length, with no timestamp in common.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "recording/traffic.h"

#define RUNS 10

static void make_run(uint64_t number, struct samples *samples)
{
    static const uint64_t phase_reads[] = {0, 5, 20, 50, 100, 100, 200, 2000};
    uint64_t program_seed = 1;
    uint64_t run_seed = number;
    uint64_t interval_ns = random_between(&run_seed, 95000, 105000);
    uint64_t phase_left = 0;
    uint64_t reads = 0;
    struct sample sample = {0};

    for (size_t i = 0; i < samples->count; i++, phase_left--) {
        if (phase_left == 0) {
            reads = phase_reads[random_between(&program_seed, 0, COUNT_OF(phase_reads) - 1)];
            phase_left = random_between(&program_seed, 1, reads > 1000 ? 10 : 200);
        }
        sample.wall_ns += interval_ns + random_between(&run_seed, 0, 4000) - 2000;
        sample.cpu_ns = sample.wall_ns;
        sample.reads += random_between(&run_seed, reads / 2, reads * 3 / 2);
        sample.writes = sample.reads / 2;
        samples->items[i] = sample;
    }
}

static bool write_runs(const char *path, struct samples *samples, struct rtfit_error *error)
{
    const struct traffic_source source = {EVIDENCE_MEASURED, false, "made-up", "made-up", 64};
    struct recording *recording = NULL;
    bool ok = recording_create(path, path, &recording, error) &&
              recording_set_traffic_source(recording, &source, error) &&
              recording_set_number(recording, "regulator_overhead_ns", 30000, error);

    for (uint64_t number = 0; ok && number < RUNS; number++) {
        make_run(number, samples);
        struct run_info run = run_of_samples(&source, samples, true);

        ok = recording_begin_run(recording, error) &&
             recording_add_samples(recording, samples, error) &&
             recording_commit_run(recording, &run, error);
    }
    recording_close(recording);
    return ok;
}

int main(int argc, char **argv)
{
    struct samples samples = {.count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0};
    struct rtfit_error error;
    bool ok = (samples.count > 0 || FAIL(&error, "usage: make-recording FILE SAMPLES")) &&
              ARRAY_RESERVE(&samples, samples.count, &error) &&
              write_runs(argv[1], &samples, &error);

    free(samples.items);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return !ok;
}
