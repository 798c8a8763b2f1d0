/* The result of `verify PLAN`. */
#ifndef REPORT_TRIAL_H
#define REPORT_TRIAL_H

#include "report/json.h"
#include "target/trial/trial.h"

/* Of what makes the trial weaker evidence than it looks. */
void warn_of_trial(const struct trial_outcome *outcome);

bool report_trial(const struct trial_outcome *outcome, bool as_json, FILE *out,
                  struct rtfit_error *error);

#endif
