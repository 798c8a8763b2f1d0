#include "report/page/chart.h"

#include <math.h>

#include "base/array.h"
#include "base/number.h"
#include "report/escape.h"

/* The lines' own coordinates, which are whole numbers to keep the page small. */
#define LINE_WIDTH 2000
#define LINE_HEIGHT 1000
#define MOST_TICKS 6

struct scale {
    const char *name;
    double factor;
};

/* The largest unit of which `value` is at least two. */
static struct scale scale_for(enum axis_unit unit, double value)
{
    static const char *const names[][5] = {
        [AXIS_NS] = {"ns", "µs", "ms", "s"},
        [AXIS_BYTES] = {"B", "KiB", "MiB", "GiB", "TiB"},
        [AXIS_BYTES_PER_S] = {"B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s"},
        [AXIS_COUNT] = {"", "thousands", "millions"},
    };
    double base = unit == AXIS_NS || unit == AXIS_COUNT ? 1000 : 1024;
    struct scale scale = {names[unit][0], 1};

    for (size_t i = 1; i < COUNT_OF(names[unit]) && names[unit][i]; i++) {
        if (value >= 2 * scale.factor * base)
            scale = (struct scale){names[unit][i], scale.factor * base};
    }
    return scale;
}

static struct scale scale_of(const struct axis *axis)
{
    return scale_for(axis->unit, axis->low > 0 ? 2 * sqrt(axis->low * axis->high) : axis->high);
}

/* The first of 1, 2, 5, 10, 20... times a power of ten that is at least `value`. */
static double round_step(double value)
{
    double power = pow(10, floor(log10(value)));
    double digit = value / power;

    if (digit <= 1)
        return power;
    if (digit <= 2)
        return 2 * power;
    return digit <= 5 ? 5 * power : 10 * power;
}

static double share_of(const struct axis *axis, double value)
{
    if (axis->low > 0)
        return log(fmax(value, 1) / axis->low) / log(axis->high / axis->low);
    return value / axis->high;
}

static double percent_x(const struct chart *chart, double x)
{
    return 100 * share_of(&chart->x, x);
}

static double percent_y(const struct chart *chart, double y)
{
    return 100 - 100 * share_of(&chart->y, y);
}

static void print_x_tick(const struct chart *chart, double value, struct scale scale)
{
    double x = percent_x(chart, value * scale.factor);

    if (x >= 0 && x <= 100)
        fprintf(chart->out,
                "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
                "<text class=\"x\" x=\"%.2f%%\" y=\"100%%\" dy=\"17\">%.10g</text>\n",
                x, x, x, value);
}

static void print_x_ticks(const struct chart *chart, struct scale scale)
{
    double low = chart->x.low / scale.factor;
    double high = chart->x.high / scale.factor;
    bool logarithmic = low > 0 && high > 5 * low;
    double step = round_step((high - low) / MOST_TICKS);
    double tick = logarithmic ? round_step(low) : ceil(low / step) * step;

    /* Past two decades and a half, only powers of ten have room. */
    if (logarithmic && high > 300 * low)
        tick = pow(10, ceil(log10(low)));
    while (tick <= high) {
        print_x_tick(chart, tick, scale);
        if (logarithmic)
            tick = high > 300 * low ? tick * 10 : round_step(tick * 1.5);
        else
            tick += step;
    }
}

static void print_title(const char *style, const struct axis *axis, struct scale scale, FILE *out)
{
    markup(out, "<div class=\"%s\">%s", style, axis->title);
    if (*scale.name)
        markup(out, " (%s%s)", scale.name, axis->low > 0 ? ", logarithmic" : "");
    markup(out, "</div>\n");
}

void chart_begin(struct chart *chart)
{
    chart->x.high = fmax(chart->x.high, chart->x.low + 1);
    chart->y.high = fmax(chart->y.high * 1.04, 1);
    struct scale scale = scale_of(&chart->y);
    double step = round_step(chart->y.high / scale.factor / MOST_TICKS);
    int ticks = (int)ceil(chart->y.high / scale.factor / step);

    chart->y.high = ticks * step * scale.factor;
    print_title("y-title", &chart->y, scale, chart->out);
    markup(chart->out, "<div class=\"plot\"><svg role=\"img\" aria-label=\"%s\">\n",
           chart->description);
    print_x_ticks(chart, scale_of(&chart->x));
    for (int i = 0; i <= ticks; i++) {
        double y = 100 - 100.0 * i / ticks;

        fprintf(chart->out,
                "<line class=\"%s\" y1=\"%.2f%%\" y2=\"%.2f%%\" x2=\"100%%\"/>"
                "<text class=\"y\" x=\"-7\" y=\"%.2f%%\" dy=\"4\">%.10g</text>\n",
                i ? "grid" : "axis", y, y, y, i * step);
    }
}

