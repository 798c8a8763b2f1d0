#include "report/predict.h"

#include "base/log.h"
#include "report/bar.h"
#include "report/traffic.h"

/* The jobs of one process share its layout in memory, so they are not independent. */
#define MIN_PROGRAM_RUNS 3

static const char *const basis_names[] = {[BASIS_BOUND] = "bound", [BASIS_ENVELOPE] = "envelope"};

static struct formatted budget_text(const struct forecast *forecast, uint64_t events)
{
    return format_budget(events, forecast->workload->source.event_bytes, forecast->terms.period_ns);
}

void warn_of_cpu_terms(const struct forecast *forecast)
{
    uint64_t period_ns = forecast->terms.period_ns;
    uint64_t interval_ns = forecast->workload->interval_ns;

    /* A tenth of the period, with room for late samples. */
    if (interval_ns > period_ns / 8)
        log_warning(
            "the samples are %s apart, coarser than a tenth of the %s period: typical may be "
            "too low, and the other figures are loose; sample every %s",
            format_duration(interval_ns).text, format_duration(period_ns).text,
            format_duration(period_ns / 10).text);
    if (forecast->overhead_source == OVERHEAD_UNKNOWN)
        log_warning("the regulator's overheads were not recorded and are taken as zero; give them "
                    "with --board");
}

void warn_of_spread(const struct forecast *forecast)
{
    bool fails_leave_one_out = false;

    if (forecast->workload->job_count > 0 && forecast->workload->program_runs < MIN_PROGRAM_RUNS)
        log_warning(
            "the jobs come from fewer than %d runs of the program, so the bound says little "
            "of what changes from one start to the next; record more runs",
            MIN_PROGRAM_RUNS);
    for (size_t i = 0; i < forecast->prediction_count; i++)
        fails_leave_one_out |= forecast->predictions[i].fails_leave_one_out;
    if (fails_leave_one_out)
        log_warning("the slowest run breaks the bound that the other runs give, so a new run may "
                    "break this one; record more runs, or give a wider --margin");
}

void warn_of_forecast(const struct forecast *forecast)
{
    const struct workload *workload = forecast->workload;

    warn_of_cpu_terms(forecast);
    warn_of_spread(forecast);
    if (workload->commands.count > 0)
        log_note(source_is_of_commands(&workload->source)
                     ? "this gives the accelerator a budget for each period, as a CPU has; for a "
                       "token bucket, give --accelerator, --qos or --gate"
                     : "the accelerator is taken to have no limit; for one, give --accelerator, "
                       "--qos or --gate");
}

void print_margin(const struct forecast *forecast, FILE *out)
{
    if (forecast->terms.margin_ppm != NOT_RECORDED)
        fprintf(out, "Margin:  %s\n",
                format_share((double)forecast->terms.margin_ppm, 1e6, false).text);
    else if (forecast_margin_is_sound(forecast))
        fputs("Margin:  the runs' spread\n", out);
    else
        fprintf(out, "Margin:  the runs' spread, which says little with fewer than %d\n",
                MIN_RUNS_FOR_MARGIN);
}

void print_forecast_heading(const struct forecast *forecast, FILE *out)
{
    const struct prediction_terms *terms = &forecast->terms;
    size_t runs = forecast->workload->runs.count;

    fprintf(out, "Alone:   %s and %s reads (%s) at the median of %zu %s%s; the longest took %s\n",
            format_duration(forecast->isolated_ns).text,
            format_count(forecast->median_events[READS]).text,
            format_bandwidth(bandwidth_of(forecast->median_events[READS],
                                          forecast->workload->source.event_bytes,
                                          forecast->isolated_ns))
                .text,
            runs, workload_unit(forecast->workload), plural(runs),
            format_duration(forecast->longest_isolated_ns).text);
    if (forecast->workload->job_count > 0)
        fprintf(out, "Jobs:    from %zu run%s of the program; every figure is for one job\n",
                forecast->workload->program_runs, plural(forecast->workload->program_runs));
    print_evidence(&forecast->workload->source, out);
    fprintf(out, "Period:  %s, ", format_duration(terms->period_ns).text);
    if (forecast->overhead_source == OVERHEAD_UNKNOWN)
        fputs("with the regulator's overheads not recorded and taken as zero\n", out);
    else
        fprintf(out, "of which the regulator takes %s and %s events (from the %s)\n",
                format_duration(terms->overhead.time_ns).text,
                format_count(terms->overhead.events).text,
                forecast->overhead_source == OVERHEAD_FROM_BOARD ? "board" : "recording");
    if (terms->write_budget_events != UNLIMITED_EVENTS)
        fprintf(out, "Writes:  limited to %s\n",
                budget_text(forecast, terms->write_budget_events).text);
    if (forecast->request->board.contention_latency_ns > 0)
        fprintf(out, "Latency: contention adds %s to each read\n",
                format_duration(forecast->request->board.contention_latency_ns).text);
    print_margin(forecast, out);
}

