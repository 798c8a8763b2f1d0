/* The whole answer of `predict`: which budgets to look at, their figures, and the verdict. */
#ifndef BANDWIDTH_FORECAST_H
#define BANDWIDTH_FORECAST_H

#include "bandwidth/board.h"
#include "bandwidth/curve.h"
#include "bandwidth/workload.h"

#define MAX_BUDGETS 64

struct budget_list {
    struct budget items[MAX_BUDGETS];
    size_t count;
};

bool budget_list_add(struct budget_list *list, const char *text, struct rtfit_error *error);
/* "bound" or "envelope". */
bool basis_parse(const char *text, enum basis *basis, struct rtfit_error *error);

struct forecast_request {
    struct budget_list budgets;
    struct budget write_budget;
    uint64_t period_ns;
    /* 0 for none. */
    uint64_t deadline_ns;
    enum basis basis;
    /* NOT_RECORDED to take it from the runs' spread. */
    uint64_t margin_ppm;
    struct board board;
    /* Filled too, unless it is NULL. */
    struct budget_curve *curve;
};

enum overhead_source {
    OVERHEAD_FROM_BOARD,
    OVERHEAD_FROM_RECORDING,
    OVERHEAD_UNKNOWN,
};

enum verdict {
    VERDICT_NO_DEADLINE,
    VERDICT_HOLDS,
    /* A budget that was asked about misses it, and a larger one would not. */
    VERDICT_BUDGET_TOO_SMALL,
    VERDICT_NO_BUDGET_SUFFICES,
    VERDICT_TOO_FEW_RUNS,
    VERDICT_COUNTER_NEVER_MOVED,
};

struct forecast {
    /* Borrowed. */
    const struct workload *workload;
    const struct forecast_request *request;

    struct prediction_terms terms;
    enum overhead_source overhead_source;
    /* Of the runs as they were recorded. */
    uint64_t isolated_ns;
    uint64_t longest_isolated_ns;
    uint64_t median_events[CHANNELS];

    struct prediction predictions[MAX_BUDGETS];
    size_t prediction_count;

    enum verdict verdict;
    /* With a deadline: the smallest budget that meets it, and the figure with no limit at all. */
    uint64_t smallest_budget_events;
    uint64_t unlimited_ns;
};

/* Applies the board to `workload`, so it can be used for one forecast only. */
bool forecast_make(struct workload *workload, const struct forecast_request *request,
                   struct forecast *forecast, struct rtfit_error *error);

/* Two of its steps: the runs and the terms; and the verdict, from the rows and unlimited_ns. */
bool forecast_begin(struct workload *workload, const struct forecast_request *request,
                    struct forecast *forecast, struct rtfit_error *error);
enum verdict forecast_verdict(const struct forecast *forecast);

/* The figure that the deadline is held against. */
uint64_t forecast_figure(const struct forecast *forecast, const struct prediction *prediction);
/* There is no deadline, or it is met. */
bool forecast_holds(const struct forecast *forecast);
bool forecast_margin_is_sound(const struct forecast *forecast);

#endif
