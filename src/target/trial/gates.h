/* The launch gates of a trial: its own, or those that `rtfit apply` made. For this folder alone. */
#ifndef TARGET_TRIAL_GATES_H
#define TARGET_TRIAL_GATES_H

#include "target/gate/planned.h"
#include "target/trial/cast.h"

struct trial_gate {
    const struct plan_accelerator *accelerator;
    struct path path;
    struct gate_counts before;
};

/* Zero is none. */
struct trial_gates {
    ARRAY_OF(struct trial_gate) all;
    /* Where its own are, or "". */
    char folder[PATH_MAX / 2];
};

/* Puts the cast's tasks behind their gates. Close the gates whether or not this succeeds. */
bool trial_gates_open(struct trial_gates *gates, const struct trial_options *options,
                      struct cast *cast, struct trial_outcome *outcome, struct rtfit_error *error);
/* Adds what passed each to the outcome. */
bool trial_gates_read(const struct trial_gates *gates, struct trial_outcome *outcome,
                      struct rtfit_error *error);
void trial_gates_close(struct trial_gates *gates);

#endif
