/* Between a world and the planner: its system file and recordings, and its plan's settings. */
#ifndef PLAN_WORLD_SYSTEM_H
#define PLAN_WORLD_SYSTEM_H

#include "plan/simulator.h"
#include "plan/system.h"

/* Writes world.yaml, reads it, and samples the runs. Release the system either way. */
bool system_of_world(const struct world *world, uint64_t *seed, struct system *system,
                     struct rtfit_error *error);

struct enforced enforced_by(const struct plan *plan);

/* The longest responses, in ticks, of that many histories. */
void observe(const struct world *world, const struct enforced *enforced, uint64_t *seed,
             unsigned histories, unsigned longest[WORLD_TASKS]);

#endif
