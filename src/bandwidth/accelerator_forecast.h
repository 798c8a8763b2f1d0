/* The whole answer of `predict` for an accelerator: the limits to look at, and the verdict. */
#ifndef BANDWIDTH_ACCELERATOR_FORECAST_H
#define BANDWIDTH_ACCELERATOR_FORECAST_H

#include "bandwidth/forecast.h"
#include "bandwidth/phased.h"

/* Zero asks nothing. One of the first three says what limits the accelerator. */
struct accelerator_request {
    /* On the board. */
    const char *name;
    struct limiter qos;
    bool gate;
    /* 0 for the board's, or else the default. */
    uint64_t gate_latency_ns;
    struct budget_list budgets;
    /* One more setting to look at, unless both are zeros. */
    struct qos_channel registers[CHANNELS];
};

struct accelerator_forecast {
    /* Its predictions are those of `limits`, and its smallest budget is not used. */
    struct forecast base;
    const char *name;
    struct limiter limiter;
    struct phased_profile profile;
    uint64_t cpu_events;
    struct accelerator_limit limits[MAX_BUDGETS];
    struct phased_demand demands[MAX_BUDGETS];
    /* With a deadline that can be passed. */
    bool has_smallest;
    struct accelerator_limit smallest;
};

bool accelerator_is_requested(const struct accelerator_request *request);

/*
 * `terms` has the CPU's budget, or where no CPU was recorded it may have the accelerator's. Like
 * forecast_make, this changes the workload.
 */
bool accelerator_forecast_make(struct workload *workload, const struct forecast_request *terms,
                               const struct accelerator_request *request,
                               struct accelerator_forecast *forecast, struct rtfit_error *error);

#endif
