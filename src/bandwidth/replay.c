#include "bandwidth/replay.h"

#include <math.h>

/* Time, reads and writes. A period ends for the task when any one of them runs out. */
#define RESOURCES 3
#define TIME 0
/* What is left of a resource, as a share of a period's, below which it is rounding error. */
#define NEGLIGIBLE 1e-9

struct replay {
    /* Of the period in progress, each as a share of a whole period's. */
    double left[RESOURCES];
    double finished_periods;
};

static void start_period(struct replay *replay, double periods_finished)
{
    replay->finished_periods += periods_finished;
    for (size_t i = 0; i < RESOURCES; i++)
        replay->left[i] = 1;
}

static void spend(struct replay *replay, const double need[RESOURCES], double share)
{
    for (size_t i = 0; i < RESOURCES; i++)
        replay->left[i] -= need[i] * share;
}

/* The share of a sample that the period in progress has room for: 1 where all of it fits. */
static double share_that_fits(const struct replay *replay, const double need[RESOURCES])
{
    double share = 1;

    for (size_t i = 0; i < RESOURCES; i++) {
        if (replay->left[i] < NEGLIGIBLE)
            return 0;
        if (need[i] > replay->left[i] + NEGLIGIBLE && replay->left[i] / need[i] < share)
            share = replay->left[i] / need[i];
    }
    return share;
}

static void replay_sample(struct replay *replay, const double need[RESOURCES])
{
    double share = share_that_fits(replay, need);

    if (share == 1) {
        spend(replay, need, 1);
        return;
    }
    /* Rates are constant in a sample, so each whole period of it gets equally far. */
    double periods_for_all = fmax(need[0], fmax(need[1], need[2]));
    double periods_for_rest = (1 - share) * periods_for_all;
    double whole_periods = fmax(0, ceil(periods_for_rest - NEGLIGIBLE) - 1);

    start_period(replay, 1 + whole_periods);
    spend(replay, need, (periods_for_rest - whole_periods) / periods_for_all);
}

uint64_t replay_regulated_ns(const struct samples *run, const struct supply *supply)
{
    struct replay replay = {0};
    struct sample last = {0};
    const double share_of_one[RESOURCES] = {1 / (double)supply->progress_ns,
                                            1 / (double)supply->events[READS],
                                            1 / (double)supply->events[WRITES]};

    start_period(&replay, 0);
    for (const struct sample *sample = run->items; sample < run->items + run->count; sample++) {
        const double need[RESOURCES] = {
            (double)(sample->wall_ns - last.wall_ns) * share_of_one[TIME],
            (double)(sample->reads - last.reads) * share_of_one[1 + READS],
            (double)(sample->writes - last.writes) * share_of_one[1 + WRITES],
        };

        if (need[0] + need[1] + need[2] > 0)
            replay_sample(&replay, need);
        last = *sample;
    }
    double time_ns = (replay.finished_periods + 1) * (double)supply->period_ns -
                     replay.left[TIME] * (double)supply->progress_ns;

    return (uint64_t)fmin(round(time_ns), 0x1p62);
}
