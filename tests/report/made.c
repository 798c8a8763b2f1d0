#include "made.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "recording/commands.h"
#include "recording/gpu.h"
#include "recording/memory.h"

static struct rtfit_error error;

static struct run_info add_samples(struct recording *recording, const struct made *made, size_t run,
                                   const struct traffic_source *source)
{
    struct samples samples = {calloc(made->samples, sizeof(struct sample)), made->samples};
    bool bursts = !made->bursts_once || run + 1 == made->runs;
    struct sample total = {0};

    assert_non_null(samples.items);
    for (size_t i = 0; i < made->samples; i++) {
        total.wall_ns += SAMPLE_NS;
        total.reads += 100 + run * made->drift;
        total.writes += 50;
        if (bursts && i >= made->burst_at && i < made->burst_at + made->burst_samples)
            total.reads += made->burst_reads;
        samples.items[i] = total;
    }
    struct run_info info = run_of_samples(source, &samples, false);

    assert_ok(recording_add_samples(recording, &samples, &error), error);
    free(samples.items);
    return info;
}

static void add_call(struct recording *recording, uint64_t time_ns, uint64_t address,
                     uint64_t bytes, uint64_t site)
{
    struct allocation_event event = {time_ns,
                                     .process = 1,
                                     .action = bytes ? ALLOCATION_MADE : ALLOCATION_FREED,
                                     .api = API_CUDA,
                                     .kind = MEMORY_DEVICE,
                                     .address = address,
                                     .bytes = bytes,
                                     .site = site,
                                     .observed_reserved_bytes = NOT_RECORDED};

    assert_ok(recording_add_allocation(recording, &event, &error), error);
}

static void add_memory(struct recording *recording, const struct made *made, size_t run,
                       uint64_t site)
{
    const struct host_memory host = {.heap_bytes = 10 * MIB};
    uint64_t wall_ns = made->samples * SAMPLE_NS;

    add_call(recording, 1000, 0x1000, 8 * MIB, site);
    if (made->brief_bytes && run + 1 == made->runs) {
        assert_ok(
            recording_add_site(recording, "scratch at app.c:40\nmain at app.c:9", &site, &error),
            error);
        add_call(recording, wall_ns / 2 + 1000, 0x2000, made->brief_bytes, site);
        add_call(recording, wall_ns / 2 + 2000, 0x2000, 0, 0);
    }
    add_call(recording, wall_ns - 1000, 0x1000, 0, 0);
    assert_ok(recording_add_host_memory(recording, &host, &error), error);
    if (made->lost_events)
        assert_ok(recording_add_gap(recording,
                                    &(struct memory_gap){made->lost_events, "it was full"}, &error),
                  error);
}

static void add_launches(struct recording *recording, const struct made *made, size_t run,
                         uint64_t site)
{
    const struct gpu_traffic traffic = {made->sectors, 32 * made->sectors, 10, 320};

    for (uint64_t i = 0; i < 2; i++) {
        uint64_t start_ns = (1 + 3 * i) * NS_PER_MS;
        struct gpu_launch launch = {i, 1,       start_ns,     start_ns + NS_PER_MS,
                                    i, traffic, made->kernel, ""};
        struct gpu_buffer_traffic buffer = {i, 1, 8 * MIB, site, traffic, made->kernel};
        struct accelerator_command command = {.queued_ns = start_ns,
                                              .start_ns = start_ns,
                                              .end_ns = launch.end_ns,
                                              .read_bytes = traffic.read_bytes,
                                              .written_bytes = traffic.written_bytes};

        assert_ok(recording_add_gpu_launch(recording, &launch, &error) &&
                      recording_add_command(recording, &command, made->kernel, &error) &&
                      (run > 0 || recording_add_gpu_buffer(recording, &buffer, &error)),
                  error);
    }
}

static void set_text(struct recording *recording, const char *key, const char *value)
{
    assert_ok(recording_set_text(recording, key, value, &error), error);
}

void make_recording(const char *path, struct made made)
{
    struct traffic_source source = {made.emulated ? EVIDENCE_MODELLED : EVIDENCE_MEASURED,
                                    made.emulated, "", "r18", 64};
    struct recording *recording;

    made.runs = made.runs ? made.runs : 10;
    made.samples = made.samples ? made.samples : 1000;
    snprintf(source.read_event, sizeof(source.read_event), "%s", made.event ? made.event : "r17");
    unlink(path);
    assert_ok(recording_create(path, path, &recording, &error), error);
    set_text(recording, "command", made.command ? made.command : "./app");
    set_text(recording, "architecture", "aarch64");
    set_text(recording, "regulator_overhead_ns", "0");
    if (!made.no_traffic)
        assert_ok(recording_set_traffic_source(recording, &source, &error), error);
    if (!made.no_memory)
        set_text(recording, PROPERTY_TRACED_APIS, "cuda");
    if (made.kernel)
        set_text(recording, PROPERTY_ACCELERATOR_EVENT, GPU_EVENT);
    for (size_t run = 0; run < made.runs; run++) {
        struct run_info info = {.wall_ns = made.samples * SAMPLE_NS};
        uint64_t site;

        assert_ok(recording_begin_run(recording, &error) &&
                      recording_add_site(recording,
                                         made.site ? made.site : "make_frame at app.c:12", &site,
                                         &error),
                  error);
        if (!made.no_traffic)
            info = add_samples(recording, &made, run, &source);
        if (!made.no_memory)
            add_memory(recording, &made, run, site);
        if (made.kernel)
            add_launches(recording, &made, run, site);
        assert_ok(recording_commit_run(recording, &info, &error), error);
    }
    recording_close(recording);
}

void write_plan(const char *path, const char *response, const char *more)
{
    char text[2048];

    snprintf(
        text, sizeof(text),
        "format: 1\nperiod: 1ms\nevent_size: 64B\nevidence: measured\n"
        "cpus: [{cpu: 0, budget: 500ev}]\n"
        "tasks:\n  - {name: lanes, cpus: [0], priority: 1, every: 250ms, alone: 201.1ms,\n"
        "     response: %s, evidence: measured, footprint: 18MiB, recordings: [app.rtfit]}\n"
        "masters:\n  - {name: CPU 0, kind: cpu, bandwidth: 32MB/s, utilization: 20%%}\n"
        "  - {name: cameras, kind: fixed, bandwidth: 80MB/s, utilization: 50%%, memory: 6MiB}\n"
        "dram_utilization: 70%%\nsaturation: 90%%\nmemory: 24MiB\nmemory_limit: 32MiB\n"
        "assumptions: [The cameras keep their rate.]\n%s\n",
        response, more);
    write_text_file(path, text);
}

void write_measurements(const char *path, uint64_t longest_ns)
{
    expect_status(
        0,
        "rtfit predict --json app.rtfit --budget 500ev | jq '.holds = true | "
        ".predictions[0].measured = {run_count: 3, median_ns: 100550000, longest_ns: %" PRIu64
        ", runs_over_bound: 0}' >%s",
        longest_ns, path);
}
