#include "target/sampler.h"

#include <stdlib.h>
#include <unistd.h>

#include "target/interrupt.h"
#include "target/priority.h"

/* Reading a clock interrupts the program, and nothing needs CPU time more often than this. */
#define CLOCK_INTERVAL_NS (4 * NS_PER_MS)
/* What the interrupt of another CPU may add to a read. */
#define READ_SLACK_NS (50 * NS_PER_US)
/* For a counter that samples by itself. */
#define COLLECT_INTERVAL_NS (2 * NS_PER_MS)
/* 4 GiB of samples. */
#define MAX_SAMPLES ((size_t)1 << 27)

static bool open_task_clock(pid_t pid, int *fd)
{
    struct rtfit_error ignored;

    return perf_open(perf_task_clock(), pid, ANY_CPU, -1, "CPU time", fd, &ignored);
}

bool cpu_time_is_approximate(void)
{
    int fd;

    return !open_task_clock(0, &fd) || close(fd) != 0;
}

bool sampler_open(struct sampler *sampler, const struct counter *counter,
                  const struct program *program, struct rtfit_error *error)
{
    pid_t pid = program->report->pid;

    *sampler = (struct sampler){0};
    if (!meter_open(&sampler->meter, counter, pid, ANY_CPU, error))
        return false;
    uint64_t asked_ns = clock_now_ns();

    if (!meter_read(&sampler->meter, &sampler->last, error))
        return false;
    sampler->idle_read_ns = clock_now_ns() - asked_ns;
    if (sampler->last.has_cpu_time)
        return true;
    sampler->has_clock_fd = open_task_clock(pid, &sampler->clock_fd);
    errno = clock_getcpuclockid(pid, &sampler->process_clock);
    return errno == 0 || FAIL_ERRNO(error, "cannot read the CPU time of %s", program->name);
}

/* 0 where there is nothing new. */
static uint64_t read_cpu_time(struct sampler *sampler, uint64_t now_ns)
{
    struct timespec time = {0};
    uint64_t cpu_ns = 0;

    if (sampler->last.has_cpu_time)
        return sampler->last.enabled_ns;
    if (now_ns < sampler->clock_read_ns + CLOCK_INTERVAL_NS)
        return 0;
    sampler->clock_read_ns = now_ns;
    if (sampler->has_clock_fd)
        return read(sampler->clock_fd, &cpu_ns, sizeof(cpu_ns)) == sizeof(cpu_ns) ? cpu_ns : 0;
    clock_gettime(sampler->process_clock, &time);
    return timespec_to_ns(time);
}

/* A counter that had to share the hardware is scaled up to the whole time. */
static uint64_t whole_count(const struct reading *reading, enum channel channel)
{
    if (reading->running_ns == 0 || reading->running_ns == reading->enabled_ns)
        return reading->events[channel];
    return scale_u64(reading->events[channel], reading->enabled_ns, reading->running_ns);
}

static bool add_sample(struct sampler *sampler, const struct reading *reading, uint64_t asked_ns,
                       uint64_t wall_ns, uint64_t cpu_ns, struct rtfit_error *error)
{
    struct samples *samples = &sampler->samples;
    struct sample sample =
        samples->count > 0 ? samples->items[samples->count - 1] : (struct sample){0};

    sample.wall_ns = wall_ns;
    sample.cpu_ns = max_u64(sample.cpu_ns, cpu_ns);
    sample.reads = max_u64(sample.reads, whole_count(reading, READS));
    sample.writes = max_u64(sample.writes, whole_count(reading, WRITES));
    if (samples->count == MAX_SAMPLES)
        return FAIL(error, "the run has more than %zu samples; give a longer --interval",
                    MAX_SAMPLES);
    return ARRAY_PUSH(samples, sample, error) && ARRAY_PUSH(&sampler->asked_ns, asked_ns, error);
}

struct collection {
    struct sampler *sampler;
    uint64_t start_ns;
    uint64_t cpu_ns;
};

/* All that is known of when it was asked for is that the sample before it had been taken. */
static bool add_collected(void *context, uint64_t time_ns, const struct reading *reading,
                          struct rtfit_error *error)
{
    struct collection *collection = context;
    struct sampler *sampler = collection->sampler;
    const struct samples *samples = &sampler->samples;
    uint64_t before_ns = samples->count > 0 ? samples->items[samples->count - 1].wall_ns : 0;
    uint64_t wall_ns = max_u64(excess_u64(time_ns, collection->start_ns), before_ns + 1);

