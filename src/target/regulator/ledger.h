/*
 * The books of one budget: what is left of the period, and what was spent in those before.
 * Events past the budget are a debt that the next periods repay, so the mean always holds.
 */
#ifndef TARGET_REGULATOR_LEDGER_H
#define TARGET_REGULATOR_LEDGER_H

#include "bandwidth/budget.h"

/* Overshoots are tallied exactly up to twice this, and beyond to one part in it, rounding up. */
#define TALLY_STEPS 64
#define TALLY_BUCKETS (TALLY_STEPS * 59)

/* Zero is empty. */
struct period_tally {
    uint64_t periods;
    uint64_t stalled_periods;
    uint64_t events[CHANNELS];
    /* The most in any one period. */
    uint64_t peak_events[CHANNELS];
    /* How many of the periods that reached the budget went past it by each amount. */
    uint64_t overshoots[CHANNELS][TALLY_BUCKETS];
};

struct ledger {
    struct regulation regulation;
    uint64_t period_end_ns;
    /* The counter, at the start of the period and at the last update. */
    uint64_t at_start[CHANNELS];
    uint64_t counts[CHANNELS];
    uint64_t debt[CHANNELS];
    /* Events of this period that are not to be repaid. */
    uint64_t written_off[CHANNELS];
    bool stalled;
    struct period_tally tally;
};

/* The counter reads zero at `start_ns`. */
void ledger_open(struct ledger *ledger, const struct regulation *regulation, uint64_t start_ns);
/* Unless it reads this: what came before there was a budget is not charged to it. */
void ledger_start_from(struct ledger *ledger, const uint64_t counts[CHANNELS]);
/* Books the counter's totals, then starts a new period if this one has ended. */
void ledger_update(struct ledger *ledger, uint64_t now_ns, const uint64_t counts[CHANNELS]);
/*
 * Books the counter's totals, with what is new in them never to be repaid. Says whether that was
 * more than a sixteenth of a budget, which interrupts alone do not come to.
 */
bool ledger_write_off(struct ledger *ledger, const uint64_t counts[CHANNELS]);
/* Forgives the debt beyond so many periods' budgets, and says whether there was any. */
bool ledger_cap_debt(struct ledger *ledger, uint64_t periods);
/* Passes over periods in which nothing was watched, as if the events so far were all recent. */
void ledger_skip_to(struct ledger *ledger, uint64_t now_ns);
/* Books the last events and the unfinished period. */
void ledger_close(struct ledger *ledger, const uint64_t counts[CHANNELS]);

uint64_t ledger_left(const struct ledger *ledger, enum channel channel);
/* Whether the program must wait for the next period. If so, the period counts as stalled. */
bool ledger_calls_for_stall(struct ledger *ledger);

/* Far more than late alarms explain: a twentieth over the budget, and 100 periods' worth besides.
 */
bool is_far_over_budget(uint64_t events, uint64_t budget_events, uint64_t periods);

void tally_add(struct period_tally *sum, const struct period_tally *tally);
/* The overshoot that 99% of the periods that reached the budget stayed within. */
uint64_t tally_overshoot_p99(const struct period_tally *tally, enum channel channel);

#endif
