/* Which way of regulating this machine and this user allow. */
#include "target/regulator/regulator.h"

#include "base/log.h"
#include "base/units.h"
#include "target/priority.h"

const char *regulator_method_name(enum regulator_method method)
{
    return method == METHOD_THROTTLE ? "throttle" : "signals";
}

bool throttle_is_possible(const struct counter *counter, int cpu, struct rtfit_error *error)
{
    struct meter meter;

    if (!realtime_is_allowed())
        return FAIL(error,
                    "SCHED_FIFO is denied; run as root or with CAP_SYS_NICE, or raise ulimit -r");
    bool ok = meter_open(&meter, counter, 0, cpu, error) &&
              counter->kind->open_alarm(&meter, READS, error);

    meter_close(&meter);
    return ok;
}

bool regulator_check(struct regulator_setup *setup, struct rtfit_error *why_not,
                     struct rtfit_error *error)
{
    const struct counter *counter = setup->counter;
    uint64_t period_ns = setup->regulation.period_ns;

    *why_not = (struct rtfit_error){0};
    if (!counter->kind)
        return FAIL(error, "a budget needs a counter, so --event cannot be none");
    if (counter->system_wide)
        return FAIL(error,
                    "%s counts the whole machine, so it cannot regulate a program; use an "
                    "event of the CPU",
                    counter->source.read_event);
    if (setup->regulation.events[WRITES] != UNLIMITED_EVENTS &&
        counter_channels(counter) < CHANNELS)
        return FAIL(error,
                    "%s has no counter of writes beside it, so --write-budget would do "
                    "nothing; name one with --write-event",
                    counter->source.read_event);
    if (period_ns < MIN_PERIOD_NS || period_ns > MAX_PERIOD_NS)
        return FAIL(error, "the regulator cannot keep a period of %s; give --period %s to %s",
                    format_duration(period_ns).text, format_duration(MIN_PERIOD_NS).text,
                    format_duration(MAX_PERIOD_NS).text);
    if (setup->method == METHOD_SIGNALS)
        return true;
    if (throttle_is_possible(counter, cpus_next(&setup->placement->measured, -1), why_not)) {
        *why_not = (struct rtfit_error){0};
        setup->method = METHOD_THROTTLE;
        return true;
    }
    if (setup->method == METHOD_THROTTLE)
        return FAIL(error, "cannot use a throttle thread: %s", why_not->message);
    setup->method = METHOD_SIGNALS;
    return true;
}

void regulator_warn_if_approximate(const struct regulator_setup *setup,
                                   const struct rtfit_error *why_not)
{
    if (setup->method == METHOD_SIGNALS)
        log_warning("the limit is approximate: rtfit polls the count and stalls with signals, so a "
                    "period can overshoot, and later ones repay it%s%s",
                    *why_not->message ? ". An exact one is not possible here: " : "",
                    why_not->message);
}
