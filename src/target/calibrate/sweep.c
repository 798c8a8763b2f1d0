#include "target/calibrate/sweep.h"

#include "base/log.h"

#define MAX_TRIALS 3

const enum load_pattern sweep_patterns[MAX_CURVES] = {LOAD_READ, LOAD_WRITE, LOAD_NON_TEMPORAL};

struct sweeper {
    struct rig *rig;
    /* The load rises in this many steps to the most that all the CPUs reach. */
    uint64_t levels;
    size_t trials;
    uint64_t step_ns;
    uint64_t steps;
    uint64_t disturbed_steps;
};

/* The trial with the median rate, and the median latency of them all. */
static bool measure(struct sweeper *sweeper, struct step step, struct step_result *result,
                    struct rtfit_error *error)
{
    struct step_result trials[MAX_TRIALS];
    uint64_t rates[MAX_TRIALS];
    uint64_t latencies[MAX_TRIALS];

    step.duration_ns = sweeper->step_ns;
    for (size_t i = 0; i < sweeper->trials; i++) {
        if (!rig_step(sweeper->rig, &step, &trials[i], error))
            return false;
        rates[i] = trials[i].bytes_per_s;
        latencies[i] = trials[i].latency_ps;
    }
    uint64_t median = median_u64(rates, sweeper->trials);

    *result = (struct step_result){0};
    for (size_t i = 0; i < sweeper->trials; i++) {
        if (trials[i].bytes_per_s == median)
            *result = trials[i];
    }
    result->latency_ps = median_u64(latencies, sweeper->trials);
    sweeper->steps++;
    sweeper->disturbed_steps += result->disturbed;
    return true;
}

/* `each_bytes_per_s` is what a loader would have done alone, with a whole CPU. */
static struct load_point point_of(const struct sweeper *sweeper, const struct step_result *result,
                                  uint64_t each_bytes_per_s)
{
    uint64_t offered = scale_u64(each_bytes_per_s, result->cpu_share_ppm, WHOLE_PPM);
    uint64_t bytes[CHANNELS] = {result->known_bytes[READS], result->known_bytes[WRITES]};
    uint64_t time_ns = max_u64(result->counted.time_ns, 1);

    /* Some cores do not fetch a line that they are about to overwrite whole. */
    if (sweeper->rig->gauge->traffic.kind)
        bytes[READS] = min_u64(bytes[READS], result->counted.bytes[READS]);
    return (struct load_point){
        {scale_u64(bytes[READS], NS_PER_S, time_ns), scale_u64(bytes[WRITES], NS_PER_S, time_ns)},
        offered ? min_u64(scale_u64(result->bytes_per_s, WHOLE_PPM, offered), WHOLE_PPM)
                : WHOLE_PPM,
        result->latency_ps,
        gauge_busy_ppm(&result->counted),
    };
}

static bool add_point(struct sweeper *sweeper, struct step step, uint64_t alone_bytes_per_s,
                      struct load_curve *curve, struct rtfit_error *error)
{
    struct step_result result;

    if (!measure(sweeper, step, &result, error))
        return false;
    curve->points[curve->count++] =
        point_of(sweeper, &result, step.bytes_per_s ? step.bytes_per_s : alone_bytes_per_s);
    return true;
}

/* The last CPU probes the latency for as long as the others can make the load without it. */
static bool sweep_curve(struct sweeper *sweeper, size_t index, struct load_curve *curve,
                        struct rtfit_error *error)
{
    enum load_pattern pattern = sweep_patterns[index];
    size_t cpus = sweeper->rig->loaders.count;
    struct step_result one;
    struct step_result all;

    if (!measure(sweeper, (struct step){pattern, 1}, &one, error) ||
        !measure(sweeper, (struct step){pattern, cpus}, &all, error))
        return false;
    uint64_t alone = scale_u64(one.bytes_per_s, WHOLE_PPM, max_u64(one.cpu_share_ppm, 1));
    bool probed = cpus > 1;

    for (uint64_t level = 1; level <= sweeper->levels; level++) {
        uint64_t total = scale_u64(all.bytes_per_s, level, sweeper->levels);
        bool last = level == sweeper->levels;

        log_steps("sweeping", index * sweeper->levels + level, MAX_CURVES * sweeper->levels);
        if (probed && (last || total > alone * (cpus - 1))) {
            if (!add_point(sweeper, (struct step){pattern, cpus - 1, 0, true}, alone, curve, error))
                return false;
            probed = false;
        }
        struct step step = {pattern, cpus - probed, max_u64(total / (cpus - probed), 1), probed};

        if (!last && !add_point(sweeper, step, alone, curve, error))
            return false;
    }
    curve->points[curve->count++] = point_of(sweeper, &all, alone);
    return true;
}

bool sweep_run(struct rig *rig, bool quick, struct load_sweep *sweep, bool *disturbed,
               struct rtfit_error *error)
{
    struct sweeper sweeper = {rig, 20, MAX_TRIALS, 150 * NS_PER_MS};
    struct step_result idle;

    if (quick)
        sweeper = (struct sweeper){rig, 5, 1, 50 * NS_PER_MS};
    *sweep = (struct load_sweep){.curve_count = MAX_CURVES};
    if (!measure(&sweeper, (struct step){.probed = true}, &idle, error))
        return false;
    sweep->idle = point_of(&sweeper, &idle, 0);
    for (size_t i = 0; i < MAX_CURVES; i++) {
        if (!sweep_curve(&sweeper, i, &sweep->curves[i], error))
            return false;
    }
    *disturbed = sweeper.disturbed_steps * 10 > sweeper.steps;
    return true;
}
