/* Calibrates this machine's CPUs, an accelerator or both into a board (docs/calibrate.md). */
#ifndef TARGET_CALIBRATE_CALIBRATE_H
#define TARGET_CALIBRATE_CALIBRATE_H

#include "target/calibrate/accelerator.h"
#include "target/calibrate/sweep.h"

/* NULL and 0 are "not given". */
struct accelerator_request {
    const char *name;
    enum board_control control;
    struct board_qos qos;
    /* Entered, or else measured from the command, whose traffic is given or counted. */
    uint64_t fills_bytes_per_s;
    char *const *command;
    uint64_t traffic_bytes;
    const char *event;
    const char *write_event;
};

struct calibrate_request {
    const char *output_path;
    /* What is not measured comes from this board, or else from an earlier output. */
    const char *base;
    const char *cpus;
    uint64_t buffer_bytes;
    bool quick;
    struct gauge_options gauge;
    struct accelerator_request accelerator;
};

struct calibrated {
    struct board board;
    /* If not, the board had its CPUs' figures already, and the next five say nothing. */
    bool swept;
    struct traffic_source counter;
    struct counter_check check;
    struct load_sweep sweep;
    struct dram_fit fit;
    /* It failed because the counter does not see the known traffic. */
    bool counter_is_blind;
    /* In `board`, or NULL. */
    const struct board_accelerator *accelerator;
    struct accelerator_result measured;
};

/* Writes the board only when all has gone well, and keeps an earlier one as NAME.old. */
bool calibrate(const struct calibrate_request *request, struct calibrated *result,
               struct rtfit_error *error);

#endif
