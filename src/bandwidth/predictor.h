/* The four figures of a program's run time under a budget (docs/method.md). */
#ifndef BANDWIDTH_PREDICTOR_H
#define BANDWIDTH_PREDICTOR_H

#include "bandwidth/envelope.h"

/* With fewer, the runs' spread says too little for a margin that a deadline can rest on. */
#define MIN_RUNS_FOR_MARGIN 10

/* What stays the same from one budget to the next. */
struct prediction_terms {
    uint64_t period_ns;
    uint64_t write_budget_events;
    struct overhead overhead;
    /* NOT_RECORDED to take the margin from the runs' spread. */
    uint64_t margin_ppm;
};

struct prediction {
    uint64_t budget_events;
    uint64_t typical_ns;
    uint64_t worst_run_ns;
    uint64_t bound_ns;
    uint64_t envelope_ns;
    /* The slowest run breaks the bound that the others give without it. */
    bool fails_leave_one_out;
    /* How far chance moves the bound: the range of the worst cases, and a margin taken from it. */
    uint64_t spread_ns;
};

struct predictor {
    /* Borrowed. */
    const struct samples *runs;
    size_t run_count;
    uint64_t sample_count;
    struct prediction_terms terms;
    struct envelope of_all;
    struct envelope *of_run;
    /* The runs' own lengths, and their worst cases at the last budget, both sorted. */
    uint64_t *isolated_ns;
    uint64_t *regulated_ns;
};

/* There is at least one run. Release the predictor whether or not this succeeds. */
bool predictor_init(struct predictor *predictor, const struct samples *runs, size_t run_count,
                    const struct prediction_terms *terms, struct rtfit_error *error);
void predictor_release(struct predictor *predictor);

bool predictor_predict(struct predictor *predictor, uint64_t budget_events,
                       struct prediction *prediction, struct rtfit_error *error);

/* The figures that a deadline can be held against. */
enum basis {
    BASIS_BOUND,
    BASIS_ENVELOPE,
};

/* One figure of predictor_predict, for less work. */
bool predictor_figure(struct predictor *predictor, uint64_t budget_events, enum basis basis,
                      uint64_t *time_ns, struct rtfit_error *error);

/* The longest of the runs' worst cases, with its margin. Both arrays are sorted. */
uint64_t bound_of_runs(uint64_t *regulated_ns, uint64_t *isolated_ns, size_t count,
                       uint64_t margin_ppm);

/* The most reads of any run. */
uint64_t predictor_total_reads(const struct predictor *predictor);

#endif
