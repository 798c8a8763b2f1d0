/*
 * A stretch is a part of one sample, some whole ones, and a part of another. Its writes are linear
 * in the two parts, so the most is where one part is all or nothing, or where both limits are met.
 */
#include "plan/write_peak.h"

#include <math.h>

struct amounts {
    double ns;
    double reads;
    double writes;
};

/* Of the samples from `first` up to but not including `end`. There is nothing after the last. */
static struct amounts amounts_of(const struct samples *run, size_t first, size_t end)
{
    const struct sample *from = first > 0 ? &run->items[first - 1] : &(const struct sample){0};
    const struct sample *to = &run->items[(end < run->count ? end : run->count) - 1];

    return (struct amounts){(double)(to->wall_ns - from->wall_ns),
                            (double)(to->reads - from->reads), (double)(to->writes - from->writes)};
}

/* The writes of as much of `sample` as fits. */
static double writes_within(struct amounts sample, struct amounts room)
{
    double part = sample.ns > room.ns ? room.ns / sample.ns : 1;

    return sample.writes * (sample.reads * part > room.reads ? room.reads / sample.reads : part);
}

/* With all of `whole` if it fits, and else none of it. */
static double writes_after(struct amounts whole, struct amounts other, struct amounts room)
{
    struct amounts left = {room.ns - whole.ns, room.reads - whole.reads};

    return left.ns >= 0 && left.reads >= 0 ? whole.writes + writes_within(other, left) : 0;
}

static double most_of_ends(struct amounts a, struct amounts b, struct amounts room)
{
    double most = fmax(fmax(writes_within(a, room), writes_within(b, room)),
                       fmax(writes_after(a, b, room), writes_after(b, a, room)));
    double determinant = a.ns * b.reads - b.ns * a.reads;

    if (determinant == 0)
        return most;
    double of_a = (room.ns * b.reads - b.ns * room.reads) / determinant;
    double of_b = (a.ns * room.reads - room.ns * a.reads) / determinant;

    if (of_a < 0 || of_a > 1 || of_b < 0 || of_b > 1)
        return most;
    return fmax(most, of_a * a.writes + of_b * b.writes);
}

double most_writes_in_period(const struct samples *run, uint64_t period_ns, uint64_t reads)
{
    double most = 0;
    size_t last = 1;

    for (size_t first = 0; first < run->count; first++) {
        struct amounts start = amounts_of(run, first, first + 1);

        /* A stretch that starts later ends no sooner. */
        for (last = last > first + 1 ? last - 1 : first + 1; last <= run->count; last++) {
            struct amounts inside = amounts_of(run, first + 1, last);
            struct amounts room = {(double)period_ns - inside.ns, (double)reads - inside.reads};

            if (room.ns < 0 || room.reads < 0)
                break;
            most = fmax(most,
                        inside.writes + most_of_ends(start, amounts_of(run, last, last + 1), room));
        }
    }
    return most;
}
