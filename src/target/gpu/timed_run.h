/* A run of the original kernels, whose launches have times and take their counts from elsewhere. */
#ifndef TARGET_GPU_TIMED_RUN_H
#define TARGET_GPU_TIMED_RUN_H

#include "recording/traffic.h"
#include "target/gpu/counted_run.h"

/* Sectors that kernels ask of the cache. */
extern const struct traffic_source gpu_traffic_source;

/* Describes the traffic in a recording that has no run yet. */
bool timed_runs_describe(const struct counted_run *counted, struct recording *recording,
                         struct rtfit_error *error);

/*
 * Stores the launches of a session that has ended, in the recording's open run. It fills the empty
 * `samples`, with one for each stretch of time in which kernels ran and each in which none did.
 */
bool timed_run_store(const struct gpu_session *session, const struct counted_run *counted,
                     uint64_t start_ns, uint64_t wall_ns, struct recording *recording,
                     struct samples *samples, struct rtfit_error *error);

#endif
