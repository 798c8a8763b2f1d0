#include "bandwidth/dram_fit.h"

#include <math.h>

/* A point is past the knee where the CPUs fall behind, latency has doubled or DRAM never rests. */
#define KEPT_UP_PPM 900000
#define LATENCY_FACTOR 2
#define ALWAYS_BUSY_PPM 990000
/* Busy cycles that rise by less than this over the whole sweep do not follow the load. */
#define MIN_BUSY_RISE 0.02
#define MIN_ACCELERATOR_BUSY_PPM 5000
/* Below this share of the sums that it is made of, a determinant is rounding. */
#define SINGULAR 1e-6

enum symptom {
    FALLS_BEHIND,
    SLOW,
    ALWAYS_BUSY,
    SYMPTOMS,
};

static double whole(uint64_t ppm)
{
    return (double)ppm / WHOLE_PPM;
}

static uint64_t ppm_of(double share)
{
    return (uint64_t)llround(fmin(fmax(share, 0), 1) * WHOLE_PPM);
}

double dram_share(const struct dram_model *model, const uint64_t bytes_per_s[CHANNELS])
{
    return whole(model->base_ppm) +
           (double)bytes_per_s[READS] / (double)model->fills_bytes_per_s[READS] +
           (double)bytes_per_s[WRITES] / (double)model->fills_bytes_per_s[WRITES];
}

static uint64_t total_of(const struct load_point *point)
{
    return point->bytes_per_s[READS] + point->bytes_per_s[WRITES];
}

static bool can_show(const struct load_point *point, const struct load_point *idle,
                     enum symptom symptom)
{
    if (symptom == SLOW)
        return point->latency_ps != NOT_RECORDED && idle->latency_ps != NOT_RECORDED;
    return symptom == FALLS_BEHIND || point->busy_ppm != NOT_RECORDED;
}

static bool shows(const struct load_point *point, const struct load_point *idle,
                  enum symptom symptom)
{
    if (symptom == SLOW)
        return point->latency_ps > LATENCY_FACTOR * idle->latency_ps;
    return symptom == FALLS_BEHIND ? point->kept_up_ppm < KEPT_UP_PPM
                                   : point->busy_ppm >= ALWAYS_BUSY_PPM;
}

/* A symptom that goes away again at a higher load was noise. */
static size_t find_knee(const struct load_curve *curve, const struct load_point *idle)
{
    size_t knee = curve->count;

    for (enum symptom symptom = FALLS_BEHIND; symptom < SYMPTOMS; symptom++) {
        for (size_t i = curve->count; i-- > 0;) {
            if (!can_show(&curve->points[i], idle, symptom))
                continue;
            if (!shows(&curve->points[i], idle, symptom))
                break;
            knee = i < knee ? i : knee;
        }
    }
    return knee;
}

/* Of the first `count` points, or the very first where that is none. */
static const struct load_point *heaviest(const struct load_curve *curve, size_t count)
{
    const struct load_point *best = curve->points;

    for (size_t i = 1; i < count; i++) {
        if (total_of(&curve->points[i]) > total_of(best))
            best = &curve->points[i];
    }
    return best;
}

static const struct load_point *top_of(const struct load_curve *curve)
{
    return heaviest(curve, curve->count);
}

/*
 * Without busy cycles, the only utilisation that is known is that of a full DRAM, where the CPUs
 * fall behind. The model may well give more than 100% there, which is safe, and so is no error.
 */
static uint64_t find_shortfall(const struct load_sweep *sweep, const struct dram_fit *fit)
{
    double least = 1;

    for (size_t i = 0; i < sweep->curve_count; i++) {
        for (size_t j = fit->knees[i]; j < sweep->curves[i].count; j++) {
            const struct load_point *point = &sweep->curves[i].points[j];

            if (shows(point, &sweep->idle, FALLS_BEHIND))
                least = fmin(least, dram_share(&fit->model, point->bytes_per_s));
        }
    }
    return ppm_of(1 - least);
}

