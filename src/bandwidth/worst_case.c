/*
 * A state is the progress made and the events spent when a period starts. From it, a period either
 * runs through, which adds its progress, or stalls on a channel, which adds that budget. Either
 * move may push the other coordinates forward to stay inside the envelope. The worst case is the
 * longest chain of moves, and a state that is behind another in every coordinate outlasts it.
 *
 * A move is free when it pushes nothing. Making a free move first never shortens a chain: put
 * before the moves that preceded it, it ends in a state that is no further on. So a state with a
 * free move has one successor, states multiply only where the envelope is narrower than a period
 * and a budget, and there most dominate one another. The search stays exact and is about linear.
 */
#include "bandwidth/worst_case.h"

#include <stdlib.h>

#include "base/units.h"

/* Runs that take more periods than this have a budget too small to be meant. */
#define MAX_TIME_NS (UINT64_C(1) << 62)

struct state {
    uint64_t progress_ns;
    uint64_t events[CHANNELS];
    /* Steps that earlier look-ups reached. A state only moves forward, so searches start here. */
    size_t upper_step[CHANNELS];
    size_t lower_step[CHANNELS];
};

struct states {
    struct state *items;
    size_t count;
    size_t capacity;
};

/* A move is a channel to stall on, or this. */
#define RUN_THROUGH CHANNELS

struct search {
    const struct envelope *envelope;
    const struct supply *supply;
    /* The states after `periods` periods, and those after the next. */
    struct states now;
    struct states next;
    uint64_t periods;
};

/* The last step, from `step` on, that is no later than `time_ns` and no higher than `events`. */
static inline size_t advance(const struct staircase *stairs, size_t step, uint64_t time_ns,
                             uint64_t events)
{
    size_t stride = 1;
    bool growing = true;

    while (stride > 0) {
        size_t trial = step + stride;

        if (trial < stairs->count && stairs->items[trial].time_ns <= time_ns &&
            stairs->items[trial].events <= events)
            step = trial;
        else
            growing = false;
        stride = growing ? stride * 2 : stride / 2;
    }
    return step;
}

/* Moves `state` on to `progress_ns`, with the events that the lower side forces by then. */
static void reach(const struct envelope *envelope, struct state *state, uint64_t progress_ns)
{
    state->progress_ns = progress_ns;
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        const struct staircase *lower = &envelope->lower[channel];
        size_t step = advance(lower, state->lower_step[channel], progress_ns, UINT64_MAX);

        state->lower_step[channel] = step;
        state->events[channel] = max_u64(state->events[channel], lower->items[step].events);
    }
}

/* The step of the upper side that first allows a further budget of events, or NULL. */
static const struct step *stall_step(const struct search *search, struct state *state,
                                     enum channel channel)
{
    const struct staircase *upper = &search->envelope->upper[channel];
    uint64_t spent = state->events[channel] + search->supply->events[channel];

    if (spent > upper->items[upper->count - 1].events)
        return NULL;
    state->upper_step[channel] = advance(upper, state->upper_step[channel], UINT64_MAX, spent - 1);
    return &upper->items[state->upper_step[channel] + 1];
}

static uint64_t free_runs(const struct search *search, struct state *state)
{
    uint64_t limit_ns = search->envelope->length_ns;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        const struct staircase *lower = &search->envelope->lower[channel];
        size_t step =
            advance(lower, state->lower_step[channel], UINT64_MAX, state->events[channel]);

        state->lower_step[channel] = step;
        if (step + 1 < lower->count)
            limit_ns = min_u64(limit_ns, lower->items[step + 1].time_ns);
    }
    return excess_u64(limit_ns, state->progress_ns + 1) / search->supply->progress_ns;
}

/* Finds a free move, and returns how many times in a row it is certain to be free, or 0. */
static uint64_t find_free_move(const struct search *search, struct state *state, size_t *move)
{
    uint64_t repeats = free_runs(search, state);

    *move = RUN_THROUGH;
    for (enum channel channel = READS; repeats == 0 && channel < CHANNELS; channel++) {
        const struct step *step = stall_step(search, state, channel);

        *move = channel;
        if (step && step->time_ns <= state->progress_ns)
            repeats = (step->events - state->events[channel]) / search->supply->events[channel];
    }
    return repeats;
}

