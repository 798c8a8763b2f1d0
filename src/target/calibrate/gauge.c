#include "target/calibrate/gauge.h"

#include <poll.h>
#include <string.h>

#include "bandwidth/board.h"
#include "target/counter/pmu.h"
#include "target/cpus.h"
#include "target/interrupt.h"
#include "target/load/published.h"

static bool choose_traffic(struct gauge *gauge, struct counter_options options,
                           const cpu_set_t *cpus, struct rtfit_error *error)
{
    uint32_t type;

    if (options.event &&
        (strcmp(options.event, "model") == 0 || strcmp(options.event, LOAD_EVENT) == 0))
        return FAIL(error,
                    "'%s' does not count the hardware, so there is nothing to check; name a perf "
                    "event, or none",
                    options.event);
    if (!options.event && !pmu_of_cpu(cpus_next(cpus, -1), &type))
        options.event = "none";
    return counter_choose(&options, cpus, false, &gauge->traffic, error);
}

static bool choose_cycles(struct gauge *gauge, const struct gauge_options *options,
                          const cpu_set_t *cpus, struct rtfit_error *error)
{
    if (!options->busy_event && !options->cycles_event)
        return true;
    if (!options->busy_event || !options->cycles_event)
        return FAIL(error, "--busy-event and --cycles-event make a ratio, so give both");
    gauge->cycles.home_cpu = cpus_next(cpus, -1);
    if (!perf_counter_init(&gauge->cycles, options->busy_event, options->cycles_event, error))
        return false;
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        if (gauge->cycles.events[channel].instance_count == 0)
            return FAIL(error,
                        "%s is not an event of the DRAM controller; name one of an uncore or DDR "
                        "PMU",
                        gauge->cycles.events[channel].name);
    }
    return true;
}

bool gauge_open(struct gauge *gauge, const struct gauge_options *options, const cpu_set_t *cpus,
                struct rtfit_error *error)
{
    return choose_traffic(gauge, options->traffic, cpus, error) &&
           choose_cycles(gauge, options, cpus, error) &&
           (!gauge->traffic.kind ||
            meter_open(&gauge->traffic_meter, &gauge->traffic, 0, ANY_CPU, error)) &&
           (!gauge->cycles.kind ||
            meter_open(&gauge->cycles_meter, &gauge->cycles, 0, ANY_CPU, error));
}

void gauge_close(struct gauge *gauge)
{
    meter_close(&gauge->traffic_meter);
    meter_close(&gauge->cycles_meter);
}

static bool read_fresh(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    *reading = (struct reading){0};
    if (!meter->counter)
        return true;
    do {
        if (!meter_read(meter, reading, error) || (reading->stale && !gauge_wait(NS_PER_MS, error)))
            return false;
    } while (reading->stale);
    /* Grouped or not, the meters were opened one after another, which is allowed for. */
    return !was_multiplexed(reading->enabled_ns, reading->running_ns + NS_PER_MS) ||
           FAIL(error,
                "%s was shared with other events, so its counts are low; stop other "
                "profilers",
                meter->counter->source.read_event);
}

bool gauge_read(struct gauge *gauge, struct gauge_reading *reading, struct rtfit_error *error)
{
    uint64_t event_bytes = gauge->traffic.source.event_bytes;
    struct reading traffic;
    struct reading cycles;

    if (!read_fresh(&gauge->traffic_meter, &traffic, error) ||
        !read_fresh(&gauge->cycles_meter, &cycles, error))
        return false;
    *reading = (struct gauge_reading){
        clock_now_ns(),
        {traffic.events[READS] * event_bytes, traffic.events[WRITES] * event_bytes},
        gauge->cycles.kind ? cycles.events[READS] : traffic.busy_cycles,
        gauge->cycles.kind ? cycles.events[WRITES] : traffic.cycles,
    };
    return true;
}

bool gauge_read_since(struct gauge *gauge, struct gauge_reading *reading, struct rtfit_error *error)
{
    struct gauge_reading now;

    if (!gauge_read(gauge, &now, error))
        return false;
    *reading = (struct gauge_reading){
        max_u64(now.time_ns - reading->time_ns, 1),
        {now.bytes[READS] - reading->bytes[READS], now.bytes[WRITES] - reading->bytes[WRITES]},
        now.busy_cycles - reading->busy_cycles,
        now.cycles - reading->cycles,
    };
    return !gauge->cycles.kind ||
           (reading->cycles > 0 && reading->busy_cycles <= reading->cycles) ||
           FAIL(error, "%s did not count, or counted less than %s; check the two events",
                gauge->cycles.source.write_event, gauge->cycles.source.read_event);
}

uint64_t gauge_busy_ppm(const struct gauge_reading *window)
{
    return window->cycles ? scale_u64(window->busy_cycles, WHOLE_PPM, window->cycles)
                          : NOT_RECORDED;
}

bool gauge_wait(uint64_t duration_ns, struct rtfit_error *error)
{
    struct pollfd interrupt = {interrupt_fd(), POLLIN, 0};
    struct timespec timeout = ns_to_timespec(duration_ns);

    ppoll(&interrupt, 1, &timeout, NULL);
    return !interrupt_signal() || FAIL(error, "interrupted; nothing was written");
}
