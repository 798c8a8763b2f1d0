#include "bandwidth/accelerator_forecast.h"

#include "base/units.h"

static bool has_registers(const struct accelerator_request *request)
{
    const struct qos_channel *registers = request->registers;

    return (registers[READS].rate | registers[READS].peak | registers[WRITES].rate |
            registers[WRITES].peak) != 0;
}

bool accelerator_is_requested(const struct accelerator_request *request)
{
    return request->name || request->qos.clock_hz > 0 || request->gate ||
           request->gate_latency_ns > 0 || request->budgets.count > 0 || has_registers(request);
}

static bool find_on_board(const struct board *board, const char *name,
                          const struct workload *workload, struct limiter *limiter,
                          struct rtfit_error *error)
{
    const struct board_accelerator *accelerator = board_accelerator(board, name);

    if (accelerator)
        return limiter_of_board(board, accelerator, limiter, error) &&
               phased_check_gate(board, accelerator, workload, error);
    if (!*board->file)
        return FAIL(error,
                    "--accelerator names one of a board's; give --board, or use --qos or --gate");
    error_set(error, 0, "%s has no accelerator '%s'; it has%s", board->file, name,
              board->accelerator_count > 0 ? "" : " none");
    for (size_t i = 0; i < board->accelerator_count; i++)
        error_append(error, "%s %s", i > 0 ? "," : "", board->accelerators[i].name);
    return false;
}

static bool choose_limiter(const struct accelerator_request *request,
                           struct accelerator_forecast *forecast, struct rtfit_error *error)
{
    struct limiter *limiter = &forecast->limiter;

    if ((request->name != NULL) + (request->qos.clock_hz > 0) + request->gate != 1)
        return FAIL(error,
                    "say what limits the accelerator, with one of --accelerator NAME and its "
                    "--board, --qos CLOCK,TRANSFER and --gate");
    *limiter = request->gate ? (struct limiter){LIMIT_GATE, .latency_ns = DEFAULT_GATE_LATENCY_NS}
                             : request->qos;
    if (request->name && !find_on_board(&forecast->base.request->board, request->name,
                                        forecast->base.workload, limiter, error))
        return false;
    if (limiter->kind == LIMIT_QOS)
        return request->gate_latency_ns == 0 ||
               FAIL(error, "--gate-latency is for a gate, not QoS");
    if (request->gate_latency_ns > 0)
        limiter->latency_ns = request->gate_latency_ns;
    return !has_registers(request) ||
           FAIL(error, "a gate has no QoS registers; give --accelerator-budget");
}

static bool has_cpu(const struct workload *workload)
{
    return workload->commands.count > 0 && !source_is_of_commands(&workload->source);
}

/* Sets the CPU's budget, and gives the accelerator's. */
static const struct budget_list *choose_budgets(const struct accelerator_request *request,
                                                struct accelerator_forecast *forecast,
                                                struct rtfit_error *error)
{
    const struct forecast_request *terms = forecast->base.request;
    const struct workload *workload = forecast->base.workload;

    forecast->cpu_events = UNLIMITED_EVENTS;
    if (!has_cpu(workload)) {
        if (terms->write_budget.amount == 0 &&
            (terms->budgets.count == 0 || request->budgets.count == 0))
            return terms->budgets.count > 0 ? &terms->budgets : &request->budgets;
        error_set(error, 0,
                  "no CPU's traffic was recorded, so its budget cannot be predicted; record "
                  "with --event for the CPU and --accelerator-event");
        return NULL;
    }
    if (terms->budgets.count > 1) {
        error_set(error, 0,
                  "give one --budget for the CPU, and repeat --accelerator-budget instead");
        return NULL;
    }
    return budget_to_events(terms->budgets.items[0], terms->period_ns, workload->source.event_bytes,
                            &forecast->cpu_events, error)
               ? &request->budgets
               : NULL;
}

static bool add_limit(struct accelerator_forecast *forecast, struct phased_predictor *predictor,
                      const struct accelerator_limit *limit, struct rtfit_error *error)
{
    size_t row = forecast->base.prediction_count;

    if (row == MAX_BUDGETS)
        return FAIL(error, "give at most %d limits", MAX_BUDGETS);
    forecast->base.prediction_count++;
    forecast->limits[row] = *limit;
    return phased_predict(predictor, forecast->cpu_events, limit, &forecast->base.predictions[row],
                          error) &&
           phased_demand(predictor, forecast->cpu_events, limit, forecast->base.request->basis,
                         &forecast->demands[row], error);
}

