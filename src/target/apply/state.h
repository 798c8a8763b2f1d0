/* The folder that holds the journal, and the lock that lets one rtfit at a time change things. */
#ifndef TARGET_APPLY_STATE_H
#define TARGET_APPLY_STATE_H

#include "base/path.h"

#define DEFAULT_STATE_FOLDER "/run/rtfit"

struct apply_places {
    /* As struct apply_request has them. */
    struct path root;
    struct path state;
};

/* Either may be NULL. It makes nothing. */
bool places_resolve(const char *root, const char *state, struct apply_places *places,
                    struct rtfit_error *error);

/*
 * Makes the folder if need be, and locks it until `fd` and its copies are closed. Commands inherit
 * it, so that one that outlives a killed rtfit has ended before anything is undone.
 */
bool state_lock(const char *state, int *fd, struct rtfit_error *error);
/* Whether an rtfit holds the lock now. */
bool state_is_locked(const char *state);

#endif
