/* One line of `perf stat -I`, in any of its three forms: text, CSV (-x) and JSON (-j). */
#ifndef IMPORT_PERF_ROW_H
#define IMPORT_PERF_ROW_H

#include "base/numeral.h"
#include "recording/traffic.h"

enum perf_reading {
    PERF_COUNTED,
    PERF_NOT_COUNTED,
    PERF_NOT_SUPPORTED,
};

struct perf_row {
    uint64_t time_ns;
    char event[EVENT_NAME_SIZE];
    char unit[32];
    enum perf_reading reading;
    double value;
    /* The counter ran for only part of the interval. */
    bool multiplexed;
};

enum perf_line {
    PERF_LINE_ROW,
    /* A comment, a derived metric or a row of the summary. */
    PERF_LINE_OTHER,
    /* What follows is the summary in text form. */
    PERF_LINE_END,
    PERF_LINE_FOREIGN,
    /* A row whose count cannot be read. The error says why. */
    PERF_LINE_SPOILT,
};

/* Cuts `line` up. */
enum perf_line perf_row_parse(char *line, struct cell_numbers *numbers, struct perf_row *row,
                              struct rtfit_error *error);

#endif
