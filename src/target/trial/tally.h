/* Holds the jobs of one task against what the plan says of them. For this folder alone. */
#ifndef TARGET_TRIAL_TALLY_H
#define TARGET_TRIAL_TALLY_H

#include "recording/jobs.h"
#include "target/trial/trial.h"

struct task_outcome task_outcome_of(const struct plan_task *task, bool has_jobs);

/*
 * Adds the jobs that count and were released before `stop_ns`. `samples` has the task's own reads,
 * on the jobs' clock, or is NULL.
 */
bool tally_jobs(struct task_outcome *outcome, const struct jobs *jobs, uint64_t stop_ns,
                const struct samples *samples, struct rtfit_error *error);

/* Fails where the task had no job. */
bool tally_close(struct task_outcome *outcome, struct rtfit_error *error);

#endif
