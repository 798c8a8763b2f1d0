/* How every command speaks of an accelerator's limit, and what passed a gate. */
#ifndef REPORT_ACCELERATOR_H
#define REPORT_ACCELERATOR_H

#include "bandwidth/accelerator_forecast.h"
#include "report/json.h"
#include "target/gate/gate.h"

/* {"bytes_per_s", "qos", "gate"}, of which one is null. */
json_t *json_accelerator_limit(const struct accelerator_limit *limit);

/* The result of `predict` for an accelerator. It logs its warnings too. */
bool report_accelerator_forecast(const struct accelerator_forecast *forecast, bool as_json,
                                 FILE *out, struct rtfit_error *error);

void print_gate(const struct gate_state *gate, FILE *out);
json_t *json_gate(const struct gate_state *gate);

#endif
