/* Names come from files and programs: none may move the cursor or start an escape. */
#ifndef REPORT_PRINTABLE_H
#define REPORT_PRINTABLE_H

#include <stdio.h>

/* Prints '?' for each control character. */
static inline void print_printable(const char *text, FILE *out)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text, out);
}

#endif
