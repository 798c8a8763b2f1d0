/* Counting with memory-mapped DDR counters, through the sampler of firmware/. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "target/counter/counter.h"
#include "target/cpus.h"
#include "target/ddr/reader.h"

#define MAX_COMPATIBLE_BYTES 4096
/* Without one of its own, it is read only now and then. */
#define DEFAULT_INTERVAL_NS (500 * NS_PER_US)

static bool open_meter(struct meter *meter, struct rtfit_error *error)
{
    meter->ddr = calloc(1, sizeof(*meter->ddr));
    return meter->ddr ? ddr_reader_open(meter->ddr, &meter->counter->ddr,
                                        meter->counter->interval_ns, error)
                      : FAIL_NO_MEMORY(error);
}

static void close_meter(struct meter *meter)
{
    if (meter->ddr)
        ddr_reader_close(meter->ddr);
    free(meter->ddr);
    meter->ddr = NULL;
}

static struct reading reading_of(const struct ring_sample *sample)
{
    return (struct reading){
        {divide_up(sample->totals[RING_READ_BYTES], DEFAULT_EVENT_BYTES),
         divide_up(sample->totals[RING_WRITTEN_BYTES], DEFAULT_EVENT_BYTES)},
        .cycles = sample->totals[RING_CYCLES],
        .busy_cycles = sample->totals[RING_BUSY_CYCLES],
    };
}

static bool read_meter(struct meter *meter, struct reading *reading, struct rtfit_error *error)
{
    bool ok = ddr_reader_take(meter->ddr, true, NULL, NULL, error);

    *reading = reading_of(&meter->ddr->latest);
    return ok;
}

struct collector {
    reading_visitor *visit;
    void *context;
};

static bool pass_on(void *context, uint64_t time_ns, const struct ring_sample *sample,
                    struct rtfit_error *error)
{
    struct collector *collector = context;
    struct reading reading = reading_of(sample);

    return collector->visit(collector->context, time_ns, &reading, error);
}

static bool collect(struct meter *meter, bool is_last, reading_visitor *visit, void *context,
                    struct rtfit_error *error)
{
    struct collector collector = {visit, context};

    if (!ddr_reader_take(meter->ddr, is_last, pass_on, &collector, error))
        return false;
    struct ring_losses losses = ddr_reader_losses(meter->ddr);

    meter->overruns = losses.overruns;
    meter->missed = losses.missed;
    return !is_last || meter->ddr->latest.totals[RING_CYCLES] > 0 ||
           FAIL(error, "the DDR controllers' cycle counters never moved, so they are not counting; "
                       "check that the map is this chip's");
}

const struct counter_kind ddr_counter_kind = {
    .open = open_meter,
    .read = read_meter,
    .collect = collect,
    .close = close_meter,
};

/* On another chip the same addresses are something else, which the thread would write to. */
static bool check_chip(const struct ddr_source *source, struct rtfit_error *error)
{
    struct file_contents names = {0};
    struct stat status;
    bool found = false;

    if (!*source->compatible || source->ring_address != NOT_RECORDED ||
        stat(source->memory, &status) != 0 || S_ISREG(status.st_mode))
        return true;
    if (file_read("/proc/device-tree/compatible", MAX_COMPATIBLE_BYTES, &names, error)) {
        for (size_t at = 0; at < names.size; at += strlen(names.bytes + at) + 1)
            found = found || strcmp(names.bytes + at, source->compatible) == 0;
        free(names.bytes);
    }
    return found || FAIL(error,
                         "the device tree does not say that this chip is %s, so its "
                         "registers are left alone; give a map of this chip's counters",
                         source->compatible);
}

/* The last of rtfit's own CPUs, since it keeps to those that the program does not have. */
static bool choose_cpu(struct ddr_source *source, const cpu_set_t *measured, uint64_t interval_ns,
                       struct rtfit_error *error)
{
    bool given = source->cpu != NOT_RECORDED;
    cpu_set_t own;

    if (source->ring_address != NOT_RECORDED)
        return true;
    if (sched_getaffinity(0, sizeof(own), &own) != 0)
        return FAIL_ERRNO(error, "cannot find out which CPUs are allowed");
    for (int cpu = -1; !given && (cpu = cpus_next(&own, cpu)) >= 0;)
        source->cpu = (uint64_t)cpu;
    if (given && cpus_contain(measured, (int)source->cpu) && interval_ns < DEFAULT_INTERVAL_NS)
        log_warning("the sampler's thread is on one of the program's CPUs, and slows it");
    return true;
}

bool ddr_counter_init(struct counter *counter, const char *event, const cpu_set_t *measured,
                      uint64_t interval_ns, struct rtfit_error *error)
{
    struct ddr_source *source = &counter->ddr;

    counter->interval_ns = interval_ns ? interval_ns : DEFAULT_INTERVAL_NS;
    if (!ddr_source_parse(event, source, error) || !check_chip(source, error) ||
        !choose_cpu(source, measured, counter->interval_ns, error))
        return false;
    if (counter->interval_ns > source->wrap_ns / 2)
        return FAIL(error, "these counters can wrap in %s, so the longest --interval is %s",
                    format_duration(source->wrap_ns).text,
                    format_duration(source->wrap_ns / 2).text);
    counter->kind = &ddr_counter_kind;
    counter->system_wide = true;
    counter->counts_kernel = true;
    counter->source =
        (struct traffic_source){EVIDENCE_MEASURED, false, "", "ddr writes", DEFAULT_EVENT_BYTES};
    text_copy(counter->source.read_event, EVENT_NAME_SIZE, event);
    return true;
}
