/*
 * Response times under fixed priorities and budgets. docs/plan-method.md has the argument.
 * Every time grows with every cost, so costs that are too low give times that are too low.
 */
#ifndef PLAN_RESPONSE_H
#define PLAN_RESPONSE_H

#include "plan/schedule.h"

/* Whether every task meets its deadline at the costs that are set. If not, no response is valid. */
bool schedule_holds(struct schedule *schedule);
/* Sets every response, however far beyond its deadline. */
void schedule_respond(struct schedule *schedule);

#endif
