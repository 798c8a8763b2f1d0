/* One run of the whole cast, from its start to its books. For this folder alone. */
#ifndef TARGET_TRIAL_ROUND_H
#define TARGET_TRIAL_ROUND_H

#include "target/trial/cast.h"

/* Adds to `outcome`, whose `budgets` says whether to hold the groups. Leaves nothing running. */
bool round_run(struct cast *cast, const struct trial_options *options,
               struct trial_outcome *outcome, struct rtfit_error *error);

#endif
