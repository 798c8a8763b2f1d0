#include "bandwidth/forecast.h"

#include <stdlib.h>
#include <string.h>

#include "bandwidth/budget_search.h"
#include "base/log.h"

static bool summarise_runs(struct forecast *forecast, struct rtfit_error *error)
{
    const struct samples *runs = forecast->workload->runs.items;
    size_t count = forecast->workload->runs.count;
    uint64_t *values = calloc(count, sizeof(*values));

    if (!values)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        values[i] = last_sample(&runs[i])->wall_ns;
    forecast->isolated_ns = median_u64(values, count);
    forecast->longest_isolated_ns = values[count - 1];
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        for (size_t i = 0; i < count; i++)
            values[i] = sample_events(last_sample(&runs[i]), channel);
        forecast->median_events[channel] = median_u64(values, count);
    }
    if (!*forecast->workload->source.write_event)
        forecast->median_events[WRITES] = NOT_RECORDED;
    free(values);
    return true;
}

static bool settle_terms(struct forecast *forecast, struct rtfit_error *error)
{
    const struct forecast_request *request = forecast->request;
    const struct workload *workload = forecast->workload;
    struct prediction_terms *terms = &forecast->terms;

    terms->period_ns = request->period_ns;
    terms->margin_ppm = request->margin_ppm;
    terms->overhead = request->board.has_overhead ? request->board.overhead : workload->overhead;
    forecast->overhead_source = workload->has_overhead ? OVERHEAD_FROM_RECORDING : OVERHEAD_UNKNOWN;
    if (request->board.has_overhead)
        forecast->overhead_source = OVERHEAD_FROM_BOARD;
    if (request->write_budget.amount > 0 && !*workload->source.write_event)
        return FAIL(error, "writes were not recorded, so a write budget cannot be predicted; name "
                           "their counter with --write-event");
    return budget_to_events(request->write_budget, request->period_ns, workload->source.event_bytes,
                            &terms->write_budget_events, error);
}

static bool add_prediction(struct forecast *forecast, struct predictor *predictor,
                           uint64_t budget_events, struct rtfit_error *error)
{
    return predictor_predict(predictor, budget_events,
                             &forecast->predictions[forecast->prediction_count++], error);
}

static bool predict_budgets(struct forecast *forecast, struct predictor *predictor,
                            struct rtfit_error *error)
{
    const struct forecast_request *request = forecast->request;
    uint64_t events[MAX_BUDGETS];
    size_t count = request->budgets.count;
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++)
        ok = budget_to_events(request->budgets.items[i], request->period_ns,
                              forecast->workload->source.event_bytes, &events[i], error);
    if (count == 0 && request->deadline_ns == 0)
        count = useful_budgets(predictor, events);
    for (size_t i = 0; ok && i < count; i++) {
        log_steps("budget", i, count);
        ok = add_prediction(forecast, predictor, events[i], error);
    }
    log_steps_end();
    return ok;
}

/* Only a model can be believed when it counts no write at all. */
static bool limits_a_dead_counter(const struct forecast *forecast)
{
    const struct workload *workload = forecast->workload;

    return (workload->flags & RUN_READS_NEVER_MOVED) ||
           ((workload->flags & RUN_WRITES_NEVER_MOVED) &&
            forecast->terms.write_budget_events != UNLIMITED_EVENTS &&
            workload->source.evidence != EVIDENCE_MODELLED);
}

enum verdict forecast_verdict(const struct forecast *forecast)
{
    uint64_t deadline_ns = forecast->request->deadline_ns;

    if (forecast->unlimited_ns > deadline_ns)
        return VERDICT_NO_BUDGET_SUFFICES;
    if (limits_a_dead_counter(forecast))
        return VERDICT_COUNTER_NEVER_MOVED;
    if (!forecast_margin_is_sound(forecast))
        return VERDICT_TOO_FEW_RUNS;
    for (size_t i = 0; i < forecast->prediction_count; i++) {
        if (forecast_figure(forecast, &forecast->predictions[i]) > deadline_ns)
            return VERDICT_BUDGET_TOO_SMALL;
    }
    return VERDICT_HOLDS;
}

