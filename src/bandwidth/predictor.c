#include "bandwidth/predictor.h"

#include <stdlib.h>

#include "bandwidth/replay.h"
#include "bandwidth/worst_case.h"

#define MILLION 1000000

bool predictor_init(struct predictor *predictor, const struct samples *runs, size_t run_count,
                    const struct prediction_terms *terms, struct rtfit_error *error)
{
    size_t channels = terms->write_budget_events == UNLIMITED_EVENTS ? 1 : CHANNELS;

    *predictor = (struct predictor){
        .runs = runs,
        .run_count = run_count,
        .terms = *terms,
        .of_run = calloc(run_count, sizeof(*predictor->of_run)),
        .isolated_ns = calloc(run_count, sizeof(*predictor->isolated_ns)),
        .regulated_ns = calloc(run_count, sizeof(*predictor->regulated_ns)),
    };
    if (!predictor->of_run || !predictor->isolated_ns || !predictor->regulated_ns)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < run_count; i++) {
        predictor->isolated_ns[i] = last_sample(&runs[i])->wall_ns;
        if (!envelope_build(&runs[i], 1, channels, &predictor->of_run[i], error))
            return false;
    }
    sort_u64(predictor->isolated_ns, run_count);
    return envelope_build(runs, run_count, channels, &predictor->of_all, error);
}

void predictor_release(struct predictor *predictor)
{
    for (size_t i = 0; predictor->of_run && i < predictor->run_count; i++)
        envelope_release(&predictor->of_run[i]);
    envelope_release(&predictor->of_all);
    free(predictor->of_run);
    free(predictor->isolated_ns);
    free(predictor->regulated_ns);
    *predictor = (struct predictor){0};
}

static bool supply_at(const struct predictor *predictor, uint64_t budget_events,
                      struct supply *supply, struct rtfit_error *error)
{
    const struct prediction_terms *terms = &predictor->terms;
    struct regulation regulation = {terms->period_ns, {budget_events, terms->write_budget_events}};

    return supply_of(&regulation, terms->overhead, supply, error);
}

static bool worst_case_of_each_run(struct predictor *predictor, const struct supply *supply,
                                   struct rtfit_error *error)
{
    for (size_t i = 0; i < predictor->run_count; i++) {
        if (!worst_case(&predictor->of_run[i], supply, &predictor->regulated_ns[i], error))
            return false;
    }
    sort_u64(predictor->regulated_ns, predictor->run_count);
    return true;
}

/* The longest minus the median. */
static uint64_t spread_of(uint64_t *sorted_ns, size_t count)
{
    return sorted_ns[count - 1] - median_u64(sorted_ns, count);
}

/*
 * A tight budget hides differences in speed between the recorded runs, but a slower run would still
 * be slower, so the isolated spread is a floor.
 */
uint64_t bound_of_runs(uint64_t *regulated_ns, uint64_t *isolated_ns, size_t count,
                       uint64_t margin_ppm)
{
    uint64_t worst_ns = regulated_ns[count - 1];
    uint64_t margin_ns = max_u64(spread_of(regulated_ns, count), spread_of(isolated_ns, count));

    if (margin_ppm != NOT_RECORDED)
        margin_ns = scale_u64(worst_ns, margin_ppm, MILLION);
    return worst_ns + min_u64(margin_ns, INT64_MAX - worst_ns);
}

/* The bound from the `count` fastest runs. */
static uint64_t bound_from(struct predictor *predictor, size_t count)
{
    return bound_of_runs(predictor->regulated_ns, predictor->isolated_ns, count,
                         predictor->terms.margin_ppm);
}

bool predictor_predict(struct predictor *predictor, uint64_t budget_events,
                       struct prediction *prediction, struct rtfit_error *error)
{
    size_t count = predictor->run_count;
    struct supply supply;

    *prediction = (struct prediction){.budget_events = budget_events};
    if (!supply_at(predictor, budget_events, &supply, error))
        return false;
    for (size_t i = 0; i < count; i++)
        predictor->regulated_ns[i] = replay_regulated_ns(&predictor->runs[i], &supply);
    prediction->typical_ns = median_u64(predictor->regulated_ns, count);

    if (!worst_case_of_each_run(predictor, &supply, error))
        return false;
    prediction->worst_run_ns = predictor->regulated_ns[count - 1];
    prediction->bound_ns = bound_from(predictor, count);
    prediction->fails_leave_one_out =
        count > 2 && prediction->worst_run_ns > bound_from(predictor, count - 1) + supply.period_ns;
    return worst_case(&predictor->of_all, &supply, &prediction->envelope_ns, error);
}

bool predictor_figure(struct predictor *predictor, uint64_t budget_events, enum basis basis,
                      uint64_t *time_ns, struct rtfit_error *error)
{
    struct supply supply;

    if (!supply_at(predictor, budget_events, &supply, error))
        return false;
    if (basis == BASIS_ENVELOPE)
        return worst_case(&predictor->of_all, &supply, time_ns, error);
    if (!worst_case_of_each_run(predictor, &supply, error))
        return false;
    *time_ns = bound_from(predictor, predictor->run_count);
    return true;
}

uint64_t predictor_total_reads(const struct predictor *predictor)
{
    const struct staircase *upper = &predictor->of_all.upper[READS];

    return upper->items[upper->count - 1].events;
}
