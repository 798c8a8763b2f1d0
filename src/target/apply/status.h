/* What is in force now, by the journal and by reading each limit back. It changes nothing. */
#ifndef TARGET_APPLY_STATUS_H
#define TARGET_APPLY_STATUS_H

#include "target/apply/journal.h"

enum apply_state {
    APPLY_NOTHING,
    APPLY_IN_FORCE,
    /* A limit is no longer as it was set. */
    APPLY_BROKEN,
    /* An apply or a restore is under way. */
    APPLY_BUSY,
    /* One was cut short, and has not been undone. */
    APPLY_INTERRUPTED,
    /* What `apply` itself may end with. */
    APPLY_DRY_RUN,
    APPLY_RESTORED,
};

/* Release the journal's change. */
struct apply_result {
    enum apply_state state;
    struct journal journal;
};

/* As JSON has it. */
const char *apply_state_name(enum apply_state state);

/* Sets the state and the remark of each limit. */
void limits_read_back(struct change *change);

bool apply_status(const char *state, struct apply_result *result, struct rtfit_error *error);

/* Whether all of this plan is in force, on whole CPUs. `state` may be NULL for the usual folder. */
bool apply_is_in_force(const struct plan *plan, const char *state);

#endif
