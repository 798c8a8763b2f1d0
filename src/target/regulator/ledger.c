#include "target/regulator/ledger.h"

#include <string.h>

#include "base/number.h"

static size_t bucket_of(uint64_t events)
{
    size_t shift = 0;

    while (events >> shift >= 2 * TALLY_STEPS)
        shift++;
    return shift * TALLY_STEPS + (events >> shift);
}

static uint64_t top_of_bucket(size_t bucket)
{
    size_t shift = excess_u64(bucket / TALLY_STEPS, 1);

    return ((uint64_t)(bucket - shift * TALLY_STEPS + 1) << shift) - 1;
}

void ledger_open(struct ledger *ledger, const struct regulation *regulation, uint64_t start_ns)
{
    memset(ledger, 0, sizeof(*ledger));
    ledger->regulation = *regulation;
    ledger->period_end_ns = start_ns + regulation->period_ns;
}

void ledger_start_from(struct ledger *ledger, const uint64_t counts[CHANNELS])
{
    memcpy(ledger->at_start, counts, sizeof(ledger->at_start));
    memcpy(ledger->counts, counts, sizeof(ledger->counts));
}

/* `periods` is more than one where the regulator woke late. */
static void close_period(struct ledger *ledger, uint64_t periods)
{
    struct period_tally *tally = &ledger->tally;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t budget = ledger->regulation.events[channel];
        uint64_t spent = ledger->counts[channel] - ledger->at_start[channel];

        tally->events[channel] += spent;
        tally->peak_events[channel] = max_u64(tally->peak_events[channel], spent);
        if (spent > 0 && ledger_left(ledger, channel) == 0)
            tally->overshoots[channel][bucket_of(excess_u64(spent, budget))]++;
        ledger->debt[channel] =
            excess_u64(ledger->debt[channel] + spent - ledger->written_off[channel],
                       scale_u64(budget, periods, 1));
        ledger->written_off[channel] = 0;
        ledger->at_start[channel] = ledger->counts[channel];
    }
    tally->periods += periods;
    tally->stalled_periods += ledger->stalled;
    ledger->stalled = false;
    ledger->period_end_ns += periods * ledger->regulation.period_ns;
}

static uint64_t periods_ended(const struct ledger *ledger, uint64_t now_ns)
{
    if (now_ns < ledger->period_end_ns)
        return 0;
    return 1 + (now_ns - ledger->period_end_ns) / ledger->regulation.period_ns;
}

void ledger_update(struct ledger *ledger, uint64_t now_ns, const uint64_t counts[CHANNELS])
{
    uint64_t periods = periods_ended(ledger, now_ns);

    for (enum channel channel = READS; channel < CHANNELS; channel++)
        ledger->counts[channel] = max_u64(ledger->counts[channel], counts[channel]);
    if (periods > 0)
        close_period(ledger, periods);
}

bool ledger_write_off(struct ledger *ledger, const uint64_t counts[CHANNELS])
{
    bool notable = false;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t events = excess_u64(counts[channel], ledger->counts[channel]);

        ledger->counts[channel] += events;
        ledger->written_off[channel] += events;
        notable |= events > ledger->regulation.events[channel] / 16;
    }
    return notable;
}

bool ledger_cap_debt(struct ledger *ledger, uint64_t periods)
{
    bool forgave = false;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t most = scale_u64(ledger->regulation.events[channel], periods, 1);

        forgave |= ledger->debt[channel] > most;
        ledger->debt[channel] = min_u64(ledger->debt[channel], most);
    }
    return forgave;
}

void ledger_skip_to(struct ledger *ledger, uint64_t now_ns)
{
    ledger->period_end_ns += periods_ended(ledger, now_ns) * ledger->regulation.period_ns;
}

void ledger_close(struct ledger *ledger, const uint64_t counts[CHANNELS])
{
    ledger_update(ledger, ledger->period_end_ns, counts);
}

uint64_t ledger_left(const struct ledger *ledger, enum channel channel)
{
    uint64_t spent = ledger->counts[channel] - ledger->at_start[channel];

    return excess_u64(ledger->regulation.events[channel], ledger->debt[channel] + spent);
}

bool ledger_calls_for_stall(struct ledger *ledger)
{
    bool spent = ledger_left(ledger, READS) == 0 || ledger_left(ledger, WRITES) == 0;

    ledger->stalled |= spent;
    return spent;
}

bool is_far_over_budget(uint64_t events, uint64_t budget_events, uint64_t periods)
{
    return events / max_u64(budget_events, 1) > periods + periods / 20 + 100;
}

void tally_add(struct period_tally *sum, const struct period_tally *tally)
{
    sum->periods += tally->periods;
    sum->stalled_periods += tally->stalled_periods;
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        sum->events[channel] += tally->events[channel];
        sum->peak_events[channel] = max_u64(sum->peak_events[channel], tally->peak_events[channel]);
        for (size_t bucket = 0; bucket < TALLY_BUCKETS; bucket++)
            sum->overshoots[channel][bucket] += tally->overshoots[channel][bucket];
    }
}

uint64_t tally_overshoot_p99(const struct period_tally *tally, enum channel channel)
{
    const uint64_t *overshoots = tally->overshoots[channel];
    uint64_t periods = 0;
    size_t bucket = 0;

    for (size_t i = 0; i < TALLY_BUCKETS; i++)
        periods += overshoots[i];
    for (uint64_t within = overshoots[0]; within < periods - periods / 100;)
        within += overshoots[++bucket];
    return top_of_bucket(bucket);
}