/* Each curve's top is taken as a full DRAM, and writes cost the most that any curve suggests. */
static bool fit_to_tops(const struct load_sweep *sweep, struct dram_fit *fit,
                        struct rtfit_error *error)
{
    uint64_t *fills = fit->model.fills_bytes_per_s;
    double write_rate = INFINITY;

    fills[READS] = top_of(&sweep->curves[0])->bytes_per_s[READS];
    for (size_t i = 1; fills[READS] > 0 && i < sweep->curve_count; i++) {
        const uint64_t *top = top_of(&sweep->curves[i])->bytes_per_s;
        double left = 1 - (double)top[READS] / (double)fills[READS];

        if (top[WRITES] > 0 && left > 0)
            write_rate = fmin(write_rate, (double)top[WRITES] / left);
    }
    if (isinf(write_rate))
        return FAIL(error, "the sweep made too little traffic to fit a model to; run it again on "
                           "an idle machine");
    fills[WRITES] = (uint64_t)llround(write_rate);
    fit->calibration.method = CALIBRATION_KNEE;
    fit->calibration.fit_error_ppm = find_shortfall(sweep, fit);
    return true;
}

struct straight_part {
    const struct load_point *points[MAX_CURVES * MAX_CURVE_POINTS + 1];
    size_t count;
};

/* Up to the knees, with at least a point of each curve. */
static struct straight_part straight_part_of(const struct load_sweep *sweep, const size_t *knees)
{
    struct straight_part part = {{&sweep->idle}, 1};

    for (size_t i = 0; i < sweep->curve_count; i++) {
        for (size_t j = 0; j < max_u64(knees[i], 1); j++) {
            if (sweep->curves[i].points[j].busy_ppm != NOT_RECORDED)
                part.points[part.count++] = &sweep->curves[i].points[j];
        }
    }
    return part;
}

/* Least squares of busy = base + cost[READS] * reads + cost[WRITES] * writes, about the means. */
static bool solve(const struct straight_part *part, double *base, double cost[CHANNELS])
{
    double mean_reads = 0, mean_writes = 0, mean_busy = 0;
    double rr = 0, rw = 0, ww = 0, rb = 0, wb = 0;

    for (size_t i = 0; i < part->count; i++) {
        mean_reads += (double)part->points[i]->bytes_per_s[READS] / (double)part->count;
        mean_writes += (double)part->points[i]->bytes_per_s[WRITES] / (double)part->count;
        mean_busy += whole(part->points[i]->busy_ppm) / (double)part->count;
    }
    for (size_t i = 0; i < part->count; i++) {
        double reads = (double)part->points[i]->bytes_per_s[READS] - mean_reads;
        double writes = (double)part->points[i]->bytes_per_s[WRITES] - mean_writes;
        double busy = whole(part->points[i]->busy_ppm) - mean_busy;

        rr += reads * reads;
        rw += reads * writes;
        ww += writes * writes;
        rb += reads * busy;
        wb += writes * busy;
    }
    double determinant = rr * ww - rw * rw;

    if (determinant <= SINGULAR * rr * ww)
        return false;
    cost[READS] = (rb * ww - wb * rw) / determinant;
    cost[WRITES] = (wb * rr - rb * rw) / determinant;
    *base = mean_busy - cost[READS] * mean_reads - cost[WRITES] * mean_writes;
    return true;
}

static bool fit_to_busy_cycles(const struct load_sweep *sweep, struct dram_fit *fit,
                               struct rtfit_error *error)
{
    struct straight_part part = straight_part_of(sweep, fit->knees);
    double highest = (double)fit->calibration.highest_bytes_per_s;
    double cost[CHANNELS];
    double worst = 0;
    double base;

    if (!solve(&part, &base, cost) || fmin(cost[READS], cost[WRITES]) * highest < MIN_BUSY_RISE)
        return FAIL(error, "the busy cycles do not rise with both reads and writes, so they are "
                           "not DRAM's; check the events, or calibrate without them");
    fit->model.base_ppm = ppm_of(base);
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        fit->model.fills_bytes_per_s[channel] = (uint64_t)llround(1 / cost[channel]);
    for (size_t i = 0; i < part.count; i++)
        worst = fmax(worst, fabs(dram_share(&fit->model, part.points[i]->bytes_per_s) -
                                 whole(part.points[i]->busy_ppm)));
    fit->calibration.method = CALIBRATION_BUSY_CYCLES;
    fit->calibration.fit_error_ppm = ppm_of(worst);
    return true;
}

