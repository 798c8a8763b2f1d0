/*
 * Names come from files and programs, and must stay text in every format. In each, a byte that is
 * not UTF-8, a control character or one that turns the direction of writing becomes U+FFFD.
 */
#ifndef REPORT_ESCAPE_H
#define REPORT_ESCAPE_H

#include <stdio.h>

#include "base/error.h"

/*
 * printf for HTML and XML, in which every %s is escaped: markup can come from `format` alone.
 * The only other conversions are %zu, %.2f and %%.
 */
void markup(FILE *out, const char *format, ...) PRINTF_LIKE(2);

/* Quoted, and with an apostrophe first where a spreadsheet would take it for a formula. */
void print_csv_text(const char *text, FILE *out);

/* A JSON string, for output that is too long to build in memory. */
void print_json_text(const char *text, FILE *out);

#endif
