/* Choosing budgets: the smallest that meets a deadline, or a range worth looking at. */
#ifndef BANDWIDTH_BUDGET_SEARCH_H
#define BANDWIDTH_BUDGET_SEARCH_H

#include "bandwidth/predictor.h"

#define MAX_USEFUL_BUDGETS 8

/* A budget that no run can use up. */
uint64_t ample_budget(const struct predictor *predictor);

/* The budget that meets the deadline where one event fewer does not, or NOT_RECORDED for none. */
bool smallest_budget(struct predictor *predictor, enum basis basis, uint64_t deadline_ns,
                     uint64_t *budget_events, struct rtfit_error *error);

/* Rising round numbers, from a quarter of the mean rate to one that never binds. How many. */
size_t useful_budgets(const struct predictor *predictor, uint64_t budgets[MAX_USEFUL_BUDGETS]);

#endif
