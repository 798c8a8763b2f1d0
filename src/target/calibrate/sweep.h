/* The two series of steps that calibrate the CPUs: the check of the counter, and the sweep. */
#ifndef TARGET_CALIBRATE_SWEEP_H
#define TARGET_CALIBRATE_SWEEP_H

#include "target/calibrate/rig.h"

/* A counter must see this much of the known traffic. */
#define MIN_SEEN_PPM 800000

struct counter_check {
    /* What it counted, of what was made: NOT_RECORDED where nothing was, or it has no channel. */
    uint64_t seen_ppm[LOAD_PATTERNS][CHANNELS];
};

/* With no counter, nothing is seen and nothing is missed. */
bool counter_check_run(struct rig *rig, bool quick, struct counter_check *check,
                       struct rtfit_error *error);
/* Fails, with the remedy, where the counter misses traffic that budgets rest on. */
bool counter_check_judge(const struct counter_check *check, const struct traffic_source *source,
                         struct rtfit_error *error);

/* The pattern of each curve. */
extern const enum load_pattern sweep_patterns[MAX_CURVES];

/* `disturbed`: other work had the CPUs for a part of it. */
bool sweep_run(struct rig *rig, bool quick, struct load_sweep *sweep, bool *disturbed,
               struct rtfit_error *error);

#endif
