/*
 * A bucket delays a run by the sum over some *windows* that do not overlap: in each, the time that
 * the window's events cost, less the burst and less the window's own length. The real delay is the
 * largest such sum, so each worst case here is a search for the best windows.
 */
#include "bandwidth/qos_stall.h"

#include <math.h>
#include <stdlib.h>

static void add_bucket(struct qos_buckets *buckets, enum channel channel, double transfer_ns,
                       double transfers_per_event, uint64_t burst)
{
    /* One token goes to rounding, and one to a transfer that ends a window and starts the next. */
    buckets->items[buckets->count++] =
        (struct qos_bucket){channel, transfer_ns * transfers_per_event, transfer_ns * (double)burst,
                            transfer_ns * (double)excess_u64(burst, 2)};
}

struct qos_buckets qos_buckets_of(const struct accelerator_limit *limit, uint64_t event_bytes)
{
    double cycle_ns = (double)NS_PER_S / (double)limit->limiter.clock_hz;
    double per_event = (double)event_bytes / (double)limit->limiter.transfer_bytes;
    struct qos_buckets buckets = {0};

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        const struct qos_channel *qos = &limit->qos[channel];

        /* A bucket of one token may drop the fraction of a token that its last cycle brings. */
        if (qos->rate > 0 && qos->burst > 0) {
            double cycles = QOS_RATE_CYCLES / (double)qos->rate;

            add_bucket(&buckets, channel, (qos->burst == 1 ? ceil(cycles) : cycles) * cycle_ns,
                       per_event, qos->burst);
        }
        if (qos->peak > 0)
            add_bucket(&buckets, channel, (double)divide_up(QOS_PEAK_CYCLES, qos->peak) * cycle_ns,
                       per_event, 1);
    }
    return buckets;
}

/* What a sample costs in each bucket. Returns its length. */
static double costs_of(const struct qos_buckets *buckets, const struct samples *run, size_t index,
                       double costs_ns[MAX_QOS_BUCKETS])
{
    const struct sample *sample = &run->items[index];
    const struct sample *before = index > 0 ? sample - 1 : &(const struct sample){0};

    for (size_t i = 0; i < buckets->count; i++) {
        enum channel channel = buckets->items[i].channel;

        costs_ns[i] = buckets->items[i].event_ns *
                      (double)(sample_events(sample, channel) - sample_events(before, channel));
    }
    return (double)(sample->wall_ns - before->wall_ns);
}

double qos_typical_stall(const struct qos_buckets *buckets, const struct samples *run)
{
    double spent_ns[MAX_QOS_BUCKETS] = {0};
    double costs_ns[MAX_QOS_BUCKETS];
    double stall_ns = 0;

    for (size_t index = 0; index < run->count; index++) {
        double length_ns = costs_of(buckets, run, index, costs_ns);
        double taken_ns = length_ns;

        for (size_t i = 0; i < buckets->count; i++)
            taken_ns = fmax(taken_ns, spent_ns[i] + costs_ns[i] - buckets->items[i].burst_ns);
        for (size_t i = 0; i < buckets->count; i++)
            spent_ns[i] = fmax(spent_ns[i] + costs_ns[i] - taken_ns, 0);
        stall_ns += taken_ns - length_ns;
    }
    return stall_ns;
}

/*
 * A sample in which the window of bucket `from` ends, at its start, and that of `to` begins, at its
 * end. A channel's events go wherever they cost most: to either, or to a window of their own.
 */
static double broken_sample_ns(const struct qos_buckets *buckets, const double *costs_ns,
                               size_t from, size_t to)
{
    double channel_ns[CHANNELS] = {0};

    for (size_t i = 0; i < buckets->count; i++) {
        const struct qos_bucket *bucket = &buckets->items[i];
        double cost_ns = costs_ns[i] - (i == from || i == to ? 0 : bucket->certain_ns);

        channel_ns[bucket->channel] = fmax(channel_ns[bucket->channel], cost_ns);
    }
    return channel_ns[READS] + channel_ns[WRITES] -
           (to < buckets->count ? buckets->items[to].certain_ns : 0);
}

