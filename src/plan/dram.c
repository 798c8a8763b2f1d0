#include "plan/dram.h"

#include <math.h>
#include <stdlib.h>

#include "plan/write_peak.h"

/* Far beyond any board, and small enough to add up. */
#define MOST_BYTES_PER_S 1e18
#define MOST_PPM 1e15
/* What rounding alone can put on a figure, which must not push it up to the next whole number. */
#define ROUNDING 1e-9
#define WIDEST_FACTOR 1e13

static struct dram_load load_of(const uint64_t fills_bytes_per_s[CHANNELS], double reads,
                                double writes)
{
    double share =
        reads / (double)fills_bytes_per_s[READS] + writes / (double)fills_bytes_per_s[WRITES];

    return (struct dram_load){
        (uint64_t)fmin(round(reads + writes), MOST_BYTES_PER_S),
        (uint64_t)fmin(fmax(ceil(share * (double)WHOLE_PPM - ROUNDING), 0), MOST_PPM)};
}

/* Of traffic that may be reads or writes: as whichever costs more. */
static struct dram_load load_of_either(const struct dram_model *model, double bytes_per_s)
{
    uint64_t fills = min_u64(model->fills_bytes_per_s[READS], model->fills_bytes_per_s[WRITES]);

    return load_of((uint64_t[]){fills, fills}, bytes_per_s, 0);
}

static double assumed_writes(const struct system *system, uint64_t reads)
{
    return (double)reads * (double)system->board.cpu.writes_per_read_ppm / (double)WHOLE_PPM;
}

/* A period is one long job's, but any short jobs may fall into it as well. */
static double unregulated_writes(const struct resources *resources, const struct resource *cpu,
                                 uint64_t level)
{
    const struct system *system = resources->system;
    double of_long_jobs = cpu->tasks.count == 0 ? assumed_writes(system, level) : 0;
    double of_short_jobs = 0;

    for (size_t i = 0; i < cpu->tasks.count; i++) {
        const struct demand *demand = &resources->demands[cpu->tasks.items[i]];
        const struct workload *workload = &demand->task->evidence.workload;

        if (!*workload->source.write_event)
            of_long_jobs = fmax(of_long_jobs, assumed_writes(system, level));
        else if (demand->most.wall_ns < system->period_ns && demand->most.reads < level)
            of_short_jobs += (double)demand->most.writes *
                             (double)divide_up(system->period_ns, demand->task->every_ns);
        else
            for (size_t j = 0; j < workload->runs.count; j++)
                of_long_jobs = fmax(of_long_jobs, most_writes_in_period(&workload->runs.items[j],
                                                                        system->period_ns, level));
    }
    return of_long_jobs + of_short_jobs;
}

static double bytes_per_s_of_event(const struct resources *resources)
{
    return (double)resources->event_bytes * (double)NS_PER_S / (double)resources->system->period_ns;
}

static struct dram_load load_of_cpu(const struct resources *resources, const struct resource *cpu,
                                    uint64_t level)
{
    double writes = resources->system->regulate_writes
                        ? (double)write_budget_at(resources, cpu, level)
                        : unregulated_writes(resources, cpu, level);

    return load_of(resources->system->board.cpu.fills_bytes_per_s,
                   (double)level * bytes_per_s_of_event(resources),
                   writes * bytes_per_s_of_event(resources));
}

/*
 * A gate cannot slow a command down. One period can hold the bucket, the period's refill, a command
 * that was running when it began and one that is let in at its end, up to what the commands can
 * move.
 */
static struct dram_load load_of_gate(const struct resources *resources, const struct resource *gate,
                                     const struct gate_setting *setting)
{
    double periods_per_s = (double)NS_PER_S / (double)resources->system->period_ns;
    double command_bytes = (double)charges_largest(gate->charges.items, gate->charges.count);
    double rate = (double)setting->bytes_per_s;
    double burst = rate + ((double)setting->burst_bytes + 2 * command_bytes) * periods_per_s;
    double peak = gate->ungated_bytes * periods_per_s;

    return load_of_either(&gate->accelerator->dram, fmax(rate, fmin(burst, peak)));
}

