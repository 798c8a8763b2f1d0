/* The gate that a plan asks for. */
#ifndef TARGET_GATE_PLANNED_H
#define TARGET_GATE_PLANNED_H

#include "base/path.h"
#include "plan/plan.h"
#include "target/gate/gate.h"

static inline bool accelerator_is_gated(const struct plan_accelerator *accelerator)
{
    return accelerator->control == CONTROL_CUDA_GATE || accelerator->control == CONTROL_OPENCL_GATE;
}

/* Takes the charges from its tasks' recordings. Free their items whether or not this succeeds. */
bool gate_state_of_plan(const struct plan *plan, const struct plan_accelerator *accelerator,
                        struct gate_state *state, struct rtfit_error *error);

/* Where its file is in `folder`. */
bool gate_path_of_plan(const struct plan *plan, const struct plan_accelerator *accelerator,
                       const char *folder, struct path *path, struct rtfit_error *error);

#endif
