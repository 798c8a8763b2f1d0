/* A run of the original kernels, whose launches have times and take their counts from elsewhere. */
#ifndef TARGET_GPU_TIMED_RUN_H
#define TARGET_GPU_TIMED_RUN_H

#include "recording/commands.h"
#include "target/gpu/counted_run.h"

/* Sectors that kernels ask of the cache. */
extern const struct traffic_source gpu_traffic_source;

/* Notes what the traffic leaves out, in a recording that has no run yet. */
bool timed_runs_describe(const struct counted_run *counted, struct recording *recording,
                         struct rtfit_error *error);

/*
 * Stores the launches of a session that has ended, in the recording's open run. It adds those
 * that have both times and traffic to `commands`.
 */
bool timed_run_store(const struct gpu_session *session, const struct counted_run *counted,
                     uint64_t start_ns, uint64_t wall_ns, struct recording *recording,
                     struct commands *commands, struct rtfit_error *error);

#endif
