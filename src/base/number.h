/* Small operations on the 64-bit sizes, counts and times that everything is measured in. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A figure for which there is no evidence. It is NULL in a recording and null in JSON. */
#define NOT_RECORDED UINT64_MAX

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The larger of those that are recorded. */
static inline uint64_t max_recorded(uint64_t a, uint64_t b)
{
    return a == NOT_RECORDED || (b != NOT_RECORDED && b > a) ? b : a;
}

/* a - b, or 0 where b is the larger. */
static inline uint64_t excess_u64(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

/* False when the result does not fit. */
static inline bool checked_add(uint64_t a, uint64_t b, uint64_t *sum)
{
    return !__builtin_add_overflow(a, b, sum);
}

static inline bool checked_multiply(uint64_t a, uint64_t b, uint64_t *product)
{
    return !__builtin_mul_overflow(a, b, product);
}

/* value * numerator / denominator, rounded down, with no overflow on the way. Saturates. */
uint64_t scale_u64(uint64_t value, uint64_t numerator, uint64_t denominator);
/* The same, rounded up. */
uint64_t scale_up_u64(uint64_t value, uint64_t numerator, uint64_t denominator);

void sort_u64(uint64_t *values, size_t count);
/* Sorts the values, of which there is at least one, and returns their median. */
uint64_t median_u64(uint64_t *values, size_t count);

#endif
