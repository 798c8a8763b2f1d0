/* The result of `verify PLAN`. */
#ifndef REPORT_TRIAL_H
#define REPORT_TRIAL_H

#include "report/json.h"
#include "target/trial/trial.h"

/* Of what makes the trial weaker evidence than it looks. */
void warn_of_trial(const struct trial_outcome *outcome);

bool print_trial(const struct trial_outcome *outcome, FILE *out, struct rtfit_error *error);
/* NULL where memory ran out. */
json_t *json_trial(const struct trial_outcome *outcome);

#endif
