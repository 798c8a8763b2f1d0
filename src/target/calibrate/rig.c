#include "target/calibrate/rig.h"

#include "target/cpus.h"
#include "target/priority.h"

/* For the threads to start, and the caches to fill with this step's lines. */
#define SETTLE_NS (10 * NS_PER_MS)
#define MIN_CPU_SHARE_PPM 900000

static bool set_up_buffers(struct generators *generators, enum load_pattern pattern,
                           struct rtfit_error *error)
{
    struct load_order one_line = {pattern, .total_bytes = LOAD_LINE_BYTES};
    bool ok = true;

    for (size_t i = 0; ok && i < generators->count; i++)
        ok = generator_start(&generators->items[i], one_line, error);
    for (size_t i = 0; i < generators->count; i++)
        generator_wait(&generators->items[i]);
    return ok;
}

bool rig_open(struct rig *rig, const cpu_set_t *cpus, uint64_t buffer_bytes, struct gauge *gauge,
              struct rtfit_error *error)
{
    int first = cpus_next(cpus, -1);
    uint64_t bytes = buffer_bytes ? buffer_bytes : load_default_bytes(first);

    *rig = (struct rig){.gauge = gauge};
    if (!published_join(&rig->published, error) ||
        !generators_open(&rig->loaders, cpus, bytes, rig->published, error))
        return false;
    cpu_set_t last = cpus_only(rig->loaders.items[rig->loaders.count - 1].cpu);

    return generators_open(&rig->probe, &last, bytes, rig->published, error) &&
           set_up_buffers(&rig->loaders, LOAD_READ, error) &&
           set_up_buffers(&rig->probe, LOAD_CHASE, error);
}

void rig_close(struct rig *rig)
{
    generators_close(&rig->loaders);
    generators_close(&rig->probe);
    published_close(rig->published);
    *rig = (struct rig){0};
}

static uint64_t known_bytes(const struct rig *rig, enum channel channel)
{
    uint64_t events = 0;

    for (size_t cpu = 0; cpu < rig->published->cpu_count; cpu++)
        events += rig->published->cpus[cpu].events[channel];
    return events * LOAD_LINE_BYTES;
}

/* Opens the window, or closes it. A loader must not take the CPU between the two readings. */
static bool read_window(struct rig *rig, bool closes, struct step_result *result,
                        struct rtfit_error *error)
{
    struct saved_priority priority = priority_raise();
    bool ok = closes ? gauge_read_since(rig->gauge, &result->counted, error)
                     : gauge_read(rig->gauge, &result->counted, error);

    for (enum channel channel = READS; channel < CHANNELS; channel++)
        result->known_bytes[channel] = known_bytes(rig, channel) - result->known_bytes[channel];
    priority_restore(priority);
    return ok;
}

bool rig_start(struct rig *rig, const struct step *step, struct step_result *result,
               struct rtfit_error *error)
{
    struct load_order order = {step->pattern, step->bytes_per_s};
    bool ok = true;

    *result = (struct step_result){.latency_ps = NOT_RECORDED};
    for (size_t i = 0; ok && i < step->loaders; i++)
        ok = generator_start(&rig->loaders.items[i], order, error);
    return ok && gauge_wait(SETTLE_NS, error) &&
           (!step->probed ||
            generator_start(rig->probe.items, (struct load_order){LOAD_CHASE}, error)) &&
           read_window(rig, false, result, error);
}

static uint64_t cpu_share_ppm(const struct load_result *result)
{
    return min_u64(scale_u64(result->cpu_ns, WHOLE_PPM, max_u64(result->wall_ns, 1)), WHOLE_PPM);
}

bool rig_stop(struct rig *rig, bool ok, struct step_result *result, struct rtfit_error *error)
{
    struct generator *probe = rig->probe.items;

    ok = ok && read_window(rig, true, result, error);
    /* The probe goes first, so that it sees nothing but the full load. */
    if (probe->started) {
        generator_stop(probe);
        if (probe->result.lines > 0)
            result->latency_ps = scale_u64(probe->result.cpu_ns, PS_PER_NS, probe->result.lines);
    }
    for (size_t i = 0; i < rig->loaders.count; i++)
        rig->loaders.items[i].stopping = true;
    for (size_t i = 0; i < rig->loaders.count && rig->loaders.items[i].started; i++) {
        const struct load_result *loader = &rig->loaders.items[i].result;

        generator_wait(&rig->loaders.items[i]);
        result->bytes_per_s += load_bytes_per_s(loader);
        result->cpu_share_ppm += cpu_share_ppm(loader);
        result->disturbed = result->disturbed || cpu_share_ppm(loader) < MIN_CPU_SHARE_PPM;
    }
    return ok;
}

bool rig_step(struct rig *rig, const struct step *step, struct step_result *result,
              struct rtfit_error *error)
{
    bool ok = rig_start(rig, step, result, error) && gauge_wait(step->duration_ns, error);

    return rig_stop(rig, ok, result, error);
}