void chart_end(const struct chart *chart)
{
    markup(chart->out, "</svg></div>\n");
    print_title("x-title", &chart->x, scale_of(&chart->x), chart->out);
}

void chart_begin_line(struct chart *chart, const char *style)
{
    chart->points = 0;
    fprintf(chart->out,
            "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\"><polyline class=\"%s\" "
            "points=\"",
            LINE_WIDTH, LINE_HEIGHT, style);
}

static void print_last_point(const struct chart *chart)
{
    if (chart->points > 0)
        fprintf(chart->out, "%ld,%ld ", chart->last[1][0], chart->last[1][1]);
}

void chart_line_to(struct chart *chart, double x, double y)
{
    /* Heights are rounded upwards, so that nothing is drawn lower than it is. */
    long at_x = lround(fmin(fmax(share_of(&chart->x, x), 0), 1) * LINE_WIDTH);
    long at_y = LINE_HEIGHT - (long)ceil(fmin(share_of(&chart->y, y), 1000) * LINE_HEIGHT);
    long *before = chart->last[0];
    long *last = chart->last[1];
    long along[] = {last[0] - before[0], last[1] - before[1]};
    long onward[] = {at_x - last[0], at_y - last[1]};
    bool straight_on = chart->points > 1 && along[0] * onward[1] == along[1] * onward[0] &&
                       along[0] * onward[0] + along[1] * onward[1] >= 0;

    if (!straight_on) {
        print_last_point(chart);
        before[0] = last[0];
        before[1] = last[1];
        chart->points++;
    }
    last[0] = at_x;
    last[1] = at_y;
}

void chart_end_line(struct chart *chart)
{
    print_last_point(chart);
    fputs("\"/></svg>\n", chart->out);
}

void chart_steps(struct chart *chart, const char *style, struct chart_columns columns, bool filled)
{
    double end = 0;

    chart_begin_line(chart, style);
    for (size_t i = 0; i < columns.count; i++) {
        uint64_t value = columns.values[i * columns.stride];
        double start = (double)i * columns.width;

        if (value == NOT_RECORDED)
            continue;
        if (filled && chart->points == 0)
            chart_line_to(chart, start, 0);
        end = start + columns.width;
        chart_line_to(chart, start, (double)value * columns.scale);
        chart_line_to(chart, end, (double)value * columns.scale);
    }
    if (filled)
        chart_line_to(chart, end, 0);
    chart_end_line(chart);
}

void chart_horizontal(const struct chart *chart, const char *style, double y, const char *label)
{
    double at = percent_y(chart, y);

    if (at >= 0)
        markup(chart->out,
               "<g class=\"rule %s\"><line y1=\"%.2f%%\" y2=\"%.2f%%\" x2=\"100%%\"/>"
               "<text class=\"left\" x=\"100%%\" dx=\"-4\" y=\"%.2f%%\" dy=\"%s\">%s</text></g>\n",
               style, at, at, at, at < 8 ? "15" : "-6", label);
}

void chart_vertical(const struct chart *chart, const char *style, double x, const char *label)
{
    double at = percent_x(chart, x);

    if (at >= 0 && at <= 100)
        markup(chart->out,
               "<g class=\"rule %s\"><line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
               "<text class=\"%s\" x=\"%.2f%%\" dx=\"%s\" y=\"100%%\" dy=\"-7\">%s</text></g>\n",
               style, at, at, at > 50 ? "left" : "right", at, at > 50 ? "-6" : "6", label);
}

void chart_point(const struct chart *chart, const char *style, double x, double y,
                 const char *label)
{
    double at_x = percent_x(chart, x);
    double at_y = percent_y(chart, y);

    if (at_y < 0)
        return;
    markup(chart->out, "<g class=\"mark %s\"><circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"4\"/>", style,
           at_x, at_y);
    if (label)
        markup(chart->out,
               "<text class=\"%s\" x=\"%.2f%%\" dx=\"%s\" y=\"%.2f%%\" dy=\"-5\">%s</text>",
               at_x > 50 ? "left" : "right", at_x, at_x > 50 ? "-8" : "8", at_y, label);
    markup(chart->out, "</g>\n");
}
