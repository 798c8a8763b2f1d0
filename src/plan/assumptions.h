/* What a plan rests on and cannot check. */
#ifndef PLAN_ASSUMPTIONS_H
#define PLAN_ASSUMPTIONS_H

#include "plan/resources.h"

bool plan_add_assumptions(struct plan *plan, const struct resources *resources,
                          struct rtfit_error *error);

#endif
