/* Runs a program under a budget, on a stock kernel (docs/run.md). */
#ifndef TARGET_REGULATOR_REGULATOR_H
#define TARGET_REGULATOR_REGULATOR_H

#include "target/counter/counter.h"
#include "target/cpus.h"

#define MIN_PERIOD_NS (100 * NS_PER_US)
#define MAX_PERIOD_NS NS_PER_S

enum regulator_method {
    /* A real-time thread on each CPU. It is exact, and needs privilege. */
    METHOD_THROTTLE,
    /* Polling and signals. It is approximate. */
    METHOD_SIGNALS,
    /* For a request only: the first of those that is allowed. */
    METHOD_BEST,
};

struct regulator_setup {
    struct counter *counter;
    const struct placement *placement;
    struct regulation regulation;
    enum regulator_method method;
    /* An interrupt goes on to the program, instead of ending the run. */
    bool forwards_interrupts;
};

struct regulated_run {
    int wait_status;
    /* The errno that kept the program from starting, when that is why the run failed. */
    int start_error;
    uint64_t start_ns;
    uint64_t wall_ns;
    /* Summed over the CPUs that the program used. */
    uint64_t periods;
    uint64_t stalled_periods;
    /* Of those, the ones that a throttle thread had to make with signals. */
    uint64_t parked_periods;
    /* Those in which a whole CPU had to be let go, and went past its budget. */
    uint64_t unheld_periods;
    uint64_t events[CHANNELS];
    uint64_t peak_events[CHANNELS];
    uint64_t overshoot_p99_events[CHANNELS];
    /* Each had the budget. With signals, they shared one. */
    cpu_set_t cpus;
};

const char *regulator_method_name(enum regulator_method method);

/* Whether a throttle thread could hold `counter` on `cpu`. The error has the remedy. */
bool throttle_is_possible(const struct counter *counter, int cpu, struct rtfit_error *error);

/* Checks the setup and settles its method. Where it falls back on signals, `why_not` says why. */
bool regulator_check(struct regulator_setup *setup, struct rtfit_error *why_not,
                     struct rtfit_error *error);

void regulator_warn_if_approximate(const struct regulator_setup *setup,
                                   const struct rtfit_error *why_not);

/* For a checked setup. Fails wherever the budget may not have been in force throughout. */
bool regulator_run(const struct regulator_setup *setup, struct launch *launch,
                   struct regulated_run *run, struct rtfit_error *error);

#endif