static void move_freely(const struct supply *supply, struct state *state, size_t move,
                        uint64_t repeats)
{
    if (move == RUN_THROUGH)
        state->progress_ns += repeats * supply->progress_ns;
    else
        state->events[move] += repeats * supply->events[move];
}

static bool is_behind(const struct state *a, const struct state *b)
{
    return a->progress_ns <= b->progress_ns && a->events[READS] <= b->events[READS] &&
           a->events[WRITES] <= b->events[WRITES];
}

/* Adds `state` unless another is behind it, and drops those that it is behind. There is room. */
static void keep(struct states *states, const struct state *state)
{
    size_t kept = 0;

    for (size_t i = 0; i < states->count; i++) {
        if (is_behind(&states->items[i], state))
            return;
    }
    for (size_t i = 0; i < states->count; i++) {
        if (!is_behind(state, &states->items[i]))
            states->items[kept++] = states->items[i];
    }
    states->items[kept] = *state;
    states->count = kept + 1;
}

static void branch(struct search *search, struct state *state)
{
    uint64_t through_ns = state->progress_ns + search->supply->progress_ns;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        const struct step *step = stall_step(search, state, channel);
        struct state stalled = *state;

        /* Out of this period's reach, running through gets there with fewer events. */
        if (!step || step->time_ns > through_ns)
            continue;
        stalled.events[channel] += search->supply->events[channel];
        reach(search->envelope, &stalled, step->time_ns);
        keep(&search->next, &stalled);
    }
    if (through_ns < search->envelope->length_ns) {
        reach(search->envelope, state, through_ns);
        keep(&search->next, state);
    }
}

/* Takes every state on by the same number of periods: one, unless all have more moves free. */
static bool step_forward(struct search *search, struct rtfit_error *error)
{
    struct states previous = search->now;
    uint64_t periods = UINT64_MAX;
    size_t move;

    search->next.count = 0;
    if (!ARRAY_RESERVE(&search->next, previous.count * (CHANNELS + 1), error))
        return false;
    for (size_t i = 0; i < previous.count && periods > 1; i++)
        periods = min_u64(periods, max_u64(find_free_move(search, &previous.items[i], &move), 1));
    for (size_t i = 0; i < previous.count; i++) {
        struct state *state = &previous.items[i];

        if (find_free_move(search, state, &move) > 0) {
            move_freely(search->supply, state, move, periods);
            keep(&search->next, state);
        } else {
            branch(search, state);
        }
    }
    search->now = search->next;
    search->next = previous;
    search->periods += periods;
    return search->periods < MAX_TIME_NS / search->supply->period_ns ||
           FAIL(error,
                "at %s events in each period the program would take over a century; give a "
                "larger budget",
                format_count(search->supply->events[READS]).text);
}

/* The longest that the run can go on in the period that starts now. */
static uint64_t last_period_ns(const struct search *search)
{
    uint64_t regulator_ns = search->supply->period_ns - search->supply->progress_ns;
    uint64_t progress_ns = UINT64_MAX;

    for (size_t i = 0; i < search->now.count; i++)
        progress_ns = min_u64(progress_ns, search->now.items[i].progress_ns);
    return regulator_ns +
           min_u64(search->supply->progress_ns, search->envelope->length_ns - progress_ns);
}

bool worst_case(const struct envelope *envelope, const struct supply *supply, uint64_t *time_ns,
                struct rtfit_error *error)
{
    struct search search = {.envelope = envelope, .supply = supply};
    bool ok = ARRAY_PUSH(&search.now, (struct state){0}, error);

    while (ok && search.now.count > 0) {
        *time_ns = (1 + search.periods) * supply->period_ns + last_period_ns(&search);
        ok = step_forward(&search, error);
    }
    free(search.now.items);
    free(search.next.items);
    return ok;
}
