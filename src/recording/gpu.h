/* The GPU evidence of a run: its launches, and what they asked of the cache. */
#ifndef RECORDING_GPU_H
#define RECORDING_GPU_H

#include "recording/recording.h"

/* What --event takes, and what the recording calls its events. */
#define GPU_EVENT "gpu"
#define GPU_READ_EVENT "gpu-sector-reads"
#define GPU_WRITE_EVENT "gpu-sector-writes"
/* Why some launch's traffic is missing. A recording that has this predicts nothing. */
#define PROPERTY_MISSING_TRAFFIC "missing_traffic"

/* All four are NOT_RECORDED where the launch was not counted. */
struct gpu_traffic {
    uint64_t read_sectors;
    uint64_t read_bytes;
    uint64_t written_sectors;
    uint64_t written_bytes;
};

/* A kernel, or a whole graph. */
struct gpu_launch {
    uint64_t sequence;
    uint64_t process;
    /* Since the run began. */
    uint64_t start_ns;
    uint64_t end_ns;
    /* Its place in the run that was counted, from 0, or NOT_RECORDED. */
    uint64_t counted;
    struct gpu_traffic traffic;
    const char *kernel;
    /* The opcodes of accesses that are not in the traffic, or why there is none, or "". */
    const char *uncounted;
};

/* One kernel's traffic to one buffer, in the run that was counted. */
struct gpu_buffer_traffic {
    uint64_t counted;
    /* From 1 in the order of allocation, its size, and from recording_add_site. */
    uint64_t buffer;
    uint64_t bytes;
    uint64_t site;
    struct gpu_traffic traffic;
    const char *kernel;
};

/* These add to the run that is open. */
bool recording_add_gpu_launch(struct recording *recording, const struct gpu_launch *launch,
                              struct rtfit_error *error);
bool recording_add_gpu_buffer(struct recording *recording, const struct gpu_buffer_traffic *buffer,
                              struct rtfit_error *error);

#endif