/* From a quarter of the job's mean rate to 64 times it, as far as the limiter can express them. */
static bool add_useful_limits(struct accelerator_forecast *forecast,
                              struct phased_predictor *predictor, struct rtfit_error *error)
{
    static const uint64_t quarters_of_mean[] = {1, 2, 4, 8, 16, 64, 256};
    const uint64_t *bytes = predictor->profile.bytes;
    uint64_t mean =
        bandwidth_of(bytes[READS] + bytes[WRITES], 1, max_u64(forecast->base.isolated_ns, 1));
    uint64_t last = 0;

    for (size_t i = 0; i < COUNT_OF(quarters_of_mean); i++) {
        uint64_t budget = max_u64(scale_u64(mean, quarters_of_mean[i], 4),
                                  limiter_least_budget(&forecast->limiter));
        struct accelerator_limit limit;

        if (!phased_limit_within(predictor, budget, &limit, error) ||
            (accelerator_limit_bandwidth(&limit) > last &&
             !add_limit(forecast, predictor, &limit, error)))
            return false;
        last = accelerator_limit_bandwidth(&limit);
    }
    return true;
}

static bool add_limits(struct accelerator_forecast *forecast, struct phased_predictor *predictor,
                       const struct accelerator_request *request, const struct budget_list *budgets,
                       struct rtfit_error *error)
{
    const struct qos_channel *registers = request->registers;
    struct accelerator_limit limit = {forecast->limiter, {registers[READS], registers[WRITES]}};

    if (!predictor->profile.has_writes && (registers[WRITES].rate | registers[WRITES].peak) != 0)
        return FAIL(error, "writes were not recorded, so --qos-writes cannot be predicted; name "
                           "their counter with --write-event");
    if (has_registers(request) && !add_limit(forecast, predictor, &limit, error))
        return false;
    for (size_t i = 0; i < budgets->count; i++) {
        if (budgets->items[i].in_events)
            return FAIL(
                error,
                "an accelerator has no periods; give its budget as a bandwidth, like 200MiB/s");
        if (!phased_limit_within(predictor, budgets->items[i].amount, &limit, error) ||
            !add_limit(forecast, predictor, &limit, error))
            return false;
    }
    return forecast->base.prediction_count > 0 || forecast->base.request->deadline_ns > 0 ||
           add_useful_limits(forecast, predictor, error);
}

static bool judge_deadline(struct accelerator_forecast *forecast,
                           struct phased_predictor *predictor, struct rtfit_error *error)
{
    struct forecast *base = &forecast->base;
    const struct forecast_request *terms = base->request;
    struct accelerator_limit highest;

    if (!phased_limit_within(predictor, limiter_most_budget(&forecast->limiter), &highest, error) ||
        !phased_figure(predictor, forecast->cpu_events, &highest, terms->basis, &base->unlimited_ns,
                       error))
        return false;
    base->verdict = forecast_verdict(base);
    if (base->verdict != VERDICT_HOLDS && base->verdict != VERDICT_BUDGET_TOO_SMALL)
        return true;
    return phased_smallest_limit(predictor, forecast->cpu_events, terms->basis, terms->deadline_ns,
                                 &forecast->smallest, &forecast->has_smallest, error) &&
           (base->prediction_count > 0 ||
            add_limit(forecast, predictor, &forecast->smallest, error));
}

bool accelerator_forecast_make(struct workload *workload, const struct forecast_request *terms,
                               const struct accelerator_request *request,
                               struct accelerator_forecast *forecast, struct rtfit_error *error)
{
    struct phased_predictor predictor = {0};
    const struct budget_list *budgets = NULL;

    *forecast = (struct accelerator_forecast){.name = request->name};
    bool ok =
        forecast_begin(workload, terms, &forecast->base, error) &&
        choose_limiter(request, forecast, error) &&
        (!has_cpu(workload) ||
         workload_add_latency(workload, terms->board.contention_latency_ns, error)) &&
        phased_init(&predictor, workload, &forecast->limiter, NULL, &forecast->base.terms, error) &&
        (budgets = choose_budgets(request, forecast, error)) != NULL &&
        add_limits(forecast, &predictor, request, budgets, error) &&
        (terms->deadline_ns == 0 || judge_deadline(forecast, &predictor, error));

    forecast->profile = predictor.profile;
    phased_release(&predictor);
    return ok;
}
