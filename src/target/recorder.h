/* Runs a program several times, and stores each run's traffic and memory as it finishes. */
#ifndef TARGET_RECORDER_H
#define TARGET_RECORDER_H

#include "target/accelerator/capture.h"
#include "target/counter/counter.h"
#include "target/cpus.h"
#include "target/jobs/watcher.h"
#include "target/trace/tracer.h"

struct record_plan {
    struct invocation invocation;
    struct counter *counter;
    const struct placement *placement;
    struct trace_options trace;
    struct job_options jobs;
    /* A thrasher that is running, or NULL. */
    const struct thrasher *beside;
    uint64_t warmup_runs;
    uint64_t runs;
    uint64_t interval_ns;
    /* A non-zero exit status is the program's normal one. */
    bool any_status;
    /* Whose commands are recorded. With no counter, the traffic is theirs. */
    enum capture_kind accelerator;
};

/* Stops early, and succeeds, at an interrupt. The runs committed so far stay in every case. */
bool record_runs(const struct record_plan *plan, struct recording *recording,
                 struct rtfit_error *error);

#endif
