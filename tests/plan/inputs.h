/* Inputs for `rtfit plan` whose figures can be worked out by hand. */
#ifndef PLAN_INPUTS_H
#define PLAN_INPUTS_H

#include "base/clock.h"
#include "recording/commands.h"
#include "support/test.h"

/* An event in each 1 ms period is 64 kB/s, and with its half a write 0.0096% of the DRAM. */
#define BOARD                                                                           \
    "board: {saturation: 97%, partitioned_cache: true, cpu: {fills_dram_at: 1GB/s,"     \
    " writes_per_read: 0.5}, accelerators: {gpu: {fills_dram_at: 4GB/s, gate: opencl}," \
    " npu: {fills_dram_at: 500MB/s, qos: {clock: 409.6MHz, transfer: 64B}}}}\n"
/* The first two lines of a system file. */
#define HEAD BOARD "margin: 0%\n"

/* Enters the scratch folder, and writes 10ms, 30ms and 100ms: perf files of 100 events a 100 us. */
int write_steady_runs(void **state);

/* One run of 10 ms with 100 reads in each 100 us. */
struct recipe {
    /* By default, measured reads. */
    struct traffic_source source;
    /* Keys and values in turn. */
    const char *properties[5];
    /* CPU time, for each 100 of wall time. */
    uint64_t busy_percent;
    /* An OpenCL command from 2 to 6 ms that reads this much. */
    uint64_t command_bytes;
    /* One job from the start, of this length. */
    uint64_t job_ns;
};

void write_recording(const char *path, struct recipe recipe);

/* Writes system.yaml, and plans it with --json. */
json_t *plan_of(int status, const char *system);

#endif
