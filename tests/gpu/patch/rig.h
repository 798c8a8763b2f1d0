/* Runs kernels, patched or not, on the executor. There is one device, and one image on it. */
#ifndef GPU_PATCH_RIG_H
#define GPU_PATCH_RIG_H

#include <jansson.h>

#include "../executor/executor.h"
#include "../workloads/workloads.h"
#include "sample.h"

#define RIG_FIRST_PROBE 1000

/* The three buffers are every kernel's parameters, with `problem->n`. */
struct rig {
    struct problem *problem;
    uint64_t a, b, out;
    uint64_t *counters;
    struct rtfit_device_control *control;
    struct rtfit_ring_header *ring;
    uint32_t ring_capacity;
    struct rtfit_rewrite_binding binding;
    struct program *program;
    bool logs_accesses;
    /* The executor's own, for the last launch. */
    json_t *counts;
    char *accesses;
};

/* All of these fail the test where they fail. */
void rig_open(struct rig *rig, uint32_t ring_capacity);
void rig_close(struct rig *rig);
void rig_load(struct rig *rig, const struct sample *sample);
void rig_load_rewrite(struct rig *rig, const struct rtfit_rewrite *rewrite);

/* Fills the inputs, and clears the output, the counters and the channel. */
void rig_prepare(struct rig *rig, const struct workload *workload);
void rig_launch(struct rig *rig, const struct workload *workload);

struct rtfit_record *rig_record_at(const struct rig *rig, uint64_t position);

#endif
