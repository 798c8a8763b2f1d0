/* The result of `predict` for an accelerator. */
#include "report/accelerator.h"

#include <inttypes.h>

#include "base/log.h"
#include "report/bar.h"
#include "report/predict.h"
#include "report/traffic.h"

static bool is_gated(const struct accelerator_forecast *forecast)
{
    return forecast->limiter.kind == LIMIT_GATE;
}

static bool cpu_is_limited(const struct accelerator_forecast *forecast)
{
    return min_u64(forecast->cpu_events, forecast->base.terms.write_budget_events) <
           UNLIMITED_EVENTS;
}

static void warn(const struct accelerator_forecast *forecast)
{
    if (cpu_is_limited(forecast))
        warn_of_cpu_terms(&forecast->base);
    warn_of_spread(&forecast->base);
    if (forecast->profile.leaves_commands_running)
        log_warning(
            "a job ends before its commands do, and the figures leave out how they can hold "
            "up the next job; end each job after it has waited for them");
    if (!forecast->profile.has_writes)
        log_warning(
            "writes were not recorded, so what their limit adds is not in the figures; name "
            "their counter with --write-event");
}

static void print_heading(const struct accelerator_forecast *forecast, FILE *out)
{
    const struct forecast *base = &forecast->base;
    const struct workload *workload = base->workload;
    const struct phased_profile *profile = &forecast->profile;
    const struct limiter *limiter = &forecast->limiter;

    if (cpu_is_limited(forecast)) {
        print_forecast_heading(base, out);
        if (forecast->cpu_events != UNLIMITED_EVENTS)
            fprintf(out, "CPU:     limited to %s\n",
                    format_budget(forecast->cpu_events, workload->source.event_bytes,
                                  base->terms.period_ns)
                        .text);
    } else {
        fprintf(out, "Alone:   %s at the median of %zu %s%s; the longest took %s\n",
                format_duration(base->isolated_ns).text, workload->runs.count,
                workload_unit(workload), plural(workload->runs.count),
                format_duration(base->longest_isolated_ns).text);
        print_evidence(&workload->source, out);
        print_margin(base, out);
        fprintf(out, "CPU:     %s, and taken to have no budget\n",
                profile->has_cpu ? "recorded" : "not recorded");
    }
    fprintf(out, "Device:  at most %s read and %s written (%s), busy for %s in %s phase%s\n",
            format_bytes(profile->bytes[READS]).text,
            profile->has_writes ? format_bytes(profile->bytes[WRITES]).text : "an unknown amount",
            evidence_name(profile->evidence), format_duration(profile->busy_ns).text,
            format_count(profile->phases).text, plural(profile->phases));
    if (is_gated(forecast))
        fprintf(out,
                "Limit:   a gate, which adds %s to each command; one of %s still passes whole, and "
                "one ran at %s\n",
                format_duration(limiter->latency_ns).text,
                format_bytes(profile->largest_command_bytes).text,
                format_bandwidth(profile->peak_bytes_per_s).text);
    else
        fprintf(out, "Limit:   QoS at %g MHz, with transfers of %s; a setting is rate,burst,peak\n",
                (double)limiter->clock_hz / 1e6, format_bytes(limiter->transfer_bytes).text);
}

static struct formatted budget_text(const struct accelerator_limit *limit)
{
    uint64_t bytes_per_s = accelerator_limit_bandwidth(limit);

    return bytes_per_s == NOT_RECORDED ? (struct formatted){"one channel"}
                                       : format_bandwidth(bytes_per_s);
}

static struct rtfit_error accelerator_verdict(const struct accelerator_forecast *forecast)
{
    struct rtfit_error text =
        verdict_in_words(&forecast->base, budget_text(&forecast->smallest).text,
                         "at the accelerator's highest setting");
    enum evidence evidence = forecast->profile.evidence;

    if (*text.message && forecast->profile.has_cpu)
        error_append(&text, " The accelerator's traffic is %s.",
                     evidence == EVIDENCE_PROXY ? "a proxy" : evidence_name(evidence));
    return text;
}

static bool meets_deadline(const struct accelerator_forecast *forecast, size_t row)
{
    const struct forecast *base = &forecast->base;

    return forecast->has_smallest &&
           forecast_figure(base, &base->predictions[row]) <= base->request->deadline_ns;
}

static void add_setting(struct table *table, const struct accelerator_limit *limit)
{
    table_cell(table, "%s", budget_text(limit).text);
    if (limit->limiter.kind == LIMIT_GATE)
        table_cell(table, "%s", format_bytes(limit->gate.burst_bytes).text);
    for (const struct qos_channel *qos = limit->qos;
         limit->limiter.kind == LIMIT_QOS && qos < limit->qos + CHANNELS; qos++)
        table_cell(table, "%" PRIu64 ",%" PRIu64 ",%" PRIu64, qos->rate, qos->burst, qos->peak);
}

