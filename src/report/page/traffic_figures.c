/* The envelope with its runs, and bandwidth over time. */
#include "report/page/chart.h"
#include "report/page/parts.h"

static const char *const channel_names[] = {[READS] = "Reads", [WRITES] = "Writes"};

static void draw_band(struct chart *chart, const struct traffic_profile *profile,
                      const struct channel_profile *side, double event_bytes)
{
    double column_ns = (double)profile->column_ns;

    chart_begin_line(chart, "band");
    for (size_t i = 0; i < profile->column_count; i++)
        chart_line_to(chart, (double)i * column_ns, (double)side->upper[i] * event_bytes);
    chart_line_to(chart, (double)profile->length_ns,
                  (double)side->upper[profile->column_count - 1] * event_bytes);
    for (size_t i = profile->column_count; i-- > 0;)
        chart_line_to(chart, (double)(i + 1) * column_ns, (double)side->lower[i] * event_bytes);
    chart_line_to(chart, 0, 0);
    chart_end_line(chart);
}

static void draw_run(struct chart *chart, const struct traffic_profile *profile,
                     const uint64_t *events, double event_bytes, const char *style)
{
    chart_begin_line(chart, style);
    chart_line_to(chart, 0, 0);
    for (size_t i = 0; i < profile->column_count && events[i] != NOT_RECORDED; i++)
        chart_line_to(chart, (double)((i + 1) * profile->column_ns),
                      (double)events[i] * event_bytes);
    chart_end_line(chart);
}

static void print_envelope(const struct studied_program *program, enum channel channel, FILE *out)
{
    const struct traffic_profile *profile = &program->profile;
    const struct channel_profile *side = &profile->channels[channel];
    double event_bytes = (double)program->workload.source.event_bytes;
    size_t runs = program->workload.runs.count;
    const char *noun = workload_unit(&program->workload);
    char title[64];
    char shown[64];
    struct chart chart = {
        out,
        title,
        {"Time", AXIS_NS, (double)profile->length_ns},
        {channel == READS ? "Read so far" : "Written so far", AXIS_BYTES,
         (double)side->upper[profile->column_count - 1] * event_bytes},
    };

    snprintf(title, sizeof(title), "%s: the envelope and its %ss", channel_names[channel], noun);
    figure_begin(out, channel == READS ? "read-envelope" : "write-envelope", title, false);
    chart_begin(&chart);
    draw_band(&chart, profile, side, event_bytes);
    for (size_t i = profile->shown_runs; i-- > 0;)
        draw_run(&chart, profile, side->runs[i], event_bytes, i ? "line run" : "line orange");
    chart_end(&chart);
    legend_begin(out);
    legend_entry(out, SWATCH_AREA, "band", "envelope", NULL);
    snprintf(shown, sizeof(shown), "longest %s", noun);
    legend_entry(out, SWATCH_LINE, "line orange", shown, NULL);
    snprintf(shown, sizeof(shown), "%zu other%s", profile->shown_runs - 1,
             plural(profile->shown_runs - 1));
    if (runs > 1)
        legend_entry(out, SWATCH_LINE, "line run", shown, NULL);
    legend_end(out);
    figure_end(out,
               "The envelope is the most and the fewest %s that any of the %s %s%s had caused "
               "by each time.",
               channel == READS ? "reads" : "writes", format_count(runs).text, noun, plural(runs));
}

static void draw_budget(const struct chart *chart, const struct studied_program *program,
                        enum channel channel)
{
    const struct forecast *forecast = &program->forecast;
    uint64_t events = channel == READS ? forecast->predictions[0].budget_events
                                       : forecast->terms.write_budget_events;
    uint64_t rate =
        bandwidth_of(events, program->workload.source.event_bytes, forecast->terms.period_ns);
    char label[64];

    snprintf(label, sizeof(label), "budget %s", format_bandwidth(rate).text);
    if (rate != NOT_RECORDED && (channel == WRITES || program->request.budgets.count == 1))
        chart_horizontal(chart, "purple", (double)rate, label);
}

static void print_bandwidth(const struct studied_program *program, enum channel channel, FILE *out)
{
    const struct traffic_profile *profile = &program->profile;
    const struct channel_profile *side = &profile->channels[channel];
    uint64_t event_bytes = program->workload.source.event_bytes;
    uint64_t highest = scale_u64(side->highest_rate, event_bytes, 1);
    struct chart_columns columns = {side->peak_rate, 1, profile->column_count,
                                    (double)profile->column_ns, (double)event_bytes};
    char title[64];
    struct chart chart = {
        out,
        title,
        {"Time", AXIS_NS, (double)profile->length_ns},
        {"Bandwidth", AXIS_BYTES_PER_S, (double)highest},
    };

    snprintf(title, sizeof(title), "%s: bandwidth over time", channel_names[channel]);
    figure_begin(out, channel == READS ? "read-rate" : "write-rate", title, false);
    chart_begin(&chart);
    chart_steps(&chart, "band", columns, true);
    columns.values = side->mean_rate;
    chart_steps(&chart, "line thin blue", columns, false);
    if (program->has_forecast)
        draw_budget(&chart, program, channel);
    chart_point(&chart, "orange", (double)side->highest_at_ns, (double)highest,
                format_bandwidth(highest).text);
    chart_end(&chart);
    legend_begin(out);
    legend_entry(out, SWATCH_AREA, "band", "busiest sample", NULL);
    legend_entry(out, SWATCH_LINE, "line blue", "mean", NULL);
    legend_entry(out, SWATCH_POINT, "orange", "peak, at",
                 format_duration(side->highest_at_ns).text);
    legend_end(out);
    figure_end(
        out, "As recorded, with no budget. Each %s of the plot keeps the busiest sample of any %s.",
        format_duration(profile->column_ns).text, workload_unit(&program->workload));
}

void print_traffic_figures(const struct studied_program *program, FILE *out)
{
    print_envelope(program, READS, out);
    print_bandwidth(program, READS, out);
    if (!*program->workload.source.write_event) {
        figure_not_recorded(out, "Writes", "Record with --write-event.");
        return;
    }
    print_envelope(program, WRITES, out);
    print_bandwidth(program, WRITES, out);
}
