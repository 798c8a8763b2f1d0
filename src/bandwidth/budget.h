/* Budgets as users give them, and the regulation that they stand for. */
#ifndef BANDWIDTH_BUDGET_H
#define BANDWIDTH_BUDGET_H

#include <stdint.h>

#include "base/clock.h"
#include "base/error.h"

#define DEFAULT_PERIOD_NS NS_PER_MS
/* More than any run has, and small enough to add to any count. */
#define UNLIMITED_EVENTS (UINT64_C(1) << 63)

enum channel {
    READS,
    WRITES,
    CHANNELS,
};

/* A bandwidth, or events in each period. Zero is "not given". */
struct budget {
    uint64_t amount;
    bool in_events;
};

/* A CPU may cause this many events in each period. At the last it stalls until the period ends. */
struct regulation {
    uint64_t period_ns;
    uint64_t events[CHANNELS];
};

/* What the regulator itself takes from each period. */
struct overhead {
    uint64_t time_ns;
    uint64_t events;
};

/* "200MiB/s" or "3000ev". */
bool budget_parse(const char *text, struct budget *budget, struct rtfit_error *error);

/* Rounds down to whole events, and refuses less than one. A budget not given is unlimited. */
bool budget_to_events(struct budget budget, uint64_t period_ns, uint64_t event_bytes,
                      uint64_t *events, struct rtfit_error *error);

/* NOT_RECORDED where `events` is, or is unlimited. */
uint64_t bandwidth_of(uint64_t events, uint64_t event_bytes, uint64_t duration_ns);

#endif
