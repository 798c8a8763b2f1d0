/* Floating-point operands and results, with their signs, flushing and rounding. */
#ifndef EXECUTOR_REAL_H
#define EXECUTOR_REAL_H

#include "step.h"

float single_from_bits(uint64_t bits);
double double_from_bits(uint64_t bits);
float single_source(const struct step *step, const uint64_t *v, size_t operand);
double double_source(const struct step *step, const uint64_t *v, size_t operand);
uint64_t single_result(const struct step *step, float value);
uint64_t double_result(double value);

/* Between these two the host rounds as the instruction does. Keep results in a volatile. */
void rounding_begin(const struct step *step);
void rounding_end(const struct step *step);

#endif
