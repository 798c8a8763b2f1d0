/*
 * Counting what `rtfit load` publishes. As with the cache model, counts are read from shared memory
 * and the alarm is a breakpoint event. It is on the whole CPU, so that it also covers the threads
 * of a load that is running already.
 */
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "base/text.h"
#include "target/counter/counter.h"
#include "target/load/published.h"

static bool begin_run(struct counter *counter, struct launch *launch, struct rtfit_error *error)
{
    if (!counter->load && !published_create(&counter->load, &counter->load_segment, error))
        return false;
    if (launch->function) {
        counter->load->publishers = 1;
        return true;
    }
    /* An outer run's would come first, and take the counts. */
    for (size_t i = 0; i < launch->environment.count; i++) {
        if (text_starts_with(launch->environment.items[i], LOAD_COUNTER_VARIABLE "="))
            return FAIL(error, "the event 'load' is in use by the rtfit that started this one; "
                               "unset " LOAD_COUNTER_VARIABLE " to count apart from it");
    }
    return word_list_add(&launch->environment, error, LOAD_COUNTER_VARIABLE "=%d",
                         counter->load_segment);
}

static bool end_run(struct counter *counter, struct rtfit_error *error)
{
    bool published = !counter->load || counter->load->publishers > 0;

    published_close(counter->load);
    counter->load = NULL;
    return published || FAIL(error, "no 'rtfit load' made traffic in the run, and the event 'load' "
                                    "counts nothing else; use another event");
}

/* The pid 0 only tries out the alarm. */
static bool open_meter(struct meter *meter, struct rtfit_error *error)
{
    return meter->counter->load || meter->pid == 0 ||
           published_find(meter->pid, &meter->found_load, error);
}

static struct published_load *load_of(const struct meter *meter)
{
    return meter->found_load ? meter->found_load : meter->counter->load;
}

static bool read_meter(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    struct published_load *load = load_of(meter);

    (void)error;
    *reading = (struct reading){0};
    for (int cpu = 0; load && cpu < (int)load->cpu_count; cpu++) {
        if (meter->cpu != ANY_CPU && meter->cpu != cpu)
            continue;
        for (enum channel channel = READS; channel < CHANNELS; channel++)
            reading->events[channel] += load->cpus[cpu].events[channel];
    }
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        reading->events[channel] -= meter->events_before[channel];
    return true;
}

/* A load that was running already has counts from before. */
static bool open_from_zero(struct meter *meter, struct rtfit_error *error)
{
    struct reading before;

    if (!open_meter(meter, error) || !read_meter(meter, &before, error))
        return false;
    memcpy(meter->events_before, before.events, sizeof(before.events));
    return true;
}

static void close_meter(struct meter *meter)
{
    published_close(meter->found_load);
    meter->found_load = NULL;
}

static bool open_alarm(struct meter *meter, enum channel channel, struct rtfit_error *error)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_BREAKPOINT,
        .bp_type = HW_BREAKPOINT_W,
        .bp_addr = LOAD_COUNTER_ADDRESS + offsetof(struct published_load, alarm),
        .bp_len = HW_BREAKPOINT_LEN_8,
        .sample_period = 1,
        .exclude_kernel = 1,
    };

    (void)channel;
    /* Breakpoints are few, and one word serves both channels. */
    return meter->alarms[READS].ring ||
           alarm_open(attr, ANY_PROCESS, meter->cpu, "the load's lines", &meter->alarms[READS],
                      error);
}

static bool set_alarm(struct meter *meter, enum channel channel, uint64_t count_now,
                      uint64_t events_left, struct rtfit_error *error)
{
    (void)error;
    load_of(meter)->cpus[meter->cpu].alarm_at[channel] =
        meter->events_before[channel] + count_now + events_left;
    return true;
}

const struct counter_kind load_counter_kind = {
    .begin_run = begin_run,
    .end_run = end_run,
    .open = open_from_zero,
    .read = read_meter,
    .close = close_meter,
    .open_alarm = open_alarm,
    .set_alarm = set_alarm,
};

void load_counter_init(struct counter *counter)
{
    counter->kind = &load_counter_kind;
    /* A load does nothing in the kernel once it is set up. */
    counter->counts_kernel = true;
    counter->source = (struct traffic_source){EVIDENCE_MODELLED, false, LOAD_EVENT,
                                              LOAD_EVENT " writes", LOAD_LINE_BYTES};
}
