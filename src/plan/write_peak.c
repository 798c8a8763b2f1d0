#include "plan/write_peak.h"

#include <math.h>

/* The totals after `count` samples, of the run or of its reverse. */
static struct sample after(const struct samples *run, size_t count, bool reversed)
{
    size_t before = reversed ? run->count - count : count;
    struct sample at = before > 0 ? run->items[before - 1] : (struct sample){0};
    const struct sample *end = last_sample(run);

    if (!reversed)
        return at;
    return (struct sample){end->wall_ns - at.wall_ns, 0, end->reads - at.reads,
                           end->writes - at.writes};
}

/* How much of a sample that adds `step` fits into `room`. */
static double share_within(uint64_t room, uint64_t step)
{
    return step <= room ? 1 : (double)room / (double)step;
}

/* Of the stretches that start where a sample does. */
static double most_from_starts(const struct samples *run, uint64_t period_ns, uint64_t reads,
                               bool reversed)
{
    double most = 0;
    size_t end = 0;

    for (size_t start = 0; start < run->count; start++) {
        struct sample from = after(run, start, reversed);
        double part = 0;

        end = end > start ? end : start;
        struct sample to = after(run, end, reversed);

        for (; end < run->count; end++) {
            struct sample next = after(run, end + 1, reversed);
            double share = fmin(
                share_within(period_ns - (to.wall_ns - from.wall_ns), next.wall_ns - to.wall_ns),
                share_within(reads - (to.reads - from.reads), next.reads - to.reads));

            if (next.wall_ns - from.wall_ns > period_ns || next.reads - from.reads > reads) {
                part = share * (double)(next.writes - to.writes);
                break;
            }
            to = next;
        }
        most = fmax(most, (double)(to.writes - from.writes) + part);
    }
    return most;
}

/* The writes of a stretch are linear in its place until one of its ends meets a sample's. */
double most_writes_in_period(const struct samples *run, uint64_t period_ns, uint64_t reads)
{
    return fmax(most_from_starts(run, period_ns, reads, false),
                most_from_starts(run, period_ns, reads, true));
}
