/* How much memory a task takes: the total of `rtfit footprint`, or the system file's figure. */
#ifndef PLAN_TASK_MEMORY_H
#define PLAN_TASK_MEMORY_H

#include "plan/system.h"

/* Fills the memory part of the task's evidence. */
bool task_memory_estimate(struct system *system, struct system_task *task,
                          struct recording *const *recordings, size_t count,
                          struct rtfit_error *error);

#endif
