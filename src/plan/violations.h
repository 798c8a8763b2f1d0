/* The requirements that a system does not meet: which, by how much, and what would cure each. */
#ifndef PLAN_VIOLATIONS_H
#define PLAN_VIOLATIONS_H

#include "plan/resources.h"

/* The plan has its figures. */
bool plan_add_violations(struct plan *plan, struct resources *resources, struct rtfit_error *error);

#endif