struct dram_load dram_load_at(const struct resources *resources, const struct resource *resource,
                              uint64_t level)
{
    struct accelerator_limit limit;
    struct rtfit_error inexpressible;

    if (!resource->accelerator)
        return load_of_cpu(resources, resource, level);
    if (!limit_at(resources, resource, level, &limit, &inexpressible))
        return (struct dram_load){(uint64_t)MOST_BYTES_PER_S, (uint64_t)MOST_PPM};
    if (limit.limiter.kind == LIMIT_GATE)
        return load_of_gate(resources, resource, &limit.gate);
    return load_of(resource->accelerator->dram.fills_bytes_per_s,
                   (double)qos_bandwidth(&limit.limiter, limit.qos[READS].rate),
                   (double)qos_bandwidth(&limit.limiter, limit.qos[WRITES].rate));
}

struct dram_load dram_load_of_fixed(const struct system *system, const struct fixed_master *master)
{
    struct dram_model own = {{master->fills_bytes_per_s, master->fills_bytes_per_s}};

    return load_of_either(master->fills_bytes_per_s ? &own : &system->board.cpu,
                          (double)master->bytes_per_s);
}

uint64_t dram_base_ppm(const struct resources *resources)
{
    uint64_t sum_ppm = resources->system->board.cpu.base_ppm;

    for (size_t i = 0; i < resources->list.count; i++) {
        const struct board_accelerator *accelerator = resources->list.items[i].accelerator;

        sum_ppm += accelerator ? accelerator->dram.base_ppm : 0;
    }
    return sum_ppm;
}

uint64_t dram_fit_error_ppm(const struct board *board)
{
    return board->calibration.method == CALIBRATION_ENTERED ? 0 : board->calibration.fit_error_ppm;
}

uint64_t dram_utilization_ppm(const struct resources *resources)
{
    const struct system *system = resources->system;
    uint64_t sum_ppm = dram_base_ppm(resources) + dram_fit_error_ppm(&system->board);

    for (size_t i = 0; i < system->fixed.count; i++)
        sum_ppm =
            min_u64(sum_ppm + dram_load_of_fixed(system, &system->fixed.items[i]).utilization_ppm,
                    (uint64_t)MOST_PPM);
    for (size_t i = 0; i < resources->list.count; i++) {
        const struct resource *resource = &resources->list.items[i];

        sum_ppm += dram_load_at(resources, resource, resource->level).utilization_ppm;
    }
    return sum_ppm;
}

double dram_price(const struct resources *resources, const struct resource *resource)
{
    const uint64_t *fills = resources->system->board.cpu.fills_bytes_per_s;
    double writes = (double)resource->writes_per_read_ppm / (double)WHOLE_PPM;

    if (resource->accelerator)
        return (double)accelerator_bytes_per_s(resource, 1) /
               (double)resource->accelerator->dram.fills_bytes_per_s[READS];
    return bytes_per_s_of_event(resources) *
           (1 / (double)fills[READS] + writes / (double)fills[WRITES]);
}

/* Sets the levels to `factor` times `bases`, and returns their share. */
static uint64_t scale_levels(struct resources *resources, const struct indexes *scaled,
                             const uint64_t *bases, double factor)
{
    uint64_t sum_ppm = 0;

    for (size_t i = 0; i < scaled->count; i++) {
        struct resource *resource = &resources->list.items[scaled->items[i]];

        resource->level = level_within_range(resource, factor * (double)bases[i]);
        sum_ppm += dram_load_at(resources, resource, resource->level).utilization_ppm;
    }
    return sum_ppm;
}

bool dram_scale_to_fit(struct resources *resources, const struct indexes *scaled, bool *fits,
                       struct rtfit_error *error)
{
    uint64_t *bases = calloc(scaled->count + 1, sizeof(*bases));
    uint64_t largest = 1;
    double low = 1 / WIDEST_FACTOR;
    double high = WIDEST_FACTOR;

    if (!bases)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < scaled->count; i++) {
        bases[i] = resources->list.items[scaled->items[i]].level;
        largest = max_u64(largest, bases[i]);
    }
    uint64_t own_ppm = scale_levels(resources, scaled, bases, low);
    uint64_t others_ppm = excess_u64(dram_utilization_ppm(resources), own_ppm);
    uint64_t saturation_ppm = resources->system->board.saturation_ppm;

    *fits = others_ppm + own_ppm <= saturation_ppm;
    /* Until the two differ by a hundredth of a level, or by nothing that a double can tell. */
    while (*fits && (high - low) * (double)largest > 0.01 && high > low * (1 + 1e-12)) {
        double middle = sqrt(low * high);
        bool is_under =
            others_ppm + scale_levels(resources, scaled, bases, middle) < saturation_ppm;

        *(is_under ? &low : &high) = middle;
    }
    scale_levels(resources, scaled, bases, low);
    free(bases);
    return true;
}
