/* The settings and figures of a plan, from the levels that its resources were given. */
#ifndef PLAN_FIGURES_H
#define PLAN_FIGURES_H

#include "plan/resources.h"

/* Fills all of the plan but its violations, its assumptions and `holds`. */
bool plan_add_figures(struct plan *plan, struct resources *resources, struct rtfit_error *error);

/* The memory that is known to be taken, even where some task's is not recorded. */
uint64_t counted_memory_bytes(const struct system *system);

#endif
