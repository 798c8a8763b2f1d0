#include "bandwidth/budget.h"

#include <string.h>

#include "base/number.h"
#include "base/units.h"

bool budget_parse(const char *text, struct budget *budget, struct rtfit_error *error)
{
    budget->in_events = strcasestr(text, "ev") != NULL;
    if (budget->in_events && !parse_events(text, &budget->amount, error))
        return false;
    if (!budget->in_events && !parse_bandwidth(text, &budget->amount, error)) {
        error_append(error, ", or as events in each period, like 3000ev");
        return false;
    }
    return budget->amount > 0 ||
           FAIL(error, "'%s' is zero, and under it nothing could run; give more, like 200MiB/s",
                text);
}

bool budget_to_events(struct budget budget, uint64_t period_ns, uint64_t event_bytes,
                      uint64_t *events, struct rtfit_error *error)
{
    if (budget.amount == 0) {
        *events = UNLIMITED_EVENTS;
        return true;
    }
    *events = budget.amount;
    if (!budget.in_events)
        *events = scale_u64(budget.amount, period_ns, NS_PER_S) / event_bytes;
    *events = min_u64(*events, INT64_MAX);
    return *events > 0 ||
           FAIL(error,
                "a budget of %s is less than one event of %s in each period of %s; give at least "
                "%s, or a longer --period",
                format_bandwidth(budget.amount).text, format_bytes(event_bytes).text,
                format_duration(period_ns).text,
                format_bandwidth(bandwidth_of(1, event_bytes, period_ns)).text);
}

uint64_t bandwidth_of(uint64_t events, uint64_t event_bytes, uint64_t duration_ns)
{
    if (events >= UNLIMITED_EVENTS || duration_ns == 0)
        return NOT_RECORDED;
    return min_u64(scale_u64(scale_u64(events, event_bytes, 1), NS_PER_S, duration_ns), INT64_MAX);
}
