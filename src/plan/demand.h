/* What one task's job costs under any budgets. A search asks often, so answers are remembered. */
#ifndef PLAN_DEMAND_H
#define PLAN_DEMAND_H

#include "bandwidth/phased.h"
#include "plan/schedule.h"

struct job_budgets {
    /* The least of its CPUs'. UNLIMITED_EVENTS where there is no such budget. */
    uint64_t events[CHANNELS];
    /* Its accelerator's limit, and a number that names that limit. */
    struct accelerator_limit limit;
    uint64_t level;
};

struct demand {
    const struct system_task *task;
    enum basis basis;
    enum arbitration arbitration;
    struct prediction_terms terms;
    /* The first for a task on CPUs alone, and the second for any other. */
    struct predictor predictor;
    struct phased_predictor phased;
    /* Of the task's samples: the most of any job, and that with its margin. */
    struct sample most;
    struct sample with_margin;
    ARRAY_OF(struct known_cost) known;
};

/*
 * `limiter` and `charges` are as for phased_init, and NULL without an accelerator. Release the
 * demand whether or not this succeeds.
 */
bool demand_init(struct demand *demand, const struct system *system, const struct system_task *task,
                 struct overhead overhead, const struct limiter *limiter,
                 const struct charges *charges, struct rtfit_error *error);
void demand_release(struct demand *demand);

/* The cost at `high` where the two are equal, and else no more than any cost between them. */
bool demand_least_cost(struct demand *demand, const struct job_budgets *low,
                       const struct job_budgets *high, struct job_cost *cost,
                       struct rtfit_error *error);

#endif