struct rtfit_error verdict_in_words(const struct forecast *forecast, const char *smallest,
                                    const char *unlimited)
{
    const char *basis = basis_names[forecast->request->basis];
    struct formatted deadline = format_duration(forecast->request->deadline_ns);
    struct rtfit_error text = {0};

    switch (forecast->verdict) {
    case VERDICT_NO_DEADLINE:
        return text;
    case VERDICT_HOLDS:
        error_append(&text, "The %s meets the deadline of %s. The smallest budget that does is %s.",
                     basis, deadline.text, smallest);
        break;
    case VERDICT_BUDGET_TOO_SMALL:
        error_append(&text, "The deadline of %s is missed: it needs a budget of at least %s.",
                     deadline.text, smallest);
        break;
    case VERDICT_NO_BUDGET_SUFFICES:
        error_append(&text,
                     "No budget meets the deadline of %s: %s the %s is "
                     "still %s, of which %s is the longest run alone.",
                     deadline.text, unlimited, basis, format_duration(forecast->unlimited_ns).text,
                     format_duration(forecast->longest_isolated_ns).text);
        break;
    case VERDICT_TOO_FEW_RUNS:
        error_append(&text,
                     "The deadline of %s cannot be passed on fewer than %d %ss: record more, "
                     "or give --margin.",
                     deadline.text, MIN_RUNS_FOR_MARGIN, workload_unit(forecast->workload));
        break;
    case VERDICT_COUNTER_NEVER_MOVED:
        error_append(&text,
                     "The deadline of %s cannot be passed on a counter that never moved: "
                     "record with another --event.",
                     deadline.text);
        break;
    }
    error_append(&text, "%s", verdict_caveat(&forecast->workload->source));
    return text;
}

struct rtfit_error describe_verdict(const struct forecast *forecast)
{
    return verdict_in_words(forecast, budget_text(forecast, forecast->smallest_budget_events).text,
                            "with no limit on reads");
}

static bool meets_deadline(const struct forecast *forecast, const struct prediction *prediction)
{
    return forecast->smallest_budget_events != NOT_RECORDED &&
           forecast_figure(forecast, prediction) <= forecast->request->deadline_ns;
}

static bool print_predictions(const struct forecast *forecast, FILE *out, struct rtfit_error *error)
{
    bool judged = forecast->verdict != VERDICT_NO_DEADLINE;
    struct table table = {.alignment = judged ? "rrrrrrll" : "rrrrrrl"};
    uint64_t longest_ns = 0;

    table_headings(&table, "budget|events|typical|worst run|bound|envelope");
    if (judged)
        table_cell(&table, "deadline");
    table_cell(&table, "%s", forecast->prediction_count > 1 ? "bound" : "");
    for (size_t i = 0; forecast->prediction_count > 1 && i < forecast->prediction_count; i++)
        longest_ns = max_u64(longest_ns, forecast->predictions[i].bound_ns);
    for (size_t i = 0; i < forecast->prediction_count; i++) {
        const struct prediction *row = &forecast->predictions[i];

        table_cell(&table, "%s",
                   format_bandwidth(bandwidth_of(row->budget_events,
                                                 forecast->workload->source.event_bytes,
                                                 forecast->terms.period_ns))
                       .text);
        table_cell(&table, "%s", format_count(row->budget_events).text);
        table_cell(&table, "%s", format_duration(row->typical_ns).text);
        table_cell(&table, "%s", format_duration(row->worst_run_ns).text);
        table_cell(&table, "%s", format_duration(row->bound_ns).text);
        table_cell(&table, "%s", format_duration(row->envelope_ns).text);
        if (judged)
            table_cell(&table, "%s", meets_deadline(forecast, row) ? "met" : "not met");
        table_bar(&table, row->bound_ns, longest_ns);
    }
    fputc('\n', out);
    return table_print(&table, out, error);
}

