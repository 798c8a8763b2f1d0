/* The cheapest whole-number levels, one for each of some resources, at which a test passes. */
#ifndef PLAN_SEARCH_H
#define PLAN_SEARCH_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct search_axis {
    /* 1 <= least <= most. */
    uint64_t least;
    uint64_t most;
    /* What each level costs, and the proportions that the search starts from. Both are positive. */
    double price;
    double shape;
};

/*
 * Whether the test may pass anywhere from `low` to `high`. It must be exact where the two are
 * equal, and elsewhere never refuse a box with a point that passes.
 */
typedef bool search_test(void *context, const uint64_t *low, const uint64_t *high, bool *may_pass,
                         struct rtfit_error *error);

struct search {
    const struct search_axis *axes;
    size_t axis_count;
    search_test *test;
    void *context;
    /* How many boxes to look into for a better trade between the axes. */
    size_t effort;
};

/*
 * The levels found pass, and none of them can be lowered alone. They are the cheapest of all with
 * one axis, and with more they are within 0.1% of that unless the effort ran out.
 */
bool search_cheapest(const struct search *search, uint64_t *levels, bool *found,
                     struct rtfit_error *error);

#endif
