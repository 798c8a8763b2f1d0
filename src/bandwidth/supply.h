/* What each period of a regulation leaves for the task, once the regulator has had its share. */
#ifndef BANDWIDTH_SUPPLY_H
#define BANDWIDTH_SUPPLY_H

#include "bandwidth/budget.h"

struct supply {
    uint64_t period_ns;
    /* Of the task's own time, in a period with no stall. At least 1. */
    uint64_t progress_ns;
    /* At least 1 each. */
    uint64_t events[CHANNELS];
};

/* Fails where the regulator would leave nothing. */
bool supply_of(const struct regulation *regulation, struct overhead overhead, struct supply *supply,
               struct rtfit_error *error);

#endif
