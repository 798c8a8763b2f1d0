/* A trial of a plan: its tasks run together, as planned, and every job is timed (docs/jobs.md). */
#ifndef TARGET_TRIAL_TRIAL_H
#define TARGET_TRIAL_TRIAL_H

#include "plan/plan.h"
#include "recording/traffic.h"

struct trial_options {
    /* How often the whole system is started. */
    uint64_t runs;
    /* For a task with no jobs: runs of its process before the first release. */
    uint64_t warmup_runs;
    /* No job is released after this long. 0 lets the programs end by themselves. */
    uint64_t duration_ns;
    bool no_budgets;
    bool no_best_effort;
    /* Where `rtfit apply` keeps its state, or NULL for the default. */
    const char *state_folder;
};

enum trial_budgets {
    BUDGETS_NONE,
    BUDGETS_THROTTLE,
    BUDGETS_SIGNALS,
    /* `rtfit apply` had put them in force already. */
    BUDGETS_APPLIED,
};

struct task_outcome {
    const struct plan_task *task;
    /* Its program has jobs. Otherwise each job was a process. */
    bool has_jobs;
    /* From each job's release to its end. Once the trial is over they are sorted, and there is one.
     */
    ARRAY_OF(uint64_t) responses_ns;
    uint64_t median_ns;
    uint64_t longest_ns;
    uint64_t deadline_misses;
    /* Jobs that took longer than the plan's response time, or NOT_RECORDED where it has none. */
    uint64_t over_bound;
    /* Jobs that surely read more than any recorded one. Both may be NOT_RECORDED. */
    uint64_t over_envelope;
    uint64_t most_reads;
    /* Jobs that began less than a period after the one before. */
    uint64_t early_jobs;
    /* What has been said of its markers, of enum run_flag. */
    uint64_t warned_flags;
};

/* A CPU under this trial's own regulator. */
struct cpu_outcome {
    const struct plan_cpu *cpu;
    uint64_t event_bytes;
    uint64_t reads;
    uint64_t periods;
    uint64_t stalled_periods;
    uint64_t unheld_periods;
};

struct accelerator_outcome {
    const struct plan_accelerator *accelerator;
    bool is_limited;
    /* Of its gate, or NOT_RECORDED. */
    uint64_t commands;
    uint64_t delayed_commands;
    uint64_t charged_bytes;
};

struct trial_outcome {
    const struct plan *plan;
    /* One for each task of the plan, in its order. */
    struct task_outcome *tasks;
    ARRAY_OF(struct cpu_outcome) cpus;
    /* One for each of the plan's. */
    ARRAY_OF(struct accelerator_outcome) accelerators;
    /* What counted the tasks' traffic. */
    struct traffic_source source;
    enum trial_budgets budgets;
    /* The tasks ran under SCHED_FIFO. Otherwise nice values stood in. */
    bool is_realtime;
    bool ran_best_effort;
    /* From the first release to the last end, and to the end of the first task to run out of jobs.
     */
    uint64_t wall_ns;
    uint64_t together_ns;
};

/* Release the outcome, which borrows the plan, whether or not this succeeds. */
bool trial_run(const struct plan *plan, const struct trial_options *options,
               struct trial_outcome *outcome, struct rtfit_error *error);
void trial_outcome_release(struct trial_outcome *outcome);

uint64_t trial_deadline_misses(const struct trial_outcome *outcome);

#endif
