/*
 * make-recording FILE SAMPLES [ALLOCATIONS [JOBS]]: ten runs of a made-up program, each with
 * SAMPLES samples about 100 us apart and JOBS jobs. The first run makes all the allocations.
 *
 * It is the hard case for the envelope: phases from idle to 20 times the mean rate, and runs that
 * drift apart by up to a tenth of their length, with no timestamp in common.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "recording/jobs.h"
#include "recording/memory.h"
#include "recording/traffic.h"

#define RUNS 10
#define LIVE_BUFFERS 4096
#define SITES 200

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

/* Buffers of 64 B to 4 MiB, evenly over the powers of two, each replacing one chosen at random. */
static bool add_allocations(struct recording *recording, uint64_t count, uint64_t wall_ns,
                            struct rtfit_error *error)
{
    static uint64_t live[LIVE_BUFFERS];
    struct allocation_event event = {.process = 1,
                                     .api = API_CUDA,
                                     .kind = MEMORY_DEVICE,
                                     .observed_reserved_bytes = NOT_RECORDED};
    uint64_t seed = 1;
    bool ok = true;

    for (uint64_t i = 0; ok && i < SITES; i++) {
        char stack[64];

        snprintf(stack, sizeof(stack), "stage_%d at pipeline.c:%d", (int)i, (int)i * 7 + 1);
        ok = recording_add_site(recording, stack, &event.site, error);
    }
    for (uint64_t i = 0; ok && i < count + LIVE_BUFFERS; i++) {
        uint64_t *slot = &live[i < count ? random_between(&seed, 0, LIVE_BUFFERS - 1) : i - count];
        uint64_t least_bytes = UINT64_C(64) << random_between(&seed, 0, 15);

        event.time_ns = scale_u64(wall_ns, i, count + LIVE_BUFFERS);
        event.action = ALLOCATION_FREED;
        event.address = *slot;
        ok = *slot == 0 || recording_add_allocation(recording, &event, error);
        event.action = ALLOCATION_MADE;
        event.address = *slot = (i + 1) << 24;
        event.bytes = random_between(&seed, least_bytes, 2 * least_bytes);
        event.site = random_between(&seed, 1, SITES);
        ok = ok && (i >= count || recording_add_allocation(recording, &event, error));
    }
    return ok;
}

static bool add_jobs(struct recording *recording, uint64_t count, uint64_t wall_ns,
                     struct rtfit_error *error)
{
    struct jobs jobs = {0};
    bool ok = true;

    for (uint64_t i = 0; ok && i < count; i++) {
        struct job job = {
            i, 1, 1, scale_u64(wall_ns, i, count), scale_u64(wall_ns, i + 1, count), NOT_RECORDED};

        ok = ARRAY_PUSH(&jobs, job, error);
    }
    ok = ok && recording_add_jobs(recording, &jobs, error);
    free(jobs.items);
    return ok;
}

static bool write_runs(const char *path, struct samples *samples, uint64_t allocations,
                       uint64_t jobs, struct rtfit_error *error)
{
    const struct traffic_source source = {EVIDENCE_MEASURED, false, "made-up", "made-up", 64};
    const struct host_memory host = {.heap_bytes = 100 << 20};
    struct recording *recording = NULL;
    bool ok =
        recording_create(path, path, &recording, error) &&
        recording_set_traffic_source(recording, &source, error) &&
        recording_set_text(recording, PROPERTY_TRACED_APIS, allocations ? "cuda" : "", error) &&
        recording_set_number(recording, "regulator_overhead_ns", 30000, error);

    for (uint64_t number = 0; ok && number < RUNS; number++) {
        make_run(number, samples);
        struct run_info run = run_of_samples(&source, samples, true);

        ok = recording_begin_run(recording, error) &&
             recording_add_samples(recording, samples, error) &&
             add_jobs(recording, jobs, run.wall_ns, error) &&
             recording_add_host_memory(recording, &host, error) &&
             (number > 0 || add_allocations(recording, allocations, run.wall_ns, error)) &&
             recording_commit_run(recording, &run, error);
    }
    recording_close(recording);
    return ok;
}

int main(int argc, char **argv)
{
    struct samples samples = {.count = argc >= 3 && argc <= 5 ? strtoul(argv[2], NULL, 10) : 0};
    uint64_t allocations = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
    uint64_t jobs = argc > 4 ? strtoul(argv[4], NULL, 10) : 0;
    struct rtfit_error error;
    bool ok = (samples.count > 0 ||
               FAIL(&error, "usage: make-recording FILE SAMPLES [ALLOCATIONS [JOBS]]")) &&
              ARRAY_RESERVE(&samples, samples.count, &error) &&
              write_runs(argv[1], &samples, allocations, jobs, &error);

    free(samples.items);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return !ok;
}
