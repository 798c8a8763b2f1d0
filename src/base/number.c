#include "base/number.h"

#include <stdlib.h>

uint64_t scale_u64(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    __uint128_t scaled = (__uint128_t)value * numerator / denominator;

    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

uint64_t scale_up_u64(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    __uint128_t scaled = ((__uint128_t)value * numerator + denominator - 1) / denominator;

    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

static int compare_u64(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

void sort_u64(uint64_t *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof(*values), compare_u64);
}

uint64_t median_u64(uint64_t *values, size_t count)
{
    sort_u64(values, count);
    uint64_t low = values[(count - 1) / 2];

    return low + divide_up(values[count / 2] - low, 2);
}
