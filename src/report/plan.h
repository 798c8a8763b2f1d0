/* A plan, for people and for programs. */
#ifndef REPORT_PLAN_H
#define REPORT_PLAN_H

#include "plan/plan.h"
#include "report/json.h"

bool plan_print_text(const struct plan *plan, FILE *out, struct rtfit_error *error);

/* NULL where memory ran out. */
json_t *plan_json(const struct plan *plan);

#endif
