/* From a system to its plan (docs/plan.md). */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "plan/system.h"

/*
 * Every task has its evidence. A system that is infeasible is no failure: its plan does not hold.
 * The plan needs nothing of the system afterwards. Release it whether or not this succeeds.
 */
bool plan_make(const struct system *system, struct plan *plan, struct rtfit_error *error);

#endif