    sampler->last = *reading;
    return (samples->count == 0 && time_ns <= collection->start_ns) ||
           add_sample(sampler, reading, before_ns, wall_ns, collection->cpu_ns, error);
}

/*
 * A count is of some moment while it was read. Where that took over `longest_read_ns`, the sample
 * is left out: its time would put the events that follow it too late, and a gap only loosens.
 */
static bool take_sample(struct sampler *sampler, uint64_t start_ns, uint64_t longest_read_ns,
                        struct rtfit_error *error)
{
    uint64_t asked_ns = clock_now_ns() - start_ns;

    if (!meter_read(&sampler->meter, &sampler->last, error))
        return false;
    uint64_t now_ns = clock_now_ns();

    return sampler->last.stale || now_ns - start_ns - asked_ns > longest_read_ns ||
           add_sample(sampler, &sampler->last, asked_ns, now_ns - start_ns,
                      read_cpu_time(sampler, now_ns), error);
}

/* One sample, or all that a counter has taken by itself. The last has no limit on its read. */
bool sampler_take(struct sampler *sampler, uint64_t start_ns, uint64_t longest_read_ns,
                  struct rtfit_error *error)
{
    const struct counter_kind *kind = sampler->meter.counter->kind;

    if (!kind->collect)
        return take_sample(sampler, start_ns, longest_read_ns, error);
    struct collection collection = {sampler, start_ns, read_cpu_time(sampler, clock_now_ns())};

    return kind->collect(&sampler->meter, longest_read_ns == UINT64_MAX, add_collected, &collection,
                         error);
}

/* The last sample is at the program's end, which the sampler hears of a little later. */
static bool take_last_sample(struct sampler *sampler, const struct program *program,
                             struct rtfit_error *error)
{
    struct samples *samples = &sampler->samples;
    uint64_t wall_ns = max_u64(excess_u64(program->report->end_ns, program->start_ns), 1);

    if (!sampler_take(sampler, program->start_ns, UINT64_MAX, error))
        return false;
    if (sampler->last.stale || samples->count == 0)
        return FAIL(error, "cannot read the counter at the end of the run");
    struct sample last = samples->items[samples->count - 1];

    while (samples->count > 0 && samples->items[samples->count - 1].wall_ns >= wall_ns)
        samples->count--;
    last.wall_ns = wall_ns;
    last.cpu_ns = max_u64(last.cpu_ns, sampler->last.has_cpu_time ? 0 : program->report->cpu_ns);
    return ARRAY_PUSH(samples, last, error);
}

bool sampler_run(struct sampler *sampler, struct program *program, uint64_t interval_ns,
                 struct rtfit_error *error)
{
    if (sampler->meter.counter->kind->collect)
        interval_ns = COLLECT_INTERVAL_NS;
    struct saved_priority priority = priority_raise();
    bool ok = program_release(program, error);
    uint64_t due_ns = program->start_ns + interval_ns;
    uint64_t longest_read_ns = sampler->idle_read_ns + max_u64(interval_ns, READ_SLACK_NS);

    while (ok && !program->finished && !interrupt_signal()) {
        ok = program_wait(program, due_ns, error);
        if (!ok || program->finished || clock_now_ns() < due_ns)
            continue;
        ok = sampler_take(sampler, program->start_ns, longest_read_ns, error);
        /* A late sample is not made up for: the next keeps to the grid, and there is a sleep. */
        due_ns += interval_ns * (1 + (clock_now_ns() + interval_ns / 2 - due_ns) / interval_ns);
    }
    priority_restore(priority);
    return ok && (!program->finished || take_last_sample(sampler, program, error));
}

uint64_t sampler_counted_by(const struct sampler *sampler, uint64_t time_ns)
{
    size_t low = 0;
    size_t high = min_u64(sampler->asked_ns.count, sampler->samples.count);
    size_t count = high;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (sampler->asked_ns.items[middle] < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? sampler->samples.items[low].wall_ns : NOT_RECORDED;
}

void sampler_close(struct sampler *sampler)
{
    meter_close(&sampler->meter);
    if (sampler->has_clock_fd)
        close(sampler->clock_fd);
    free(sampler->samples.items);
    free(sampler->asked_ns.items);
    *sampler = (struct sampler){0};
}