static json_t *json_prediction(const struct forecast *forecast, const struct prediction *row)
{
    uint64_t period_ns = forecast->terms.period_ns;
    bool judged = forecast->verdict != VERDICT_NO_DEADLINE;

    return json_pack("{s:o s:o s:o s:o s:o s:o s:o s:o}", "budget_events",
                     json_budget(row->budget_events), "budget_bytes_per_s",
                     json_quantity(bandwidth_of(row->budget_events,
                                                forecast->workload->source.event_bytes, period_ns)),
                     "period_ns", json_quantity(period_ns), "typical_ns",
                     json_quantity(row->typical_ns), "worst_run_ns",
                     json_quantity(row->worst_run_ns), "bound_ns", json_quantity(row->bound_ns),
                     "envelope_ns", json_quantity(row->envelope_ns), "meets_deadline",
                     judged ? json_boolean(meets_deadline(forecast, row)) : json_null());
}

static json_t *json_deadline(const struct forecast *forecast)
{
    if (forecast->verdict == VERDICT_NO_DEADLINE)
        return json_null();
    return json_pack(
        "{s:o s:s s:b s:o s:o s:o}", "deadline_ns", json_quantity(forecast->request->deadline_ns),
        "basis", basis_names[forecast->request->basis], "holds", forecast->verdict == VERDICT_HOLDS,
        "smallest_budget_events", json_quantity(forecast->smallest_budget_events), "unlimited_ns",
        json_quantity(forecast->unlimited_ns), "verdict",
        json_text(describe_verdict(forecast).message));
}

json_t *json_forecast(const struct forecast *forecast)
{
    static const char *const sources[] = {[OVERHEAD_FROM_BOARD] = "board",
                                          [OVERHEAD_FROM_RECORDING] = "recording",
                                          [OVERHEAD_UNKNOWN] = "not recorded"};
    const struct prediction_terms *terms = &forecast->terms;
    json_t *predictions = json_array();

    for (size_t i = 0; i < forecast->prediction_count; i++)
        predictions = json_with(predictions, json_prediction(forecast, &forecast->predictions[i]));
    json_t *object = json_pack("{s:s s:o s:o s:o s:o s:o s:o s:{s:s s:o s:o} s:o s:o}", "unit",
                               workload_unit(forecast->workload), "program_run_count",
                               json_quantity(forecast->workload->program_runs), "run_count",
                               json_quantity(forecast->workload->runs.count), "isolated_ns",
                               json_quantity(forecast->isolated_ns), "read_events",
                               json_quantity(forecast->median_events[READS]), "write_events",
                               json_quantity(forecast->median_events[WRITES]),
                               "write_budget_events", json_budget(terms->write_budget_events),
                               "overhead", "source", sources[forecast->overhead_source], "time_ns",
                               json_quantity(terms->overhead.time_ns), "events",
                               json_quantity(terms->overhead.events), "predictions", predictions,
                               "deadline", json_deadline(forecast));

    return json_with_evidence(object, &forecast->workload->source);
}

bool report_forecast(const struct forecast *forecast, bool as_json, FILE *out,
                     struct rtfit_error *error)
{
    if (as_json)
        return json_print(json_forecast(forecast), out, error);
    print_forecast_heading(forecast, out);
    if (forecast->prediction_count > 0 && !print_predictions(forecast, out, error))
        return false;
    if (forecast->verdict != VERDICT_NO_DEADLINE)
        fprintf(out, "\n%s\n", describe_verdict(forecast).message);
    return true;
}