static bool judge_deadline(struct forecast *forecast, struct predictor *predictor,
                           struct rtfit_error *error)
{
    const struct forecast_request *request = forecast->request;

    if (!predictor_figure(predictor, ample_budget(predictor), request->basis,
                          &forecast->unlimited_ns, error))
        return false;
    forecast->verdict = forecast_verdict(forecast);
    if (forecast->verdict != VERDICT_HOLDS && forecast->verdict != VERDICT_BUDGET_TOO_SMALL)
        return true;
    return smallest_budget(predictor, request->basis, request->deadline_ns,
                           &forecast->smallest_budget_events, error) &&
           (forecast->prediction_count > 0 ||
            add_prediction(forecast, predictor, forecast->smallest_budget_events, error));
}

static bool fill_curve(const struct forecast *forecast, struct predictor *predictor,
                       struct rtfit_error *error)
{
    struct budget_curve *curve = forecast->request->curve;

    return (forecast->smallest_budget_events == NOT_RECORDED ||
            ARRAY_PUSH(&curve->wanted, forecast->smallest_budget_events, error)) &&
           budget_curve_fill(curve, predictor, forecast->predictions, forecast->prediction_count,
                             error);
}

bool forecast_begin(struct workload *workload, const struct forecast_request *request,
                    struct forecast *forecast, struct rtfit_error *error)
{
    *forecast = (struct forecast){workload, request, .smallest_budget_events = NOT_RECORDED,
                                  .unlimited_ns = NOT_RECORDED};
    if (request->board.line_bytes > 0 && workload->source.size_is_assumed)
        workload->source.event_bytes = request->board.line_bytes;
    return summarise_runs(forecast, error) && settle_terms(forecast, error);
}

bool forecast_make(struct workload *workload, const struct forecast_request *request,
                   struct forecast *forecast, struct rtfit_error *error)
{
    struct predictor predictor = {0};
    bool ok = forecast_begin(workload, request, forecast, error) &&
              workload_add_latency(workload, request->board.contention_latency_ns, error) &&
              predictor_init(&predictor, workload->runs.items, workload->runs.count,
                             &forecast->terms, error) &&
              predict_budgets(forecast, &predictor, error) &&
              (request->deadline_ns == 0 || judge_deadline(forecast, &predictor, error)) &&
              (!request->curve || fill_curve(forecast, &predictor, error));

    predictor_release(&predictor);
    return ok;
}

uint64_t forecast_figure(const struct forecast *forecast, const struct prediction *prediction)
{
    return forecast->request->basis == BASIS_BOUND ? prediction->bound_ns : prediction->envelope_ns;
}

bool forecast_margin_is_sound(const struct forecast *forecast)
{
    return forecast->request->margin_ppm != NOT_RECORDED ||
           forecast->workload->runs.count >= MIN_RUNS_FOR_MARGIN;
}

bool forecast_holds(const struct forecast *forecast)
{
    return forecast->verdict == VERDICT_NO_DEADLINE || forecast->verdict == VERDICT_HOLDS;
}

bool budget_list_add(struct budget_list *list, const char *text, struct rtfit_error *error)
{
    if (list->count == MAX_BUDGETS)
        return FAIL(error, "it can be given %d times at most", MAX_BUDGETS);
    return budget_parse(text, &list->items[list->count++], error);
}

bool basis_parse(const char *text, enum basis *basis, struct rtfit_error *error)
{
    *basis = strcmp(text, "envelope") == 0 ? BASIS_ENVELOPE : BASIS_BOUND;
    return *basis == BASIS_ENVELOPE || strcmp(text, "bound") == 0 ||
           FAIL(error, "'%s' is neither bound nor envelope", text);
}
