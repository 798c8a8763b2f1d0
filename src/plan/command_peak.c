/*
 * The period is filled with the fastest commands first. For any rate, that moves at most the period
 * at that rate and what the faster commands have beyond it, and this is exact at the rate of the
 * last command to fit.
 */
#include "plan/command_peak.h"

#include <math.h>

#define HALVINGS 50

static double length_of(const struct accelerator_command *command)
{
    return (double)max_u64(excess_u64(command->end_ns, command->start_ns), 1);
}

/* No more than this many ran at once. */
static size_t most_at_once(const struct commands *job)
{
    size_t most = 1;

    for (size_t i = 0; i < job->count; i++) {
        while (i + most < job->count && job->items[i + most].start_ns < job->items[i].end_ns)
            most++;
    }
    return most;
}

struct beyond {
    double ns;
    double bytes;
};

static struct beyond beyond_rate(const struct commands *job, double bytes_per_ns)
{
    struct beyond beyond = {0};

    for (size_t i = 0; i < job->count; i++) {
        double bytes =
            (double)command_bytes(&job->items[i]) - bytes_per_ns * length_of(&job->items[i]);

        beyond.ns += bytes > 0 ? length_of(&job->items[i]) : 0;
        beyond.bytes += fmax(bytes, 0);
    }
    return beyond;
}

double most_command_bytes_in_period(const struct commands *job, uint64_t jobs, uint64_t period_ns)
{
    double room_ns = (double)period_ns * (double)most_at_once(job);
    double low = 0;
    double high = 0;

    for (size_t i = 0; i < job->count; i++)
        high = fmax(high, (double)command_bytes(&job->items[i]) / length_of(&job->items[i]));
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;

        *(beyond_rate(job, middle).ns * (double)jobs > room_ns ? &low : &high) = middle;
    }
    return round(high * room_ns + beyond_rate(job, high).bytes * (double)jobs);
}
