/* Sets of GPU registers as text. */
#ifndef REPORT_REGISTERS_H
#define REPORT_REGISTERS_H

#include <rtfit/sass.h>
#include <stdio.h>

/* Prints the label and then " R0-R3 R8 P0 UR4", or nothing at all for an empty set. */
void print_registers(const char *label, const struct rtfit_sass_registers *set, FILE *out);

#endif
