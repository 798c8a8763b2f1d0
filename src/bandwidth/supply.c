#include "bandwidth/supply.h"

#include "base/units.h"

bool supply_of(const struct regulation *regulation, struct overhead overhead, struct supply *supply,
               struct rtfit_error *error)
{
    if (overhead.time_ns >= regulation->period_ns)
        return FAIL(error, "the regulator takes %s of each period of %s; give a longer --period",
                    format_duration(overhead.time_ns).text,
                    format_duration(regulation->period_ns).text);
    if (overhead.events >= regulation->events[READS])
        return FAIL(error,
                    "the regulator takes %s of the %s events in each period; give a larger "
                    "budget",
                    format_count(overhead.events).text,
                    format_count(regulation->events[READS]).text);
    *supply = (struct supply){
        .period_ns = regulation->period_ns,
        .progress_ns = regulation->period_ns - overhead.time_ns,
        .events = {regulation->events[READS] - overhead.events, regulation->events[WRITES]},
    };
    return true;
}
