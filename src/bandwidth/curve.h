/* Run time against budget: predictions from a tight budget to one that never binds. */
#ifndef BANDWIDTH_CURVE_H
#define BANDWIDTH_CURVE_H

#include "bandwidth/predictor.h"

/* Zero is empty. */
struct budget_curve {
    /* Budgets that it must pass through, added before it is filled. */
    ARRAY_OF(uint64_t) wanted;
    /* By rising budget. */
    ARRAY_OF(struct prediction) points;
};

/* It also passes through the `known` predictions, which are not computed again. */
bool budget_curve_fill(struct budget_curve *curve, struct predictor *predictor,
                       const struct prediction *known, size_t known_count,
                       struct rtfit_error *error);
/* Adds a point in its place, unless there is one at that budget. */
bool budget_curve_add(struct budget_curve *curve, struct prediction point,
                      struct rtfit_error *error);
void budget_curve_release(struct budget_curve *curve);

#endif
