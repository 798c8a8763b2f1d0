#include "report/verify.h"

#include <inttypes.h>

#include "report/predict.h"
#include "report/table.h"
#include "report/traffic.h"

uint64_t verify_violations(const struct verify_result *result)
{
    uint64_t violations = 0;

    for (size_t i = 0; i < result->forecast->prediction_count; i++)
        violations += result->verifications[i].over_bound;
    return violations;
}

static uint64_t rate_of(const struct verify_result *result, uint64_t events, uint64_t duration_ns)
{
    return bandwidth_of(events, result->forecast->workload->source.event_bytes, duration_ns);
}

static void add_row(struct table *table, const struct verify_result *result,
                    const struct verification *row)
{
    const struct prediction *predicted = &row->predicted;
    uint64_t period_ns = result->forecast->terms.period_ns;
    double median_ns = (double)row->median_ns;

    table_cell(table, "%s",
               format_bandwidth(rate_of(result, predicted->budget_events, period_ns)).text);
    table_cell(table, "%s", format_bandwidth(rate_of(result, row->reads, row->wall_ns)).text);
    table_cell(table, "%s", format_bandwidth(rate_of(result, row->peak_reads, period_ns)).text);
    table_cell(table, "%s", format_duration(predicted->typical_ns).text);
    table_cell(table, "%s", format_duration(row->median_ns).text);
    table_cell(table, "%s",
               format_share((double)predicted->typical_ns - median_ns, median_ns, true).text);
    table_cell(table, "%s", format_duration(predicted->bound_ns).text);
    table_cell(table, "%s", format_duration(row->longest_ns).text);
    table_cell(table, "%s", row->over_bound > 0 ? "BROKEN" : "held");
}

bool print_verification(const struct verify_result *result, FILE *out, struct rtfit_error *error)
{
    const struct forecast *forecast = result->forecast;
    const char *unit = workload_unit(forecast->workload);
    uint64_t runs = 0;
    struct table table = {.alignment = "rrrrrrrrl"};

    print_forecast_heading(forecast, out);
    fprintf(out, "Limit:   %s\n\n",
            result->method == METHOD_THROTTLE ? "exact (throttle thread)"
                                              : "approximate (signals)");
    table_headings(&table, "|held at|peak|predicted|measured||predicted|measured|");
    table_headings(&table, "budget|(mean)|(a period)|typical|median|error|bound|longest|");
    for (size_t i = 0; i < forecast->prediction_count; i++) {
        add_row(&table, result, &result->verifications[i]);
        runs += result->verifications[i].runs;
    }
    if (!table_print(&table, out, error))
        return false;
    if (verify_violations(result) == 0)
        fprintf(out, "\nThe bound held in %" PRIu64 " of %" PRIu64 " %ss.", runs, runs, unit);
    else
        fprintf(out,
                "\nThe bound was broken in %" PRIu64 " of %" PRIu64 " %ss: the input or the "
                "machine differs from the recorded runs, or the margin is too small.",
                verify_violations(result), runs, unit);
    fprintf(out, "%s\n", verdict_caveat(&forecast->workload->source));
    return true;
}

static json_t *json_measured(const struct verify_result *result, const struct verification *row)
{
    return json_pack("{s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "run_count", json_quantity(row->runs),
                     "median_ns", json_quantity(row->median_ns), "longest_ns",
                     json_quantity(row->longest_ns), "runs_over_bound",
                     json_quantity(row->over_bound), "runs_over_envelope",
                     json_quantity(row->over_envelope), "periods", json_quantity(row->periods),
                     "stalled_periods", json_quantity(row->stalled_periods), "peak_period_events",
                     json_quantity(row->peak_reads), "achieved_bytes_per_s",
                     json_quantity(rate_of(result, row->reads, row->wall_ns)));
}

json_t *json_verification(const struct verify_result *result)
{
    json_t *object = json_forecast(result->forecast);
    json_t *predictions = json_object_get(object, "predictions");
    int failures =
        json_object_set_new(object, VERIFY_FORMAT_KEY, json_integer(VERIFY_FORMAT_VERSION)) |
        json_object_set_new(object, "method", json_string(regulator_method_name(result->method))) |
        json_object_set_new(object, "holds", json_boolean(verify_violations(result) == 0));

    for (size_t i = 0; i < result->forecast->prediction_count; i++)
        failures |= json_object_set_new(json_array_get(predictions, i), "measured",
                                        json_measured(result, &result->verifications[i]));
    if (failures == 0)
        return object;
    json_decref(object);
    return NULL;
}
