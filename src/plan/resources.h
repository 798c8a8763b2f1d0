/*
 * What a plan gives budgets to, and which of them are tied together by tasks. A resource's level is
 * a whole number that its hardware can express: events in a period for a CPU, steps of the rate for
 * QoS, and KiB/s for a gate.
 */
#ifndef PLAN_RESOURCES_H
#define PLAN_RESOURCES_H

#include "plan/demand.h"
#include "plan/fields.h"

/* A CPU's budget that nothing reaches. */
#define AMPLE_EVENTS (UINT64_C(1) << 40)

struct level_range {
    uint64_t lowest;
    uint64_t highest;
};

struct resource {
    /* NULL for a CPU. */
    const struct board_accelerator *accelerator;
    uint64_t cpu;
    /* Of the system's tasks. A best-effort CPU has none. */
    struct indexes tasks;
    struct level_range expressible;
    /* The same, or only the level that the system file gives. */
    struct level_range allowed;
    bool is_given;
    /* What its tasks use in the long run, in levels. */
    double mean;

    /* For a CPU whose writes are regulated: its write budget for each read. */
    uint64_t writes_per_read_ppm;
    /* For an accelerator. */
    struct limiter limiter;
    uint64_t weights[CHANNELS];
    /* For a gate: its table, and the most that its tasks' commands can move in a period. */
    struct charges charges;
    double ungated_bytes;

    uint64_t level;
    /* NOT_RECORDED until some level is found to meet the deadlines. */
    uint64_t smallest;
};

/* Tasks and resources that touch no others. */
struct group {
    struct schedule schedule;
    struct indexes resources;
    /* Some levels meet all its deadlines. */
    bool is_feasible;
};

struct resources {
    const struct system *system;
    uint64_t event_bytes;
    struct overhead overhead;
    bool has_overhead;
    /* CPUs by number, and then accelerators. */
    ARRAY_OF(struct resource) list;
    ARRAY_OF(struct group) groups;
    /* For each of the system's tasks. */
    struct demand *demands;
};

struct resource_name {
    char text[BOARD_NAME_SIZE];
};

/* "CPU 3", or the accelerator's own. */
struct resource_name resource_name(const struct resource *resource);

/* The system has its evidence. Release the resources whether or not this succeeds. */
bool resources_init(struct resources *resources, const struct system *system,
                    struct rtfit_error *error);
void resources_release(struct resources *resources);

/* Rounded down, but never out of what is allowed. */
uint64_t level_within_range(const struct resource *resource, double level);
uint64_t accelerator_bytes_per_s(const struct resource *accelerator, uint64_t level);
/* UNLIMITED_EVENTS where writes are not regulated. */
uint64_t write_budget_at(const struct resources *resources, const struct resource *cpu,
                         uint64_t level);
bool limit_at(const struct resources *resources, const struct resource *accelerator, uint64_t level,
              struct accelerator_limit *limit, struct rtfit_error *error);

static inline struct demand *demand_of(const struct resources *resources,
                                       const struct system_task *task)
{
    return &resources->demands[task - resources->system->tasks.items];
}

static inline struct resource *resource_in(const struct resources *resources,
                                           const struct group *group, size_t index)
{
    return &resources->list.items[group->resources.items[index]];
}

static inline bool task_uses(const struct system_task *task, const struct resource *resource)
{
    if (resource->accelerator)
        return task->accelerator == resource->accelerator;
    return cpu_numbers_contain(&task->cpus, resource->cpu);
}

#endif
