/*
 * Pairs markers into jobs. An end closes its own thread's innermost job, or else the oldest open
 * job of its process, or else of any. A marker with no partner still makes a job, the longest that
 * it could stand for, and flags it.
 */
#ifndef TARGET_JOBS_PAIRING_H
#define TARGET_JOBS_PAIRING_H

#include "recording/jobs.h"
#include "target/jobs/marker_log.h"

/* Fills the empty `jobs` for a run that began at `start_ns` and lasted `wall_ns`, at least 1. */
bool pair_markers(const struct markers *markers, uint64_t start_ns, uint64_t wall_ns,
                  struct jobs *jobs, struct rtfit_error *error);

/* Flags the first `count` of those that count. */
void flag_warmup_jobs(struct jobs *jobs, uint64_t count);

#endif
