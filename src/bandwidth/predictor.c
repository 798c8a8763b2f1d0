#include "bandwidth/predictor.h"

#include <stdlib.h>

#include "bandwidth/replay.h"
#include "bandwidth/worst_case.h"
#include "base/parallel.h"

#define MILLION 1000000
#define MIN_PARALLEL_SAMPLES 200000

/* Task 0, the longest, is the envelope of all runs, and task N is the Nth run. */
static bool for_all_and_each(struct predictor *predictor, parallel_task *task, void *context,
                             struct rtfit_error *error)
{
    return parallel_each(predictor->run_count + 1, predictor->sample_count >= MIN_PARALLEL_SAMPLES,
                         task, context, error);
}

static bool build_envelope(size_t task, void *context, struct rtfit_error *error)
{
    struct predictor *predictor = context;
    size_t channels = predictor->terms.write_budget_events == UNLIMITED_EVENTS ? 1 : CHANNELS;

    if (task == 0)
        return envelope_build(predictor->runs, predictor->run_count, channels, &predictor->of_all,
                              error);
    return envelope_build(&predictor->runs[task - 1], 1, channels, &predictor->of_run[task - 1],
                          error);
}

bool predictor_init(struct predictor *predictor, const struct samples *runs, size_t run_count,
                    const struct prediction_terms *terms, struct rtfit_error *error)
{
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
        predictor->sample_count += runs[i].count;
    }
    sort_u64(predictor->isolated_ns, run_count);
    return for_all_and_each(predictor, build_envelope, predictor, error);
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

/* What to work out at one budget. */
struct question {
    struct predictor *predictor;
    struct supply supply;
    /* NULL to leave the envelope of all runs out. */
    uint64_t *envelope_ns;
};

static bool replay_run(size_t task, void *context, struct rtfit_error *error)
{
    const struct question *question = context;
    struct predictor *predictor = question->predictor;

    (void)error;
    if (task > 0)
        predictor->regulated_ns[task - 1] =
            replay_regulated_ns(&predictor->runs[task - 1], &question->supply);
    return true;
}

static bool find_worst_case(size_t task, void *context, struct rtfit_error *error)
{
    const struct question *question = context;
    struct predictor *predictor = question->predictor;

    if (task == 0)
        return !question->envelope_ns ||
               worst_case(&predictor->of_all, &question->supply, question->envelope_ns, error);
    return worst_case(&predictor->of_run[task - 1], &question->supply,
                      &predictor->regulated_ns[task - 1], error);
}

static bool find_worst_cases(struct question *question, struct rtfit_error *error)
{
    struct predictor *predictor = question->predictor;

    if (!for_all_and_each(predictor, find_worst_case, question, error))
        return false;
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
    struct question question = {predictor, .envelope_ns = &prediction->envelope_ns};

    *prediction = (struct prediction){.budget_events = budget_events};
    if (!supply_at(predictor, budget_events, &question.supply, error) ||
        !for_all_and_each(predictor, replay_run, &question, error))
        return false;
    prediction->typical_ns = median_u64(predictor->regulated_ns, count);

    if (!find_worst_cases(&question, error))
        return false;
    prediction->worst_run_ns = predictor->regulated_ns[count - 1];
    prediction->bound_ns = bound_from(predictor, count);
    prediction->fails_leave_one_out =
        count > 2 &&
        prediction->worst_run_ns > bound_from(predictor, count - 1) + question.supply.period_ns;
    prediction->spread_ns = prediction->worst_run_ns - predictor->regulated_ns[0];
    if (predictor->terms.margin_ppm == NOT_RECORDED)
        prediction->spread_ns += prediction->bound_ns - prediction->worst_run_ns;
    return true;
}

bool predictor_figure(struct predictor *predictor, uint64_t budget_events, enum basis basis,
                      uint64_t *time_ns, struct rtfit_error *error)
{
    struct question question = {predictor};

    if (!supply_at(predictor, budget_events, &question.supply, error))
        return false;
    if (basis == BASIS_ENVELOPE)
        return worst_case(&predictor->of_all, &question.supply, time_ns, error);
    if (!find_worst_cases(&question, error))
        return false;
    *time_ns = bound_from(predictor, predictor->run_count);
    return true;
}

uint64_t predictor_total_reads(const struct predictor *predictor)
{
    const struct staircase *upper = &predictor->of_all.upper[READS];

    return upper->items[upper->count - 1].events;
}
