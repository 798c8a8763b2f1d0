/*
 * A test can fail above a level that passes, so bisection could miss the least. Boxes are halved
 * instead, and dropped only where the test rules out all of a box.
 */
#include "plan/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

/* A trade that saves less than this is not looked for. */
#define WORTH_SAVING 0.001
#define SEED_PRECISION 1.02

struct box {
    double low_cost;
    /* Where the state keeps its low corner, and after that its high one. */
    size_t at;
};

struct state {
    const struct search *search;
    size_t count;
    /* The cheapest point that is known to pass. */
    uint64_t *best;
    /* Room for two corners. */
    uint64_t *low;
    uint64_t *high;
    ARRAY_OF(struct box) boxes;
    ARRAY_OF(uint64_t) corners;
    struct rtfit_error *error;
};

static void copy_point(const struct state *state, uint64_t *to, const uint64_t *from)
{
    memcpy(to, from, state->count * sizeof(*to));
}

static double cost_of(const struct state *state, const uint64_t *point)
{
    double cost = 0;

    for (size_t i = 0; i < state->count; i++)
        cost += state->search->axes[i].price * (double)point[i];
    return cost;
}

static bool test(const struct state *state, const uint64_t *low, const uint64_t *high, bool *passes)
{
    return state->search->test(state->search->context, low, high, passes, state->error);
}

/* From `low` up to but not including `high`. A wide range is halved by ratio. */
static uint64_t middle_of(uint64_t low, uint64_t high)
{
    return high / 8 > low ? (uint64_t)sqrt((double)low * (double)high) : low + (high - low) / 2;
}

/* Lowers one axis of the best point to the least level from `low` to `high` that passes. */
static bool find_least(struct state *state, size_t axis, uint64_t low, uint64_t high, bool *found)
{
    /* The level below is one that has been tried, so its figures are at hand. */
    state->low[axis] = low < high && low > state->search->axes[axis].least ? low - 1 : low;
    state->high[axis] = high;
    if (!test(state, state->low, state->high, found))
        return false;
    if (*found && low == high)
        state->best[axis] = low;
    if (!*found || low == high)
        return true;
    uint64_t middle = middle_of(low, high);

    return find_least(state, axis, low, middle, found) &&
           (*found || find_least(state, axis, middle + 1, high, found));
}

static bool lower_axis(struct state *state, size_t axis, uint64_t high, bool *found)
{
    copy_point(state, state->low, state->best);
    copy_point(state, state->high, state->best);
    *found = false;
    return high < state->search->axes[axis].least ||
           find_least(state, axis, state->search->axes[axis].least, high, found);
}

/* Goes round the axes until none can be lowered. */
static bool descend(struct state *state)
{
    size_t settled = 0;

    for (size_t axis = 0; settled < state->count; axis = (axis + 1) % state->count) {
        bool lowered;

        if (!lower_axis(state, axis, state->best[axis] - 1, &lowered))
            return false;
        settled = lowered ? 1 : settled + 1;
    }
    return true;
}

/* Lowers all axes together, so that the first to be lowered alone does not take all the slack. */
static bool seed(struct state *state)
{
    const struct search_axis *axes = state->search->axes;
    double fails = INFINITY;
    double passes = 0;

    for (size_t i = 0; i < state->count; i++) {
        fails = fmin(fails, (double)axes[i].least / axes[i].shape);
        passes = fmax(passes, (double)axes[i].most / axes[i].shape);
    }
    while (passes > fails * SEED_PRECISION) {
        double scale = sqrt(fails * passes);
        bool passed;

        for (size_t i = 0; i < state->count; i++)
            state->low[i] = max_u64(
                axes[i].least, (uint64_t)fmin(ceil(scale * axes[i].shape), (double)axes[i].most));
        if (!test(state, state->low, state->low, &passed))
            return false;
        if (passed)
            copy_point(state, state->best, state->low);
        *(passed ? &passes : &fails) = scale;
    }
    return true;
}

