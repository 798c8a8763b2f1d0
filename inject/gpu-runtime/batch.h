/* Launches that the driver is given together: one kernel, or a graph's. */
#ifndef GPU_RUNTIME_BATCH_H
#define GPU_RUNTIME_BATCH_H

#include "inject/gpu-runtime/launch.h"

/* Those of its launches that have no instance run as they are. */
struct batch {
    CUstream stream;
    /* From batch_arm on: that of the prepared launches, and of those that send records. */
    struct context *context;
    struct channel *channel;
    const struct rtfit_device_control *control;
    uint64_t stray_records;
    size_t count;
    struct launch launches[];
};

/* With zeroed launches. NULL where memory has run out. */
struct batch *batch_make(size_t count, CUstream stream);
void batch_refuse(struct batch *batch, const char *reason);

/* These queue what comes before the patched code in its stream, and after it. Neither waits. */
bool batch_arm(struct batch *batch, struct rtfit_error *error);
bool batch_queue_results(struct batch *batch, struct rtfit_error *error);
/* Once the results have arrived. */
void batch_take_results(struct batch *batch);

/* Each ends its launches and frees it. The second first makes the program's own call. */
void batch_end(struct batch *batch);
CUresult batch_run_original(struct batch *batch, const struct call *call);

/*
 * While another thread captures a graph, the driver forbids every thread to wait or allocate,
 * unless it is in this mode. Give what the first returns to the second.
 */
CUstreamCaptureMode capture_mode_relax(void);
void capture_mode_restore(CUstreamCaptureMode mode);
/* Then a launch only adds a node to a graph. */
bool stream_is_capturing(CUstream stream);

#endif
