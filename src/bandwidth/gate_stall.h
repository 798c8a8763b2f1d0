/*
 * How much longer a run takes behind a launch gate. A command passes once the bucket is out of
 * debt, and is then charged in full, so it is the next command that waits for a large one.
 */
#ifndef BANDWIDTH_GATE_STALL_H
#define BANDWIDTH_GATE_STALL_H

#include "bandwidth/accelerator.h"
#include "recording/commands.h"

struct gated_run {
    /* Borrowed: the commands, and the charge of each. */
    const struct commands *commands;
    const uint64_t *charges;
    /* The largest charge that the work before the run can have left unpaid. */
    uint64_t debt_bytes;
};

double gate_cost_ns(const struct gate_setting *gate, uint64_t bytes);

/* From a full bucket. It is no bound. */
double gate_typical_stall(const struct accelerator_limit *limit, const struct gated_run *run);
/* From the debt, where the commands reach the gate in their recorded order. */
double gate_worst_stall(const struct accelerator_limit *limit, const struct gated_run *run);
/* In any order, and where no time that passes pays for any of them. */
double gate_starved_stall(const struct accelerator_limit *limit, const struct gated_run *run);

#endif
