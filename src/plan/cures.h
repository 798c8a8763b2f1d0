/* Changes to the system file that would cure a violation. Each is worked out, not guessed. */
#ifndef PLAN_CURES_H
#define PLAN_CURES_H

#include "plan/resources.h"

/* These add to the plan's last violation, and leave the levels as they find them. */

bool add_cure(struct plan *plan, struct rtfit_error *error, const char *format, ...) PRINTF_LIKE(3);

/* For a group that misses a deadline at any level. */
bool cure_deadline(struct plan *plan, struct resources *resources, struct group *group,
                   struct rtfit_error *error);

bool cure_saturation(struct plan *plan, struct resources *resources, struct rtfit_error *error);

#endif
