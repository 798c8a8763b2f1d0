/*
 * When a trial's releases begin and end. They begin together, once every task waits for its first.
 * They end after the duration, or else when the programs that have jobs have all ended.
 */
#ifndef TARGET_TRIAL_SCHEDULE_H
#define TARGET_TRIAL_SCHEDULE_H

#include "target/trial/actor.h"

/* Start it as {tasks, count, duration_ns}. A time is 0 until it is known. */
struct schedule {
    struct actor *tasks;
    size_t count;
    uint64_t duration_ns;
    uint64_t first_release_ns;
    uint64_t stop_ns;
};

/* Call it before the programs are released, and then every few milliseconds until it is true. */
bool schedule_is_over(struct schedule *schedule, uint64_t now_ns);

#endif
