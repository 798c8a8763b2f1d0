/* One member of the cast while it runs. For this folder alone. */
#ifndef TARGET_TRIAL_ACTOR_H
#define TARGET_TRIAL_ACTOR_H

#include "target/sampler.h"
#include "target/trial/cast.h"
#include "target/trial/releaser.h"

/* Zero is an actor that was never prepared, which may be closed. */
struct actor {
    const struct member *member;
    struct launch launch;
    struct releaser releaser;
    struct program program;
    /* These two are open for a task alone, and the second where its count is its own. */
    struct job_watcher watcher;
    struct sampler sampler;
    bool is_sampled;
};

/* Creates its process, on its CPUs and held before exec. `counter` may be NULL. */
bool actor_prepare(struct actor *actor, const struct cast *cast, const struct member *member,
                   struct counter *counter, uint64_t warmup_runs, struct rtfit_error *error);
/* Gives a task its priority. Returns whether that is a real-time one. */
bool actor_set_priority(const struct actor *actor);

/* Of a task. */
struct job_segment *actor_segment(const struct actor *actor);

/* Fails if it could not start, or has ended badly. */
bool actor_check(const struct actor *actor, struct rtfit_error *error);

void actor_close(struct actor *actor);

#endif