/* The highest share at which every curve was seen to be short of its knee. */
static uint64_t find_saturation(const struct load_sweep *sweep, const struct dram_fit *fit)
{
    double share = 1;

    for (size_t i = 0; i < sweep->curve_count; i++)
        share = fmin(share, dram_share(&fit->model,
                                       heaviest(&sweep->curves[i], fit->knees[i])->bytes_per_s));
    return max_u64(ppm_of(share), 1);
}

/* On each curve, up to the first point at or past saturation, so that no allowed load is slower. */
static uint64_t find_contention(const struct load_sweep *sweep, const struct dram_fit *fit)
{
    uint64_t slowest_ps = NOT_RECORDED;

    for (const struct load_curve *curve = sweep->curves; curve < sweep->curves + sweep->curve_count;
         curve++) {
        for (const struct load_point *point = curve->points; point < curve->points + curve->count;
             point++) {
            slowest_ps = max_recorded(slowest_ps, point->latency_ps);
            if (point->latency_ps != NOT_RECORDED &&
                ppm_of(dram_share(&fit->model, point->bytes_per_s)) >= fit->saturation_ppm)
                break;
        }
    }
    if (slowest_ps == NOT_RECORDED || sweep->idle.latency_ps == NOT_RECORDED)
        return NOT_RECORDED;
    return divide_up(excess_u64(slowest_ps, sweep->idle.latency_ps), PS_PER_NS);
}

bool dram_fit_make(const struct load_sweep *sweep, struct dram_fit *fit, struct rtfit_error *error)
{
    struct calibration *calibration = &fit->calibration;

    *fit = (struct dram_fit){.calibration.saturated = true};
    for (size_t i = 0; i < sweep->curve_count; i++) {
        const struct load_curve *curve = &sweep->curves[i];

        fit->knees[i] = find_knee(curve, &sweep->idle);
        calibration->saturated = calibration->saturated && fit->knees[i] < curve->count;
        calibration->highest_bytes_per_s =
            max_u64(calibration->highest_bytes_per_s, total_of(top_of(curve)));
    }
    if (sweep->idle.busy_ppm == NOT_RECORDED ? !fit_to_tops(sweep, fit, error)
                                             : !fit_to_busy_cycles(sweep, fit, error))
        return false;
    fit->saturation_ppm = find_saturation(sweep, fit);
    fit->contention_latency_ns = find_contention(sweep, fit);
    return true;
}

bool fill_rate_from_busy(uint64_t bytes_per_s, uint64_t busy_ppm, uint64_t idle_ppm,
                         uint64_t *fills_bytes_per_s, struct rtfit_error *error)
{
    uint64_t added_ppm = excess_u64(busy_ppm, idle_ppm);

    if (added_ppm < MIN_ACCELERATOR_BUSY_PPM)
        return FAIL(error, "the command left DRAM almost idle, which is too little to measure; "
                           "give one that keeps the accelerator streaming through memory");
    *fills_bytes_per_s = scale_u64(bytes_per_s, WHOLE_PPM, added_ppm);
    return true;
}

uint64_t fill_rate_beside(uint64_t bytes_per_s, uint64_t cpu_bytes_per_s,
                          const struct dram_model *cpu)
{
    uint64_t fills = cpu->fills_bytes_per_s[READS];
    uint64_t lost = excess_u64(fills, cpu_bytes_per_s);
    /* CPUs that lose nothing did not fill DRAM, which is no evidence that its bytes are free. */
    uint64_t most = max_u64(bytes_per_s, min_u64(fills, cpu->fills_bytes_per_s[WRITES]));

    return lost == 0 ? most : min_u64(scale_u64(bytes_per_s, fills, lost), most);
}
