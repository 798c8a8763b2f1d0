/* The lines that people and spreadsheets put around the rows of another tool's table. */
#ifndef IMPORT_TABLE_LINES_H
#define IMPORT_TABLE_LINES_H

#include <stdbool.h>

/* No row is nearly so long. */
#define MAX_LINE_BYTES 65536

/* Empty cells, or a comment. A row that begins with a spreadsheet's #VALUE! is no comment. */
bool line_is_filler(const char *line);
/* Its first cell that is not empty is Total, Totals, Sum or Grand total. */
bool line_is_total(const char *line);
/* It has too few numbers to be a spoilt row, and may be skipped above the first row. */
bool line_may_be_title(const char *line);

#endif