double qos_worst_stall(const struct qos_buckets *buckets, const struct samples *run)
{
    /* The worst so far with a window of each bucket open, and last with none. */
    double now_ns[MAX_QOS_BUCKETS + 1] = {0};
    double next_ns[MAX_QOS_BUCKETS + 1];
    double costs_ns[MAX_QOS_BUCKETS];
    size_t states = buckets->count + 1;
    double worst_ns = 0;

    for (size_t index = 0; index < run->count; index++) {
        double length_ns = costs_of(buckets, run, index, costs_ns);

        for (size_t to = 0; to < states; to++) {
            next_ns[to] = to < buckets->count ? now_ns[to] + costs_ns[to] - length_ns : 0;
            for (size_t from = 0; from < states; from++)
                next_ns[to] =
                    fmax(next_ns[to], now_ns[from] + broken_sample_ns(buckets, costs_ns, from, to));
        }
        for (size_t to = 0; to < states; to++) {
            now_ns[to] = next_ns[to];
            worst_ns = fmax(worst_ns, now_ns[to]);
        }
    }
    return worst_ns;
}

double qos_starved_stall(const struct qos_buckets *buckets, const struct sample *totals)
{
    double event_ns[CHANNELS] = {0};

    for (const struct qos_bucket *at = buckets->items; at < buckets->items + buckets->count; at++)
        event_ns[at->channel] = fmax(event_ns[at->channel], at->event_ns);
    return event_ns[READS] * (double)totals->reads + event_ns[WRITES] * (double)totals->writes;
}

/* A window that has ended, with every event that the upper side allowed by then. */
struct closed_window {
    uint64_t events;
    /* The stall up to there, and that less the cost of all those events. */
    double stall_ns;
    double unspent_ns;
};

/*
 * The next window starts from the events of the last one, or from the lower side where that is
 * more. `closed` queues the ends that are above the lower side, with the most promising first.
 */
static double bucket_envelope_stall(const struct qos_bucket *bucket,
                                    const struct envelope *envelope, struct closed_window *closed)
{
    const struct staircase *upper = &envelope->upper[bucket->channel];
    const struct staircase *lower = &envelope->lower[bucket->channel];
    size_t first = 0;
    size_t end = 0;
    size_t below = 0;
    /* Of the ends that the lower side has passed; of the open windows, plus their starts. */
    double passed_ns = 0;
    double open_ns = 0;
    double worst_ns = 0;

    for (size_t above = 1; above < upper->count;) {
        const struct step *rise = &upper->items[above];
        uint64_t fewest = lower->items[below].events;
        bool lower_rises =
            below + 1 < lower->count && lower->items[below + 1].time_ns < rise->time_ns;
        double time_ns = (double)(lower_rises ? lower->items[below + 1].time_ns : rise->time_ns);

        for (; first < end && closed[first].events <= fewest; first++)
            passed_ns = fmax(passed_ns, closed[first].stall_ns);
        double from_ns = passed_ns - bucket->event_ns * (double)fewest;

        if (first < end)
            from_ns = fmax(from_ns, closed[first].unspent_ns);
        open_ns = fmax(open_ns, from_ns - bucket->certain_ns + time_ns);
        if (lower_rises) {
            below++;
            continue;
        }
        struct closed_window window = {rise->events, .unspent_ns = open_ns - time_ns};

        window.stall_ns = window.unspent_ns + bucket->event_ns * (double)rise->events;
        worst_ns = fmax(worst_ns, window.stall_ns);
        while (end > first && closed[end - 1].unspent_ns <= window.unspent_ns)
            end--;
        closed[end++] = window;
        above++;
    }
    return worst_ns;
}

bool qos_envelope_stall(const struct qos_buckets *buckets, const struct envelope *envelope,
                        double *stall_ns, struct rtfit_error *error)
{
    const struct staircase *upper = envelope->upper;
    struct closed_window *closed =
        calloc(upper[READS].count + upper[WRITES].count, sizeof(*closed));
    struct sample most = {.reads = upper[READS].items[upper[READS].count - 1].events,
                          .writes = upper[WRITES].items[upper[WRITES].count - 1].events};

    if (!closed)
        return FAIL_NO_MEMORY(error);
    *stall_ns = 0;
    for (size_t i = 0; i < buckets->count; i++)
        *stall_ns += bucket_envelope_stall(&buckets->items[i], envelope, closed);
    *stall_ns = fmin(*stall_ns, qos_starved_stall(buckets, &most));
    free(closed);
    return true;
}
