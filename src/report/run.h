/* The result of `run`. */
#ifndef REPORT_RUN_H
#define REPORT_RUN_H

#include <stdio.h>

#include "target/gate/gate.h"
#include "target/regulator/regulator.h"

/* Logs each way in which the limit did less, or other, than was asked. */
void warn_of_run(const struct regulator_setup *setup, const struct regulated_run *run);

/* Of a program that had a gate and no other limit. */
bool report_gated_run(const struct gate_state *gate, int status, bool as_json, FILE *out,
                      struct rtfit_error *error);
/* `gate` may be NULL. */
bool report_run(const struct regulator_setup *setup, const struct regulated_run *run,
                const struct gate_state *gate, int status, bool as_json, FILE *out,
                struct rtfit_error *error);

#endif