static bool add_box(struct state *state, const uint64_t *low, const uint64_t *high)
{
    struct box box = {cost_of(state, low), state->corners.count};

    if (!ARRAY_RESERVE(&state->corners, box.at + 2 * state->count, state->error))
        return false;
    copy_point(state, state->corners.items + box.at, low);
    copy_point(state, state->corners.items + box.at + state->count, high);
    state->corners.count += 2 * state->count;
    return ARRAY_PUSH(&state->boxes, box, state->error);
}

/* Moves the box with the cheapest corner to the state's own two corners. */
static void take_cheapest_box(struct state *state)
{
    struct box *boxes = state->boxes.items;
    size_t cheapest = 0;

    for (size_t i = 1; i < state->boxes.count; i++)
        cheapest = boxes[i].low_cost < boxes[cheapest].low_cost ? i : cheapest;
    copy_point(state, state->low, state->corners.items + boxes[cheapest].at);
    copy_point(state, state->high, state->corners.items + boxes[cheapest].at + state->count);
    boxes[cheapest] = boxes[--state->boxes.count];
}

/* Halves the state's box where that decides most of its cost. */
static bool split_box(struct state *state)
{
    size_t widest = 0;
    double width = 0;

    for (size_t i = 0; i < state->count; i++) {
        double cost = state->search->axes[i].price * (double)(state->high[i] - state->low[i]);

        widest = cost > width ? i : widest;
        width = fmax(width, cost);
    }
    uint64_t high = state->high[widest];

    if (width == 0)
        return true;
    state->high[widest] = state->low[widest] + (high - state->low[widest]) / 2;
    if (!add_box(state, state->low, state->high))
        return false;
    state->low[widest] = state->high[widest] + 1;
    state->high[widest] = high;
    return add_box(state, state->low, state->high);
}

static bool look_into_box(struct state *state)
{
    bool passes;

    if (!test(state, state->low, state->high, &passes))
        return false;
    if (!passes)
        return true;
    if (cost_of(state, state->high) < cost_of(state, state->best)) {
        if (!test(state, state->high, state->high, &passes))
            return false;
        if (passes)
            copy_point(state, state->best, state->high);
    }
    return split_box(state);
}

/* Looks for a point that is higher on some axes and cheaper in all. */
static bool trade(struct state *state)
{
    const struct search_axis *axes = state->search->axes;

    for (size_t i = 0; i < state->count; i++)
        state->low[i] = axes[i].least;
    double room = cost_of(state, state->best) - cost_of(state, state->low);

    for (size_t i = 0; i < state->count; i++)
        state->high[i] = axes[i].least + (uint64_t)fmin(ceil(room / axes[i].price),
                                                        (double)(axes[i].most - axes[i].least));
    if (!add_box(state, state->low, state->high))
        return false;
    for (size_t spent = 0; state->boxes.count > 0 && spent < state->search->effort; spent++) {
        take_cheapest_box(state);
        if (cost_of(state, state->low) >= cost_of(state, state->best) * (1 - WORTH_SAVING))
            break;
        if (!look_into_box(state))
            return false;
    }
    return true;
}

static bool run(struct state *state, bool *found)
{
    for (size_t i = 0; i < state->count; i++)
        state->best[i] = state->search->axes[i].most;
    if (state->count == 1)
        return lower_axis(state, 0, state->best[0], found);
    if (!test(state, state->best, state->best, found))
        return false;
    if (!*found)
        return true;
    if (!seed(state) || !descend(state))
        return false;
    double before = cost_of(state, state->best);

    return trade(state) && (cost_of(state, state->best) >= before || descend(state));
}

bool search_cheapest(const struct search *search, uint64_t *levels, bool *found,
                     struct rtfit_error *error)
{
    size_t count = search->axis_count;
    uint64_t *corners = calloc(2 * count, sizeof(*corners));

    if (!corners)
        return FAIL_NO_MEMORY(error);
    struct state state = {search, count, levels, corners, corners + count, .error = error};
    bool ok = run(&state, found);

    free(state.corners.items);
    free(state.boxes.items);
    free(corners);
    return ok;
}
