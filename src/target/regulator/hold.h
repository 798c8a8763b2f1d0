/* Budgets on what is already running: some programs, or whole CPUs (docs/run.md). */
#ifndef TARGET_REGULATOR_HOLD_H
#define TARGET_REGULATOR_HOLD_H

#include "base/array.h"
#include "target/process_tree.h"
#include "target/regulator/regulator.h"

struct cpu_regulation {
    int cpu;
    struct regulation regulation;
};

/* It borrows everything. */
struct hold_setup {
    /* One that is `in_run` counts the programs that were started with it, on `cpus` alone. */
    const struct counter *counter;
    /* METHOD_THROTTLE, or for programs METHOD_SIGNALS, where all share the first budget. */
    enum regulator_method method;
    /* A program that goes to a CPU that is not here has the smallest of these budgets there. */
    const struct cpu_regulation *cpus;
    size_t cpu_count;
    /* Each with its descendants. With none, the budgets are for all that runs on the CPUs. */
    const struct process_list *programs;
};

/* Of one CPU, since the hold began. */
struct hold_progress {
    int cpu;
    uint64_t periods;
    uint64_t stalled_periods;
    uint64_t unheld_periods;
    uint64_t events[CHANNELS];
    uint64_t budget_events[CHANNELS];
    /* When its thread last ran, or 0 if it has not had to. */
    uint64_t updated_ns;
};

struct hold;

/* Checks that each program can be held, and gives the CPUs that their threads may use. */
bool hold_check_programs(const struct process_list *programs, cpu_set_t *cpus,
                         struct rtfit_error *error);
/* Whether the counter can count what rtfit did not start. */
bool hold_check_counter(const struct counter *counter, bool whole_cpus, struct rtfit_error *error);

/* The budgets are in force when this returns. End the hold whether or not it succeeds. */
bool hold_begin(const struct hold_setup *setup, struct hold **hold, struct rtfit_error *error);
/*
 * Returns at the deadline, or with `over` set once an interrupt is caught or the programs have
 * ended. Fails as soon as a budget may not be in force.
 */
bool hold_watch(struct hold *hold, uint64_t deadline_ns, bool *over, struct rtfit_error *error);
/* False past the last lane. */
bool hold_progress(const struct hold *hold, size_t index, struct hold_progress *progress);
/* Lifts the budgets and frees the hold. Where `run` is given, it checks and fills in the books. */
bool hold_end(struct hold *hold, struct regulated_run *run, struct rtfit_error *error);

#endif
