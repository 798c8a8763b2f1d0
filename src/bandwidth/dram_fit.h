/* From a sweep of known traffic to a board's DRAM model (docs/calibrate.md has the method). */
#ifndef BANDWIDTH_DRAM_FIT_H
#define BANDWIDTH_DRAM_FIT_H

#include "bandwidth/board.h"

#define MAX_CURVES 3
#define MAX_CURVE_POINTS 32
#define PS_PER_NS UINT64_C(1000)

struct load_point {
    uint64_t bytes_per_s[CHANNELS];
    /* What the CPUs achieved, of what they would have if each had been alone. */
    uint64_t kept_up_ppm;
    /* Of one dependent load, and the controller's busy cycles. Either may be NOT_RECORDED. */
    uint64_t latency_ps;
    uint64_t busy_ppm;
};

/* One mix of reads and writes, with the load that was asked for rising. */
struct load_curve {
    struct load_point points[MAX_CURVE_POINTS];
    size_t count;
};

/* The first curve has only reads, and another has writes. */
struct load_sweep {
    /* Nothing runs but the probe of latency. */
    struct load_point idle;
    struct load_curve curves[MAX_CURVES];
    size_t curve_count;
};

struct dram_fit {
    /* All of it but writes_per_read_ppm. */
    struct dram_model model;
    /* All of it but what only the sweep knows: the evidence, `quick` and `disturbed`. */
    struct calibration calibration;
    uint64_t saturation_ppm;
    /* NOT_RECORDED where no latency was measured under load. */
    uint64_t contention_latency_ns;
    /* For each curve, the first point past its knee, or its count where it has none. */
    size_t knees[MAX_CURVES];
};

bool dram_fit_make(const struct load_sweep *sweep, struct dram_fit *fit, struct rtfit_error *error);

/* The share of DRAM that a calibrated model gives this traffic: 1 is all of it. */
double dram_share(const struct dram_model *model, const uint64_t bytes_per_s[CHANNELS]);

/* An accelerator's fill rate, from the busy cycles that its traffic added to an idle board's. */
bool fill_rate_from_busy(uint64_t bytes_per_s, uint64_t busy_ppm, uint64_t idle_ppm,
                         uint64_t *fills_bytes_per_s, struct rtfit_error *error);
/* Or beside CPUs that read all they can: whatever share they did not get is charged to it. */
uint64_t fill_rate_beside(uint64_t bytes_per_s, uint64_t cpu_bytes_per_s,
                          const struct dram_model *cpu);

#endif
