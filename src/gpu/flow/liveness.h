/* The inside of a liveness analysis, shared by its two halves. */
#ifndef GPU_FLOW_LIVENESS_H
#define GPU_FLOW_LIVENESS_H

#include <rtfit/liveness.h>

#include "gpu/flow/flow.h"
#include "gpu/flow/register_set.h"

struct effects {
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;
};

struct rtfit_liveness {
    const struct rtfit_flow *flow;
    /* For each instruction. */
    struct effects *effects;
    struct rtfit_liveness_point *points;
    /* All that may hold a value while the function runs. */
    struct rtfit_sass_registers existing;
    /* The registers of the whole warp that are live or pending anywhere. */
    struct rtfit_sass_registers shared;
};

/* Each fills its part of the points. */
bool liveness_find_live(struct rtfit_liveness *liveness, struct rtfit_error *error);
bool liveness_find_pending(struct rtfit_liveness *liveness, struct rtfit_error *error);

#endif
