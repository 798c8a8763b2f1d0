/* Names come from files and programs: none may move the cursor or start an escape. */
#ifndef REPORT_PRINTABLE_H
#define REPORT_PRINTABLE_H

#include <limits.h>
#include <stdio.h>

/* Each has '?' for a control character, one that turns the direction of writing, or a stray byte.
 */
void print_printable(const char *text, FILE *out);
void make_printable(char *text);

/* Returned by value, so that it can be an argument. A name longer than any path is cut. */
struct printable {
    char text[PATH_MAX];
};

struct printable printable(const char *text);

#endif