static bool print_rows(const struct accelerator_forecast *forecast, FILE *out,
                       struct rtfit_error *error)
{
    const struct forecast *base = &forecast->base;
    bool judged = base->verdict != VERDICT_NO_DEADLINE;
    struct table table = {.alignment = is_gated(forecast) ? "rrrrrrl" : "rrrrrrrl"};
    uint64_t longest_ns = 0;

    table_headings(&table, is_gated(forecast) ? "budget|burst" : "budget|reads|writes");
    table_headings(&table, "typical|worst run|bound|envelope");
    table_cell(&table, "%s", judged ? "deadline" : "bound");
    for (size_t i = 0; i < base->prediction_count; i++)
        longest_ns = max_u64(longest_ns, base->predictions[i].bound_ns);
    for (size_t i = 0; i < base->prediction_count; i++) {
        const struct prediction *row = &base->predictions[i];

        add_setting(&table, &forecast->limits[i]);
        table_cell(&table, "%s", format_duration(row->typical_ns).text);
        table_cell(&table, "%s", format_duration(row->worst_run_ns).text);
        table_cell(&table, "%s", format_duration(row->bound_ns).text);
        table_cell(&table, "%s", format_duration(row->envelope_ns).text);
        if (judged)
            table_cell(&table, "%s", meets_deadline(forecast, i) ? "met" : "not met");
        else
            table_bar(&table, row->bound_ns, longest_ns);
    }
    fputc('\n', out);
    return table_print(&table, out, error);
}

static json_t *json_profile(const struct accelerator_forecast *forecast)
{
    const struct phased_profile *profile = &forecast->profile;

    return json_pack(
        "{s:o s:s s:s s:b s:o s:o s:o s:o s:o s:o s:o s:o}", "name", json_text(forecast->name),
        "limiter", is_gated(forecast) ? "gate" : "qos", "evidence",
        evidence_name(profile->evidence), "cpu_recorded", profile->has_cpu, "read_bytes",
        json_quantity(profile->bytes[READS]), "written_bytes",
        json_quantity(profile->has_writes ? profile->bytes[WRITES] : NOT_RECORDED), "commands",
        json_quantity(profile->has_commands ? profile->commands : NOT_RECORDED), "phases",
        json_quantity(profile->phases), "busy_ns", json_quantity(profile->busy_ns),
        "largest_command_bytes", json_quantity(profile->largest_command_bytes), "peak_bytes_per_s",
        json_quantity(profile->peak_bytes_per_s), "gate_latency_ns",
        json_quantity(is_gated(forecast) ? forecast->limiter.latency_ns : NOT_RECORDED));
}

/* It takes `value`. */
static bool set(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

static bool add_to_row(const struct accelerator_forecast *forecast, size_t index, json_t *row)
{
    const struct phased_demand *demand = &forecast->demands[index];

    return set(row, "accelerator_limit", json_accelerator_limit(&forecast->limits[index])) &&
           set(row, "cpu_ns", json_quantity(demand->cpu_ns)) &&
           set(row, "accelerator_ns", json_quantity(demand->accelerator_ns)) &&
           set(row, "longest_command_ns", json_quantity(demand->longest_command_ns)) &&
           (forecast->base.verdict == VERDICT_NO_DEADLINE ||
            set(row, "meets_deadline", json_boolean(meets_deadline(forecast, index))));
}

static json_t *json_of(const struct accelerator_forecast *forecast)
{
    json_t *object = json_forecast(&forecast->base);
    json_t *deadline = json_object_get(object, "deadline");
    bool ok = set(object, "accelerator", json_profile(forecast));

    for (size_t i = 0; ok && i < forecast->base.prediction_count; i++)
        ok = add_to_row(forecast, i, json_array_get(json_object_get(object, "predictions"), i));
    if (ok && forecast->base.verdict != VERDICT_NO_DEADLINE)
        ok =
            set(deadline, "verdict", json_text(accelerator_verdict(forecast).message)) &&
            set(deadline, "smallest_accelerator_limit",
                forecast->has_smallest ? json_accelerator_limit(&forecast->smallest) : json_null());
    if (ok)
        return object;
    json_decref(object);
    return NULL;
}

bool report_accelerator_forecast(const struct accelerator_forecast *forecast, bool as_json,
                                 FILE *out, struct rtfit_error *error)
{
    warn(forecast);
    if (as_json)
        return json_print(json_of(forecast), out, error);
    print_heading(forecast, out);
    if (forecast->base.prediction_count > 0 && !print_rows(forecast, out, error))
        return false;
    if (forecast->base.verdict != VERDICT_NO_DEADLINE)
        fprintf(out, "\n%s\n", accelerator_verdict(forecast).message);
    return true;
}
