#include "target/counter/counter.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "target/counter/cpu_events.h"
#include "target/counter/pmu.h"
#include "target/cpus.h"
#include "target/load/published.h"
#include "target/machine.h"

static bool check_one_kind_of_core(const cpu_set_t *cpus, struct rtfit_error *error)
{
    uint32_t first = 0;
    uint32_t type = 0;

    pmu_of_cpu(cpus_next(cpus, -1), &first);
    for (int cpu = cpus_next(cpus, -1); cpu >= 0; cpu = cpus_next(cpus, cpu)) {
        if (!pmu_of_cpu(cpu, &type) || type != first)
            return FAIL(error,
                        "CPUs %s are not all one kind of core, and each kind has its own "
                        "events; give --cpu cores of one kind",
                        cpus_format(cpus).text);
    }
    return true;
}

/* 0 leaves it as it is. */
static void set_event_size(struct counter *counter, uint64_t event_bytes)
{
    if (event_bytes == 0)
        return;
    counter->source.event_bytes = event_bytes;
    counter->source.size_is_assumed = false;
}

static bool choose_hardware(const struct counter_options *options, const cpu_set_t *cpus,
                            struct counter *counter, struct rtfit_error *error)
{
    struct cpu_events events;

    if (!check_one_kind_of_core(cpus, error) ||
        !cpu_events_find(cpu_identify(CPUINFO_PATH, counter->home_cpu).id, &events, error))
        return false;
    const char *write_event = options->write_event ? options->write_event : events.writes;

    if (!perf_counter_init(counter, events.reads, *write_event ? write_event : NULL, error)) {
        error_append(error, "; or estimate with --event model");
        return false;
    }
    set_event_size(counter, events.event_bytes);
    text_copy(counter->caveat, sizeof(counter->caveat), events.caveat);
    return true;
}

static bool choose_kind(const struct counter_options *options, const cpu_set_t *cpus,
                        bool may_emulate, struct counter *counter, struct rtfit_error *error)
{
    const char *event = options->event;
    uint32_t type;

    if (!event && pmu_of_cpu(counter->home_cpu, &type))
        return choose_hardware(options, cpus, counter, error);
    if (!event && !may_emulate)
        return FAIL(error, "this machine has no PMU to count memory traffic; use --event model to "
                           "run the program under the cache model, or name another event");
    if (!event)
        log_note("this machine has no PMU, so the program runs under the cache model (--event "
                 "model): its traffic is modelled and its times are emulated");
    if (!event || strcmp(event, "model") == 0)
        return model_counter_init(counter, options->cache, error);
    if (is_ddr_event(event))
        return ddr_counter_init(counter, event, cpus, options->interval_ns, error);
    if (strcmp(event, LOAD_EVENT) == 0) {
        load_counter_init(counter);
        return true;
    }
    return strcmp(event, "none") == 0 ||
           perf_counter_init(counter, event, options->write_event, error);
}

/* A recording's own figures may be given back, as `verify` does. */
static bool asks_for_other_events(const struct counter_options *options,
                                  const struct traffic_source *source)
{
    return (options->write_event && strcmp(options->write_event, source->write_event) != 0) ||
           (options->event_bytes && options->event_bytes != source->event_bytes);
}

bool counter_choose(const struct counter_options *options, const cpu_set_t *cpus, bool may_emulate,
                    struct counter *counter, struct rtfit_error *error)
{
    *counter = (struct counter){.source.evidence = EVIDENCE_NONE, .home_cpu = cpus_next(cpus, -1)};
    if (!choose_kind(options, cpus, may_emulate, counter, error))
        return false;
    if (options->cache && counter->kind != &model_counter_kind)
        return FAIL(error, "--cache is for the cache model; add --event model");
    if (counter->kind != &perf_counter_kind && asks_for_other_events(options, &counter->source))
        return FAIL(error,
                    "--write-event and --event-size are for perf events; name one with --event");
    set_event_size(counter, options->event_bytes);
    if (*counter->caveat)
        log_warning("%s: %s", counter->source.read_event, counter->caveat);
    if (counter->kind == &perf_counter_kind && !counter->counts_kernel)
        log_warning("what the program causes in kernel mode is not counted, so the counts are low; "
                    "that needs root or kernel.perf_event_paranoid=1, and no :u");
    return true;
}

size_t counter_channels(const struct counter *counter)
{
    return *counter->source.write_event ? CHANNELS : 1;
}

bool counter_begin_run(struct counter *counter, struct launch *launch, struct rtfit_error *error)
{
    counter->in_run = counter->kind && counter->kind->begin_run;
    return !counter->in_run || counter->kind->begin_run(counter, launch, error);
}

bool counter_end_run(struct counter *counter, bool ok, struct rtfit_error *error)
{
    struct rtfit_error later;

    counter->in_run = false;
    if (!counter->kind || !counter->kind->end_run)
        return ok;
    return counter->kind->end_run(counter, ok ? error : &later) && ok;
}

bool meter_open(struct meter *meter, const struct counter *counter, pid_t pid, int cpu,
                struct rtfit_error *error)
{
    *meter = (struct meter){.counter = counter, .pid = pid, .cpu = cpu};
    return !counter->kind->open || counter->kind->open(meter, error);
}

bool meter_read(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    return meter->counter->kind->read(meter, reading, error);
}

void meter_close(struct meter *meter)
{
    if (meter->counter && meter->counter->kind->close)
        meter->counter->kind->close(meter);
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        alarm_close(&meter->alarms[channel]);
    while (meter->fd_count > 0)
        close(meter->fds[--meter->fd_count].fd);
}

bool was_multiplexed(uint64_t enabled_ns, uint64_t running_ns)
{
    return running_ns < enabled_ns - enabled_ns / 1000;
}
