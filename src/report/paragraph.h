/* Sentences of any length, folded to the width of a terminal. */
#ifndef REPORT_PARAGRAPH_H
#define REPORT_PARAGRAPH_H

#include <stdio.h>

/* Prints `lead` and the text, and indents each later line as far as `lead` reaches. */
void print_paragraph(const char *lead, const char *text, FILE *out);

#endif
