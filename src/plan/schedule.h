/* Tasks that run together: who shares what with whom, and who goes first. */
#ifndef PLAN_SCHEDULE_H
#define PLAN_SCHEDULE_H

#include "plan/system.h"

/* What one job takes under some budgets, with its margin. */
struct job_cost {
    /* With no other task. */
    uint64_t alone_ns;
    /* Beside others, apart from what they take themselves. */
    uint64_t shared_ns;
    /* Its length, and the stalls of its accelerator. */
    uint64_t work_ns;
    /* A period for each budget's worth of its events on CPUs. */
    uint64_t spending_ns;
    /* How long it can keep its accelerator from others: in all, and at a stretch. */
    uint64_t accelerator_ns;
    uint64_t command_ns;
    uint64_t commands;
};

struct indexes {
    size_t *items;
    size_t count;
    size_t capacity;
};

struct scheduled_task {
    const struct system_task *task;
    /* They are the task's, but for a trial of others. */
    uint64_t every_ns;
    uint64_t deadline_ns;
    struct job_cost cost;
    /* The other tasks on any of its CPUs, and on its accelerator. */
    struct indexes cpu_sharers;
    struct indexes accelerator_sharers;
    /*
     * The tasks ahead of it on its CPUs, those ahead of them on theirs, and so on. Then all others
     * that can spend a budget while one of these pauses. Both are empty where they tell nothing.
     */
    struct indexes chain;
    struct indexes spenders;
    /* NOT_RECORDED where there is no bound. */
    uint64_t response_ns;
};

/* Tasks that share no CPU or accelerator with any task outside. Zero has none. */
struct schedule {
    uint64_t period_ns;
    /* What the regulator takes of each period. */
    uint64_t regulator_ns;
    enum arbitration arbitration;
    ARRAY_OF(struct scheduled_task) tasks;
};

/* Tasks are added from the highest priority down. */
bool schedule_add(struct schedule *schedule, const struct system_task *task,
                  struct rtfit_error *error);
/* Once all are added. */
bool schedule_link(struct schedule *schedule, struct rtfit_error *error);
void schedule_release(struct schedule *schedule);

bool tasks_share_a_cpu(const struct system_task *a, const struct system_task *b);

/* A job that may leave one of its CPUs idle lets the tasks behind it spend that CPU's budget. */
static inline bool leaves_cpus(const struct scheduled_task *scheduled)
{
    const struct system_task *task = scheduled->task;

    return task->cpus.count > 1 || task->sleeps || task->evidence.sleeps;
}

/* It runs without a break whenever no task ahead of it does. */
static inline bool is_solid(const struct scheduled_task *scheduled)
{
    return !leaves_cpus(scheduled) && !scheduled->task->accelerator;
}

/* Of two with one priority, either may go first. */
static inline bool is_ahead(const struct scheduled_task *a, const struct scheduled_task *b)
{
    return a->task->priority >= b->task->priority;
}

#endif
