/*
 * A rewrite as it is loaded in one context, beside its original, with counters of its own. The two
 * share their __device__ variables. An instance serves one launch at a time.
 */
#ifndef GPU_RUNTIME_INSTANCES_H
#define GPU_RUNTIME_INSTANCES_H

#include "inject/gpu-runtime/code.h"
#include "inject/gpu-runtime/contexts.h"

struct constant_copy {
    CUdeviceptr from;
    CUdeviceptr to;
    size_t bytes;
};

struct instance {
    struct code *code;
    struct context *context;
    const struct rtfit_rewrite_info *info;
    /* NULL, with the failure, where it did not load. */
    CUmodule module;
    struct rtfit_error failure;
    bool busy;
    bool sends_records;
    /* The counters, and after them the control block unless it is the channel's. */
    CUdeviceptr counters;
    CUdeviceptr control;
    /* Both in pinned memory, because a copy to or from any other may wait for the stream. */
    uint64_t *host_counters;
    struct rtfit_device_control *host_control;
    uint32_t first_probe_number;
    ARRAY_OF(struct constant_copy) constants;
    struct instance *next;
};

/* Finds an idle one or loads one, and makes it busy. */
bool instance_take(struct code *code, const struct rtfit_rewrite_info *info,
                   struct context *context, struct instance **instance, struct rtfit_error *error);

/* Brings its __constant__ variables up to date, in the order of the stream. */
bool instance_copy_constants(const struct instance *instance, CUstream stream,
                             struct rtfit_error *error);

void instances_unload(const struct source *source);
/* For a context that has gone. */
void instances_forget_context(CUcontext context);

#endif
