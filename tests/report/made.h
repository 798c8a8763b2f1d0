/* Recordings of a made-up program whose every figure can be worked out by hand. */
#ifndef REPORT_MADE_H
#define REPORT_MADE_H

#include "base/clock.h"
#include "support/test.h"

#define MIB (UINT64_C(1) << 20)
#define SAMPLE_NS (100 * NS_PER_US)

/*
 * Left as zeros, it is ten runs of "./app" of 100 ms, with 100 reads and 50 writes of 64 bytes in
 * each of 1,000 samples, 10 MiB of host memory, and one CUDA buffer of 8 MiB from make_frame.
 */
struct made {
    const char *command;
    const char *event;
    size_t runs;
    size_t samples;
    /* Run N, from 0, has N times this many more reads in each sample. */
    uint64_t drift;
    /* More reads in each of the samples from `burst_at`, of every run or of the last alone. */
    uint64_t burst_reads;
    size_t burst_at;
    size_t burst_samples;
    bool bursts_once;

    /* A second buffer, which lives for one microsecond in the middle of the last run. */
    uint64_t brief_bytes;
    /* The stack of the 8 MiB buffer. */
    const char *site;
    uint64_t lost_events;
    /* A kernel that reads this many sectors from that buffer in each of two launches. */
    const char *kernel;
    uint64_t sectors;
    bool no_traffic;
    bool no_memory;
    bool emulated;
};

void make_recording(const char *path, struct made made);

/* A plan that holds, for a task "lanes" with the recording app.rtfit, with `more` YAML after it. */
void write_plan(const char *path, const char *response, const char *more);
/* What verify saves for the default recording at 500ev, where its longest run took that long. */
void write_measurements(const char *path, uint64_t longest_ns);

#endif
