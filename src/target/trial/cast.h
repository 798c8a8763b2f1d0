/* What a trial runs, and where: worked out from the plan and its recordings. For this folder alone.
 */
#ifndef TARGET_TRIAL_CAST_H
#define TARGET_TRIAL_CAST_H

#include "target/jobs/watcher.h"
#include "target/regulator/hold.h"
#include "target/trial/trial.h"

#define NO_GROUP SIZE_MAX

/* CPUs that tasks tie together, or one best-effort CPU. Each has a counter and a hold of its own.
 */
struct group {
    cpu_set_t cpus;
    bool is_best_effort;
    /* The smallest budget first. */
    ARRAY_OF(struct cpu_regulation) budgets;
    struct counter counter;
    size_t member_count;
};

/* A task, or the best-effort command on one CPU. */
struct member {
    /* NULL for best effort. */
    const struct plan_task *task;
    /* The first of its recordings, or NULL. */
    struct recording *recording;
    struct word_list command;
    /* Borrowed, or NULL for the working directory. */
    const char *directory;
    /* What puts it behind its accelerator's gate. */
    struct word_list environment;
    cpu_set_t cpus;
    /* NO_GROUP for a task that runs on an accelerator alone. */
    size_t group;
    bool has_jobs;
    bool any_status;
    /* How many different priorities are above and below its own. */
    size_t levels_above;
    size_t levels_below;
};

/* Zero is empty. The tasks come first, in the plan's order. */
struct cast {
    ARRAY_OF(struct member) members;
    ARRAY_OF(struct group) groups;
    struct placement placement;
    enum regulator_method method;
};

/* Checks all that it can before anything runs. Release the cast whether or not this succeeds. */
bool cast_make(const struct plan *plan, const struct trial_options *options, struct cast *cast,
               struct rtfit_error *error);
void cast_release(struct cast *cast);

/* For messages. */
const char *member_name(const struct member *member);

/* The second half of cast_make. */
bool cast_add_groups(const struct plan *plan, struct cast *cast, struct rtfit_error *error);
/* Checks that every group can be regulated, and settles the one method for them all. */
bool cast_choose_method(struct cast *cast, struct rtfit_error *error);

#endif
