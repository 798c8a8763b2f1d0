#include "bandwidth/profile.h"

#include <math.h>
#include <string.h>

#include "bandwidth/envelope.h"

/* What a run's samples say of its count at one time. */
struct count_then {
    uint64_t least;
    uint64_t most;
    /* With the sample's events spread evenly over it. */
    double likely;
};

static struct count_then count_at(const struct samples *run, enum channel channel, uint64_t time_ns)
{
    size_t low = 0;
    size_t high = run->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (run->items[middle].wall_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    struct sample before = low > 0 ? run->items[low - 1] : (struct sample){0};
    uint64_t least = sample_events(&before, channel);

    if (low == run->count)
        return (struct count_then){least, least, (double)least};
    uint64_t most = sample_events(&run->items[low], channel);
    double share =
        (double)(time_ns - before.wall_ns) / (double)(run->items[low].wall_ns - before.wall_ns);

    return (struct count_then){least, most, (double)least + share * (double)(most - least)};
}

double likely_events_by(const struct samples *run, enum channel channel, uint64_t time_ns)
{
    return count_at(run, channel, time_ns).likely;
}

static uint64_t rate_of(double events, double duration_ns)
{
    return (uint64_t)fmin(events * 1e9 / fmax(duration_ns, 1), 0x1p62);
}

static void add_peaks(struct traffic_profile *profile, const struct samples *run,
                      enum channel channel)
{
    struct channel_profile *side = &profile->channels[channel];
    uint64_t start_ns = 0;
    uint64_t events_before = 0;
    size_t column = 0;

    for (size_t i = 0; i < run->count; i++) {
        uint64_t end_ns = run->items[i].wall_ns;

        /* A sample of no length has no rate, so it joins the one before it, or else the next. */
        if (i + 1 < run->count && (run->items[i + 1].wall_ns == end_ns || end_ns == 0))
            continue;
        uint64_t events = sample_events(&run->items[i], channel);
        uint64_t rate = rate_of((double)(events - events_before), (double)(end_ns - start_ns));

        if (rate > side->highest_rate) {
            side->highest_rate = rate;
            side->highest_at_ns = start_ns;
        }
        column += start_ns == (column + 1) * profile->column_ns;
        side->peak_rate[column] = max_u64(side->peak_rate[column], rate);
        while (end_ns > (column + 1) * profile->column_ns) {
            column++;
            side->peak_rate[column] = max_u64(side->peak_rate[column], rate);
        }
        start_ns = end_ns;
        events_before = events;
    }
}

static void add_counts(struct traffic_profile *profile, const struct workload *workload,
                       enum channel channel)
{
    struct channel_profile *side = &profile->channels[channel];
    double events[PROFILE_COLUMNS] = {0};
    double running_ns[PROFILE_COLUMNS] = {0};

    memset(side->lower, 0xff, sizeof(side->lower));
    for (size_t i = 0; i < workload->runs.count; i++) {
        const struct samples *run = &workload->runs.items[i];
        uint64_t length_ns = max_u64(last_sample(run)->wall_ns, 1);
        struct count_then start = {0};

        for (size_t column = 0; column * profile->column_ns < length_ns; column++) {
            uint64_t end_ns = min_u64((column + 1) * profile->column_ns, length_ns);
            struct count_then end = count_at(run, channel, end_ns);

            side->upper[column] = max_u64(side->upper[column], end.most);
            side->lower[column] = min_u64(side->lower[column], start.least);
            events[column] += end.likely - start.likely;
            running_ns[column] += (double)(end_ns - column * profile->column_ns);
            start = end;
        }
    }
    for (size_t column = 0; column < profile->column_count; column++) {
        side->upper[column] = max_u64(side->upper[column], side->upper[excess_u64(column, 1)]);
        side->mean_rate[column] = rate_of(events[column], running_ns[column]);
    }
}

static void show_run(struct traffic_profile *profile, const struct samples *run)
{
    uint64_t length_ns = max_u64(last_sample(run)->wall_ns, 1);

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t *counts = profile->channels[channel].runs[profile->shown_runs];

        for (size_t column = 0; column < PROFILE_COLUMNS; column++) {
            uint64_t start_ns = column * profile->column_ns;

            counts[column] = NOT_RECORDED;
            if (start_ns < length_ns)
                counts[column] =
                    (uint64_t)count_at(run, channel, start_ns + profile->column_ns).likely;
        }
    }
    profile->shown_runs++;
}

void traffic_profile_make(const struct workload *workload, struct traffic_profile *profile)
{
    const struct samples *runs = workload->runs.items;
    size_t count = workload->runs.count;
    size_t others = min_u64(count, PROFILE_MAX_RUNS) - 1;
    size_t longest = 0;

    for (size_t i = 1; i < count; i++) {
        if (last_sample(&runs[i])->wall_ns > last_sample(&runs[longest])->wall_ns)
            longest = i;
    }
    memset(profile, 0, sizeof(*profile));
    profile->length_ns = max_u64(last_sample(&runs[longest])->wall_ns, 1);
    profile->column_ns = divide_up(profile->length_ns, PROFILE_COLUMNS);
    profile->column_count = divide_up(profile->length_ns, profile->column_ns);
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        add_counts(profile, workload, channel);
        for (size_t i = 0; i < count; i++)
            add_peaks(profile, &runs[i], channel);
    }
    show_run(profile, &runs[longest]);
    for (size_t i = 0; i < others; i++) {
        size_t other = i * (count - 1) / others;

        show_run(profile, &runs[other + (other >= longest)]);
    }
}
