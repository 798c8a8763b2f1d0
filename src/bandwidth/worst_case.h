/* The longest that any behaviour inside an envelope can take under regulation, exactly. */
#ifndef BANDWIDTH_WORST_CASE_H
#define BANDWIDTH_WORST_CASE_H

#include "bandwidth/envelope.h"
#include "bandwidth/supply.h"

/* It includes one period for the start, which may find the budget spent. */
bool worst_case(const struct envelope *envelope, const struct supply *supply, uint64_t *time_ns,
                struct rtfit_error *error);

#endif
