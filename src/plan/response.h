/*
 * Response times under fixed priorities and budgets. docs/plan-method.md has the argument.
 * Every time grows with every cost, so costs that are too low give times that are too low.
 */
#ifndef PLAN_RESPONSE_H
#define PLAN_RESPONSE_H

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
void schedule_release(struct schedule *schedule);

/* Whether every task meets its deadline at the costs that are set. If not, no response is valid. */
bool schedule_holds(struct schedule *schedule);
/* Sets every response, however far beyond its deadline. */
void schedule_respond(struct schedule *schedule);

bool tasks_share_a_cpu(const struct system_task *a, const struct system_task *b);

#endif
