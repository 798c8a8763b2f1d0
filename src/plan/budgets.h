/* A group's deadlines at its resources' levels, and the smallest levels that meet them. */
#ifndef PLAN_BUDGETS_H
#define PLAN_BUDGETS_H

#include "plan/resources.h"
#include "plan/response.h"

/* Sets the costs in the group's schedule to those at the resources' present levels. */
bool group_set_costs(struct resources *resources, struct group *group, struct rtfit_error *error);

/* The same, at the highest levels that are allowed. */
bool group_set_least_costs(struct resources *resources, struct group *group,
                           struct rtfit_error *error);

bool group_has_given_budget(const struct resources *resources, const struct group *group);

/* Sets each level and `smallest`, or where none meets the deadlines, the levels of the mean rate.
 */
bool group_find_smallest(struct resources *resources, struct group *group,
                         struct rtfit_error *error);

/* For a group that misses a deadline: lowers its levels as far as no miss grows or is added. */
bool group_trim(struct resources *resources, struct group *group, struct rtfit_error *error);

#endif
