/* Putting a plan in force whole or not at all, and undoing that (docs/apply.md). */
#ifndef TARGET_APPLY_TRANSACTION_H
#define TARGET_APPLY_TRANSACTION_H

#include "target/apply/status.h"

/* A failure has undone every step, or says which it could not. Release the result either way. */
bool apply_plan(const struct apply_request *request, struct apply_result *result,
                struct rtfit_error *error);

/* The result's steps are those that were undone, or in a dry run would be. */
bool apply_restore(const char *state, bool dry_run, struct apply_result *result,
                   struct rtfit_error *error);

#endif
