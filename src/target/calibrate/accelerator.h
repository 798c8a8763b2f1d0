/* Measures the bandwidth at which an accelerator would fill DRAM, from a command that drives it. */
#ifndef TARGET_CALIBRATE_ACCELERATOR_H
#define TARGET_CALIBRATE_ACCELERATOR_H

#include "bandwidth/board.h"
#include "target/calibrate/gauge.h"

struct accelerator_trial {
    /* Ended by NULL. */
    char *const *command;
    /* What the accelerator reads and writes in one run of it, or 0 where the gauge counts that. */
    uint64_t traffic_bytes;
    struct gauge_options gauge;
    /* For the CPUs' load, where there are no busy cycles. The size may be 0. */
    const cpu_set_t *cpus;
    uint64_t buffer_bytes;
};

struct accelerator_result {
    enum calibration_method method;
    uint64_t bytes_per_s;
    uint64_t fills_bytes_per_s;
};

/* Runs the command two or three times. `cpu` is calibrated. */
bool accelerator_measure(const struct accelerator_trial *trial, const struct dram_model *cpu,
                         struct accelerator_result *result, struct rtfit_error *error);

#endif
