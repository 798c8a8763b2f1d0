/*
 * Plots as inline SVG. Text and marks are placed in percent and lines are stretched, so a plot
 * fills any width while its labels keep their size. `style` is always a class of report.css.
 */
#ifndef REPORT_PAGE_CHART_H
#define REPORT_PAGE_CHART_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum axis_unit {
    AXIS_NS,
    AXIS_BYTES,
    AXIS_BYTES_PER_S,
    AXIS_COUNT,
};

struct axis {
    const char *title;
    enum axis_unit unit;
    /* The range to show. Where `low` is above 0, the axis is logarithmic. */
    double high;
    double low;
};

struct chart {
    FILE *out;
    /* For those who cannot see it. */
    const char *description;
    struct axis x;
    struct axis y;

    /* Of the line being drawn: its points so far, and the last two. */
    size_t points;
    long last[2][2];
};

/* Widens `y` to a round number, and draws the axes. */
void chart_begin(struct chart *chart);
void chart_end(const struct chart *chart);

/* A line, or the outline of an area, through points in the axes' own units. */
void chart_begin_line(struct chart *chart, const char *style);
void chart_line_to(struct chart *chart, double x, double y);
void chart_end_line(struct chart *chart);

/* Columns of equal width from x = 0, as a line of steps, or with `filled` as an area. */
struct chart_columns {
    const uint64_t *values;
    /* How far apart the values are in memory, counted in values. */
    size_t stride;
    size_t count;
    double width;
    /* What a value of 1 is on the axis. */
    double scale;
};

void chart_steps(struct chart *chart, const char *style, struct chart_columns columns, bool filled);

/* Each has a label beside it, and is left out if it is off the plot. */
void chart_horizontal(const struct chart *chart, const char *style, double y, const char *label);
void chart_vertical(const struct chart *chart, const char *style, double x, const char *label);
void chart_point(const struct chart *chart, const char *style, double x, double y,
                 const char *label);

#endif
