/* How every command speaks of traffic: its evidence, and budgets. */
#ifndef REPORT_TRAFFIC_H
#define REPORT_TRAFFIC_H

#include "base/units.h"
#include "recording/traffic.h"
#include "report/json.h"

/* One line: what was counted, and what that is evidence of. */
void print_evidence(const struct traffic_source *source, FILE *out);
/* Adds evidence, emulated, event, write_event and event_bytes to `object`, taking it. */
json_t *json_with_evidence(json_t *object, const struct traffic_source *source);
/* What a verdict that rests on `source` must add, with a leading space, or "". */
const char *verdict_caveat(const struct traffic_source *source);

/* "3,000ev (183.1 MiB/s)". */
struct formatted format_budget(uint64_t events, uint64_t event_bytes, uint64_t period_ns);
/* Null for an unlimited one. */
json_t *json_budget(uint64_t events);

/* "12.5%", with a sign if `with_sign`. */
struct formatted format_share(double part, double whole, bool with_sign);

#endif
