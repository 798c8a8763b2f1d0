/*
 * Counting with perf events.
 *
 * An inherited event overflows for each thread apart, so it cannot hold several threads to one
 * budget. The alarm is therefore the same event on the whole CPU, which can only ring early, and
 * the program's own count on that CPU then decides. Other programs never spend its budget.
 */
#include <unistd.h>

#include "base/text.h"
#include "target/counter/counter.h"
#include "target/counter/pmu.h"

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* What read gives for one event, and for a group of two. */
struct single_counts {
    uint64_t events;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

struct group_counts {
    uint64_t members;
    uint64_t enabled_ns;
    uint64_t running_ns;
    uint64_t events[CHANNELS];
};

static struct perf_event_attr attr_for(const struct meter *meter, enum channel channel)
{
    int cpu = meter->cpu == ANY_CPU ? meter->counter->home_cpu : meter->cpu;

    return pmu_direct(meter->counter->events[channel].attr, cpu);
}

static bool add_fd(struct meter *meter, enum channel channel, struct perf_event_attr attr,
                   pid_t pid, int cpu, struct rtfit_error *error)
{
    int leader = meter->grouped && channel == WRITES ? meter->fds[0].fd : -1;

    attr.read_format = TIMES | (meter->grouped ? PERF_FORMAT_GROUP : 0);
    meter->fds[meter->fd_count].channel = channel;
    if (!perf_open(attr, pid, cpu, leader, meter->counter->events[channel].name,
                   &meter->fds[meter->fd_count].fd, error))
        return false;
    meter->fd_count++;
    return true;
}

static bool open_channel(struct meter *meter, enum channel channel, struct rtfit_error *error)
{
    const struct perf_event *event = &meter->counter->events[channel];
    struct perf_event_attr attr = attr_for(meter, channel);

    attr.inherit = event->instance_count == 0;
    if (event->instance_count == 0)
        return add_fd(meter, channel, attr, meter->pid, meter->cpu, error);
    for (size_t i = 0; i < event->instance_count; i++) {
        attr.type = event->instances[i].type;
        if (!add_fd(meter, channel, attr, ANY_PROCESS, event->instances[i].cpu, error))
            return false;
    }
    return true;
}

static bool open_channels(struct meter *meter, struct rtfit_error *error)
{
    return open_channel(meter, READS, error) &&
           (counter_channels(meter->counter) == 1 || open_channel(meter, WRITES, error));
}

static bool open_meter(struct meter *meter, struct rtfit_error *error)
{
    /* Each read from another CPU interrupts the program, so one read for both is worth having. */
    meter->grouped = counter_channels(meter->counter) == CHANNELS && meter->cpu == ANY_CPU &&
                     !meter->counter->system_wide;
    if (meter->grouped && open_channels(meter, error))
        return true;
    meter_close(meter);
    meter->grouped = false;
    return open_channels(meter, error);
}

static bool read_group(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    struct group_counts counts;

    /* The kernel answers ECHILD while a new thread has only a part of the group. */
    reading->stale = read(meter->fds[0].fd, &counts, sizeof(counts)) != sizeof(counts);
    if (reading->stale)
        return errno == ECHILD || FAIL_ERRNO(error, "cannot read the counter");
    *reading = (struct reading){{counts.events[READS], counts.events[WRITES]},
                                counts.enabled_ns,
                                counts.running_ns,
                                .has_cpu_time = true};
    return true;
}

static bool read_meter(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    if (meter->grouped)
        return read_group(meter, reading, error);
    *reading = (struct reading){.has_cpu_time = !meter->counter->system_wide};
    uint64_t missed_ns = 0;

    for (size_t i = 0; i < meter->fd_count; i++) {
        struct single_counts counts;

        if (read(meter->fds[i].fd, &counts, sizeof(counts)) != sizeof(counts))
            return FAIL_ERRNO(error, "cannot read the counter");
        reading->events[meter->fds[i].channel] += counts.events;
        reading->enabled_ns = max_u64(reading->enabled_ns, counts.enabled_ns);
        missed_ns = max_u64(missed_ns, excess_u64(counts.enabled_ns, counts.running_ns));
    }
    reading->running_ns = reading->enabled_ns - missed_ns;
    return true;
}

static bool open_alarm(struct meter *meter, enum channel channel, struct rtfit_error *error)
{
    struct perf_event_attr attr = attr_for(meter, channel);

    attr.sample_period = INT32_MAX;
    attr.disabled = 1;
    attr.pinned = 1;
    return alarm_open(attr, ANY_PROCESS, meter->cpu, meter->counter->events[channel].name,
                      &meter->alarms[channel], error);
}

static bool set_alarm(struct meter *meter, enum channel channel, uint64_t count_now,
                      uint64_t events_left, struct rtfit_error *error)
{
    (void)count_now;
    return alarm_set_once(&meter->alarms[channel], events_left, error);
}

const struct counter_kind perf_counter_kind = {
    .open = open_meter,
    .read = read_meter,
    .open_alarm = open_alarm,
    .set_alarm = set_alarm,
};

static bool try_on_self(const struct counter *counter, struct rtfit_error *error)
{
    struct meter meter;
    bool ok = meter_open(&meter, counter, 0, ANY_CPU, error);

    meter_close(&meter);
    return ok;
}

static enum evidence evidence_of(const struct perf_event *event)
{
    uint32_t type = event->attr.type;
    bool in_kernel =
        type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT;

    return in_kernel ? EVIDENCE_PROXY : evidence_of_event(event->name);
}

bool perf_counter_init(struct counter *counter, const char *read_event, const char *write_event,
                       struct rtfit_error *error)
{
    struct perf_event *reads = &counter->events[READS];
    struct perf_event *writes = &counter->events[WRITES];

    if (!perf_event_parse(read_event, reads, error) ||
        (write_event && !perf_event_parse(write_event, writes, error)))
        return false;
    counter->kind = &perf_counter_kind;
    counter->system_wide = reads->instance_count > 0 || writes->instance_count > 0;
    counter->source.evidence = evidence_of(reads);
    counter->source.event_bytes = reads->event_bytes ? reads->event_bytes : DEFAULT_EVENT_BYTES;
    counter->source.size_is_assumed = reads->event_bytes == 0;
    text_copy(counter->source.read_event, EVENT_NAME_SIZE, reads->name);
    text_copy(counter->source.write_event, EVENT_NAME_SIZE, writes->name);

    counter->counts_kernel = !reads->attr.exclude_kernel;
    if (try_on_self(counter, error))
        return true;
    if (!perf_was_denied(error) || counter->system_wide || reads->attr.exclude_user)
        return false;
    counter->counts_kernel = false;
    reads->attr.exclude_kernel = 1;
    writes->attr.exclude_kernel = 1;
    return try_on_self(counter, error);
}
