/* A load generator on each CPU, a probe of latency and the counters: one step of a calibration. */
#ifndef TARGET_CALIBRATE_RIG_H
#define TARGET_CALIBRATE_RIG_H

#include "bandwidth/dram_fit.h"
#include "target/calibrate/gauge.h"
#include "target/load/generator.h"

/* Zero is a rig that was never opened, which may be closed. */
struct rig {
    struct published_load *published;
    struct generators loaders;
    /* On the last loader's CPU, so the two never run together. */
    struct generators probe;
    /* Borrowed. */
    struct gauge *gauge;
};

struct step {
    enum load_pattern pattern;
    /* The first so many CPUs make traffic, each at this rate, or with 0 as fast as it can. */
    size_t loaders;
    uint64_t bytes_per_s;
    bool probed;
    uint64_t duration_ns;
};

struct step_result {
    /* Over one window within the step: the traffic that was made, and what the gauge counted. */
    uint64_t known_bytes[CHANNELS];
    struct gauge_reading counted;
    /* Summed over the loaders: their rates, and the shares of the time that they had a CPU. */
    uint64_t bytes_per_s;
    uint64_t cpu_share_ppm;
    /* NOT_RECORDED unless it was probed. */
    uint64_t latency_ps;
    /* Other work had one of the CPUs for a tenth of the time. */
    bool disturbed;
};

/* Sets up the buffers, which takes a moment. `buffer_bytes` may be 0. Close it either way. */
bool rig_open(struct rig *rig, const cpu_set_t *cpus, uint64_t buffer_bytes, struct gauge *gauge,
              struct rtfit_error *error);
void rig_close(struct rig *rig);

bool rig_step(struct rig *rig, const struct step *step, struct step_result *result,
              struct rtfit_error *error);

/* The two halves of a step, for one that lasts as long as something else. Stop it either way. */
bool rig_start(struct rig *rig, const struct step *step, struct step_result *result,
               struct rtfit_error *error);
bool rig_stop(struct rig *rig, bool ok, struct step_result *result, struct rtfit_error *error);

#endif
