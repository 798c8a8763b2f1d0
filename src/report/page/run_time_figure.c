/* Run time against budget, with the deadline and the measured points. */
#include <math.h>
#include <stddef.h>

#include "report/page/chart.h"
#include "report/page/parts.h"

struct curve_line {
    const char *name;
    const char *style;
    size_t offset;
};

static const struct curve_line lines[] = {
    {"envelope", "line dashed grey", offsetof(struct prediction, envelope_ns)},
    {"bound", "line thick blue", offsetof(struct prediction, bound_ns)},
    {"typical", "line teal", offsetof(struct prediction, typical_ns)},
};

static uint64_t rate_of(const struct studied_program *program, uint64_t budget_events)
{
    return bandwidth_of(budget_events, program->workload.source.event_bytes,
                        program->request.period_ns);
}

static uint64_t deadline_of(const struct studied_program *program)
{
    return program->task ? program->task->deadline_ns : program->request.deadline_ns;
}

static bool has_response(const struct studied_program *program)
{
    return program->task && program->task->response_ns != NOT_RECORDED &&
           program->request.budgets.count == 1;
}

/* A deadline far above every figure would flatten them, so the legend alone has it. */
static double top_of(const struct studied_program *program)
{
    const struct prediction *tightest = &program->curve.points.items[0];
    uint64_t top_ns = max_u64(tightest->bound_ns, tightest->envelope_ns);

    for (size_t i = 0; i < program->measured.count; i++)
        top_ns = max_u64(top_ns, program->measured.items[i].longest_ns);
    if (has_response(program))
        top_ns = max_u64(top_ns, program->task->response_ns);
    if (deadline_of(program) / 4 < top_ns)
        top_ns = max_u64(top_ns, deadline_of(program));
    return (double)top_ns;
}

static void draw_line(struct chart *chart, const struct studied_program *program,
                      const struct curve_line *line)
{
    const struct budget_curve *curve = &program->curve;

    chart_begin_line(chart, line->style);
    for (size_t i = 0; i < curve->points.count; i++) {
        const struct prediction *point = &curve->points.items[i];
        double time_ns = (double)*(const uint64_t *)((const char *)point + line->offset);
        double rate = (double)rate_of(program, point->budget_events);

        /* One point alone is drawn as a short stroke. */
        chart_line_to(chart, curve->points.count > 1 ? rate : rate / 1.02, time_ns);
        if (curve->points.count == 1)
            chart_line_to(chart, rate * 1.02, time_ns);
    }
    chart_end_line(chart);
}

static void draw_marks(const struct chart *chart, const struct studied_program *program)
{
    const struct forecast *forecast = &program->forecast;
    bool one_given = program->request.budgets.count == 1;
    uint64_t marked =
        one_given ? forecast->predictions[0].budget_events : forecast->smallest_budget_events;
    char label[80];

    snprintf(label, sizeof(label), "deadline %s", format_duration(deadline_of(program)).text);
    if (deadline_of(program) > 0)
        chart_horizontal(chart, "red", (double)deadline_of(program), label);
    if (program->has_forecast && marked != NOT_RECORDED) {
        snprintf(label, sizeof(label), "%s %s", one_given ? "budget" : "smallest budget",
                 format_bandwidth(rate_of(program, marked)).text);
        chart_vertical(chart, "purple", (double)rate_of(program, marked), label);
    }
    if (has_response(program))
        chart_point(chart, "purple", (double)rate_of(program, marked),
                    (double)program->task->response_ns, NULL);
    for (size_t i = 0; i < program->measured.count; i++) {
        const struct measured_budget *measured = &program->measured.items[i];
        double rate = (double)rate_of(program, measured->predicted.budget_events);

        chart_point(chart, "hollow orange", rate, (double)measured->median_ns, NULL);
        chart_point(chart, "orange", rate, (double)measured->longest_ns, NULL);
    }
}

static void print_legend(const struct studied_program *program, FILE *out)
{
    legend_begin(out);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        legend_entry(out, SWATCH_LINE, lines[i].style, lines[i].name, NULL);
    if (deadline_of(program) > 0)
        legend_entry(out, SWATCH_LINE, "line dashed red", "deadline",
                     format_duration(deadline_of(program)).text);
    if (has_response(program))
        legend_entry(out, SWATCH_POINT, "purple", "planned response",
                     format_duration(program->task->response_ns).text);
    if (program->measured.count > 0) {
        legend_entry(out, SWATCH_POINT, "orange", "measured, longest", NULL);
        legend_entry(out, SWATCH_POINT, "hollow orange", "measured, median", NULL);
    }
    legend_end(out);
}

void print_run_time_figure(const struct studied_program *program, FILE *out)
{
    const struct budget_curve *curve = &program->curve;
    double tightest = (double)rate_of(program, curve->points.items[0].budget_events);
    double widest =
        (double)rate_of(program, curve->points.items[curve->points.count - 1].budget_events);
    struct chart chart = {
        out,
        "Run time against budget",
        {"Read budget", AXIS_BYTES_PER_S, widest * 1.08, fmax(tightest / 1.08, 1)},
        {"Run time", AXIS_NS, top_of(program)},
    };

    figure_begin(out, "run-time", chart.description, true);
    chart_begin(&chart);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        draw_line(&chart, program, &lines[i]);
    draw_marks(&chart, program);
    chart_end(&chart);
    print_legend(program, out);
    figure_end(
        out,
        "Bound is the worst case of the slowest recorded %s plus a margin, envelope the worst "
        "of all that lies between them, and typical an estimate.%s%s",
        workload_unit(&program->workload),
        program->task ? " The lines are one job alone, and the points are responses, which add the "
                        "other tasks."
                      : "",
        program->measured.count || program->task
            ? ""
            : " Measured points: not recorded; 'rtfit verify -o FILE' saves them.");
}
