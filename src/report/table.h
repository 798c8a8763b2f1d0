/* A text table whose columns are as wide as their contents. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <stdio.h>

#include "base/array.h"

#define TABLE_MAX_COLUMNS 16

/* Start it as {.alignment = "lrr"}: a letter for each column, l for left and r for right. */
struct table {
    const char *alignment;
    ARRAY_OF(char *) cells;
    bool out_of_memory;
};

/* Adds the next cell. Rows fill from left to right. */
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);
/* Adds several cells, given as one text with '|' between them: the headings. */
void table_headings(struct table *table, const char *headings);
/* Prints the table, two spaces in, and releases it. */
bool table_print(struct table *table, FILE *out, struct rtfit_error *error);

#endif
