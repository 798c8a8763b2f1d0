/* Running prepared launches that the driver is given together: one kernel, or a graph's. */
#ifndef GPU_RUNTIME_BATCH_H
#define GPU_RUNTIME_BATCH_H

#include "inject/gpu-runtime/launch.h"

/* Those of its launches that have no instance are passed over. */
struct batch {
    struct launch *launches;
    size_t count;
    CUstream stream;
    /* The call that starts them all, and its argument that names what is to run. */
    const struct call *call;
    size_t argument;
    void *patched;
    /* That of the launches that send records. */
    struct channel *channel;
    uint64_t stray_records;
};

/* Runs the patched code to its end. Where this fails, nothing has run. */
bool batch_run(struct batch *batch, struct rtfit_error *error);
void batch_refuse(struct batch *batch, const char *reason);

/*
 * While another thread captures a graph, the driver forbids every thread to wait or allocate,
 * unless it is in this mode. Give what the first returns to the second.
 */
CUstreamCaptureMode capture_mode_relax(void);
void capture_mode_restore(CUstreamCaptureMode mode);
/* Then a launch only adds a node to a graph. */
bool stream_is_capturing(CUstream stream);

#endif
