/* The result of `apply`, of its dry run, of --status and of --restore. */
#ifndef REPORT_APPLY_H
#define REPORT_APPLY_H

#include <stdio.h>

#include "target/apply/status.h"

bool report_apply(const struct apply_result *result, bool as_json, FILE *out,
                  struct rtfit_error *error);

#endif
