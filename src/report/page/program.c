/* The section of one program: its headline figures, its pictures, and where they come from. */
#include <time.h>

#include "report/footprint.h"
#include "report/page/parts.h"
#include "report/predict.h"

static void print_tiles(const struct studied_program *program, FILE *out)
{
    const struct forecast *forecast = &program->forecast;
    const struct traffic_source *source = &program->workload.source;
    size_t runs = program->workload.runs.count;
    char remark[160];

    markup(out, "<dl class=\"tiles\">\n");
    if (program->has_forecast) {
        snprintf(remark, sizeof(remark), "median of %s %s%s%s", format_count(runs).text,
                 workload_unit(&program->workload), plural(runs),
                 source->emulated ? ", emulated" : "");
        print_tile(out, "Time with no budget", format_duration(forecast->isolated_ns).text, remark);
        print_tile(out, "Mean read bandwidth",
                   format_bandwidth(bandwidth_of(forecast->median_events[READS],
                                                 source->event_bytes, forecast->isolated_ns))
                       .text,
                   evidence_name(source->evidence));
    }
    if (program->has_footprint) {
        const struct estimate *estimate = &program->footprint.estimates[0];

        snprintf(remark, sizeof(remark), "modelled, for %s requested",
                 format_bytes(estimate->requested_bytes).text);
        if (estimate->requested_bytes > 0)
            print_tile(out, "Reserved at the peak", format_bytes(estimate->reserved_bytes).text,
                       remark);
        snprintf(remark, sizeof(remark), "%s%s",
                 estimate->counts_host ? "with host memory" : "on the device",
                 estimate->evidence_missing ? "; evidence is missing" : "");
        print_tile(out, "Total memory", format_bytes(estimate->total_bytes).text, remark);
    }
    markup(out, "</dl>\n");
}

static void print_source(const struct recording *recording, FILE *out)
{
    static const char *const machine[] = {"imported_from", "board",      "cpu_model",
                                          "architecture",  "power_mode", "cpu_governor"};
    const char *command = recording_text(recording, "command");
    uint64_t created = recording_number(recording, "created_unix_s");
    time_t seconds = (time_t)created;
    size_t runs = recording_run_count(recording);
    struct tm time;
    char date[64];

    markup(out, "<li><code>%s</code>: %zu run%s", recording_name(recording), runs, plural(runs));
    if (command)
        markup(out, " of <code>%s</code>", command);
    for (size_t i = 0; i < COUNT_OF(machine); i++) {
        if (recording_text(recording, machine[i]))
            markup(out, " · %s", recording_text(recording, machine[i]));
    }
    if (command && created != NOT_RECORDED && gmtime_r(&seconds, &time) &&
        strftime(date, sizeof(date), "%F %R UTC", &time))
        markup(out, " · %s", date);
    markup(out, "</li>\n");
}

static bool print_forecast_text(const void *forecast, FILE *out, struct rtfit_error *error)
{
    return report_forecast(forecast, false, out, error);
}

static bool print_footprint_text(const void *footprint, FILE *out, struct rtfit_error *error)
{
    return footprint_print_text(footprint, false, out, error);
}

static void print_figures(const struct studied_program *program, FILE *out)
{
    if (program->curve.points.count > 0)
        print_run_time_figure(program, out);
    if (has_traffic(program))
        print_traffic_figures(program, out);
    else
        figure_not_recorded(out, "Memory traffic", "It needs a recording with a counter.");
    print_memory_figures(program, out);
    print_kernel_figures(program, out);
}

bool print_program(const struct studied_program *program, size_t index, FILE *out,
                   struct rtfit_error *error)
{
    markup(out, "<section id=\"program-%zu\"><h2><small>%s</small> %s</h2>\n<ul class=\"sources\">",
           index + 1, program->task ? "Task" : "Program", program->name);
    for (size_t i = 0; i < program->recordings.count; i++)
        print_source(program->recordings.items[i], out);
    markup(out, "</ul>\n");
    print_tiles(program, out);
    markup(out, "<div class=\"figures\">\n");
    print_figures(program, out);
    markup(out, "</div>\n");
    bool ok =
        (!program->has_forecast || print_folded(out, "Predictions and their terms",
                                                print_forecast_text, &program->forecast, error)) &&
        (!program->has_footprint || print_folded(out, "Memory by class and call site, and advice",
                                                 print_footprint_text, &program->footprint, error));

    markup(out, "</section>\n");
    return ok;
}
