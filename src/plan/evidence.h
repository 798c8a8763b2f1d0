/* From a task's recordings to its evidence, and the refusal of what a plan cannot rest on. */
#ifndef PLAN_EVIDENCE_H
#define PLAN_EVIDENCE_H

#include "plan/system.h"

/* Takes all of the task's recordings, once. They may be closed afterwards. */
bool evidence_gather(struct system *system, struct system_task *task,
                     struct recording *const *recordings, size_t count, struct rtfit_error *error);

/* Of the traffic on the task's CPUs and on its accelerator: the weaker. */
enum evidence evidence_of_task(const struct system_task *task);

/* The first task that runs on a CPU, whose event all such tasks count, or NULL. */
const struct system_task *first_cpu_task(const struct system *system);

#endif
