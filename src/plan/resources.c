#include "plan/resources.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "plan/command_peak.h"
#include "plan/evidence.h"

#define GATE_STEP_BYTES_PER_S 1024
#define MAX_WRITES_PER_READ 10000.0
#define MAX_WEIGHT 1e18

uint64_t write_budget_at(const struct resources *resources, const struct resource *cpu,
                         uint64_t level)
{
    if (!resources->system->regulate_writes)
        return UNLIMITED_EVENTS;
    level = excess_u64(level, resources->overhead.events);
    return max_u64(min_u64(scale_up_u64(level, cpu->writes_per_read_ppm, WHOLE_PPM), INT64_MAX), 1);
}

static uint64_t bandwidth_at(const struct limiter *limiter, uint64_t level)
{
    return limiter->kind == LIMIT_QOS ? qos_bandwidth(limiter, level)
                                      : level * GATE_STEP_BYTES_PER_S;
}

uint64_t level_within_range(const struct resource *resource, double level)
{
    return max_u64(resource->allowed.lowest,
                   (uint64_t)fmin(level, (double)resource->allowed.highest));
}

uint64_t accelerator_bytes_per_s(const struct resource *accelerator, uint64_t level)
{
    return bandwidth_at(&accelerator->limiter, level);
}

struct resource_name resource_name(const struct resource *resource)
{
    struct resource_name name;

    if (resource->accelerator)
        text_copy(name.text, sizeof(name.text), resource->accelerator->name);
    else
        snprintf(name.text, sizeof(name.text), "CPU %" PRIu64, resource->cpu);
    return name;
}

bool limit_at(const struct resources *resources, const struct resource *accelerator, uint64_t level,
              struct accelerator_limit *limit, struct rtfit_error *error)
{
    const struct limiter *limiter = &accelerator->limiter;

    return accelerator_limit_within(
        limiter, max_u64(bandwidth_at(limiter, level), limiter_least_budget(limiter)),
        accelerator->weights, resources->system->period_ns, limit, error);
}

static bool settle_terms(struct resources *resources, struct rtfit_error *error)
{
    const struct system *system = resources->system;
    const struct system_task *first = first_cpu_task(system);

    resources->event_bytes =
        system->board.line_bytes ? system->board.line_bytes : DEFAULT_EVENT_BYTES;
    if (first)
        resources->event_bytes = first->evidence.workload.source.event_bytes;
    resources->overhead = system->board.overhead;
    resources->has_overhead = system->board.has_overhead;
    for (size_t i = 0; !system->board.has_overhead && i < system->tasks.count; i++) {
        const struct workload *workload = &system->tasks.items[i].evidence.workload;

        if (system->tasks.items[i].cpus.count == 0 || !workload->has_overhead)
            continue;
        resources->has_overhead = true;
        resources->overhead.time_ns =
            max_u64(resources->overhead.time_ns, workload->overhead.time_ns);
    }
    if (resources->overhead.events >= AMPLE_EVENTS)
        return FAIL(error,
                    "%s:%zu: the regulator's events leave no budget; calibrate the board again",
                    system->board.file, system->board.line);
    return resources->overhead.time_ns < system->period_ns ||
           FAIL_IN(place_of(&system->tree, "period"), error,
                   "the regulator takes %s of each period of %s; give a longer period",
                   format_duration(resources->overhead.time_ns).text,
                   format_duration(system->period_ns).text);
}

/* Adds it if anything runs there. */
static bool add_resource(struct resources *resources, struct resource resource,
                         struct rtfit_error *error)
{
    const struct system *system = resources->system;
    bool ok = true;

    resource.smallest = NOT_RECORDED;
    resource.writes_per_read_ppm = system->board.cpu.writes_per_read_ppm;
    for (size_t i = 0; ok && i < system->tasks.count; i++)
        ok =
            !task_uses(&system->tasks.items[i], &resource) || ARRAY_PUSH(&resource.tasks, i, error);
    if (ok && resource.tasks.count == 0 &&
        (resource.accelerator || !cpu_numbers_contain(&system->best_effort.cpus, resource.cpu)))
        return true;
    if (ok && ARRAY_PUSH(&resources->list, resource, error))
        return true;
    free(resource.tasks.items);
    return false;
}

static bool list_resources(struct resources *resources, struct rtfit_error *error)
{
    const struct board *board = &resources->system->board;
    struct resource cpu = {.expressible = {resources->overhead.events + 1, AMPLE_EVENTS}};

    for (cpu.cpu = 0; cpu.cpu < PLAN_MAX_CPUS; cpu.cpu++) {
        if (!add_resource(resources, cpu, error))
            return false;
    }
    for (size_t i = 0; i < board->accelerator_count; i++) {
        if (!add_resource(resources, (struct resource){&board->accelerators[i]}, error))
            return false;
    }
    return true;
}

static bool init_demand(struct resources *resources, const struct system_task *task,
                        const struct resource *accelerator, struct rtfit_error *error)
{
    bool gated = accelerator && accelerator->limiter.kind == LIMIT_GATE;

    if (demand_init(demand_of(resources, task), resources->system, task, resources->overhead,
                    accelerator ? &accelerator->limiter : NULL,
                    gated && accelerator->charges.count > 0 ? &accelerator->charges : NULL, error))
        return true;
    yaml_place(place_of(task->place, "recordings"), error);
    return false;
}

static bool add_to_gate(const struct system *system, struct resource *gate,
                        const struct system_task *task, struct rtfit_error *error)
{
    const struct workload *workload = &task->evidence.workload;
    /* A period can hold the end of one job and the start of the next, or all that are overdue. */
    uint64_t jobs = divide_up(system->period_ns + task->deadline_ns, task->every_ns);
    double most = 0;

    for (size_t i = 0; i < workload->commands.count; i++)
        most = fmax(most, most_command_bytes_in_period(&workload->commands.items[i], jobs,
                                                       system->period_ns));
    gate->ungated_bytes += most;
    /* Without commands, the demand says what is missing. */
    if (workload->every_command.count == 0 ||
        (phased_check_gate(&system->board, gate->accelerator, workload, error) &&
         charges_add_workload(&gate->charges, workload, error)))
        return true;
    yaml_place(place_of(task->place, "recordings"), error);
    return false;
}

static bool init_accelerator(struct resources *resources, struct resource *resource,
                             struct rtfit_error *error)
{
    const struct system_task *tasks = resources->system->tasks.items;
    const struct limiter *limiter = &resource->limiter;
    double rates[CHANNELS] = {0};

    if (!limiter_of_board(&resources->system->board, resource->accelerator, &resource->limiter,
                          error))
        return false;
    for (size_t i = 0; limiter->kind == LIMIT_GATE && i < resource->tasks.count; i++) {
        if (!add_to_gate(resources->system, resource, &tasks[resource->tasks.items[i]], error))
            return false;
    }
    for (size_t i = 0; i < resource->tasks.count; i++) {
        const struct system_task *task = &tasks[resource->tasks.items[i]];
        const struct phased_profile *profile = &demand_of(resources, task)->phased.profile;
        double jobs_per_s = (double)NS_PER_S / (double)task->every_ns;

        if (!init_demand(resources, task, resource, error))
            return false;
        uint64_t written =
            profile->has_writes
                ? profile->bytes[WRITES]
                : scale_u64(profile->bytes[READS], resource->accelerator->dram.writes_per_read_ppm,
                            WHOLE_PPM);

        rates[READS] += (double)profile->bytes[READS] * jobs_per_s;
        rates[WRITES] += (double)written * jobs_per_s;
    }
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        resource->weights[channel] = (uint64_t)fmin(ceil(rates[channel]), MAX_WEIGHT);
    resource->expressible.lowest = limiter->kind == LIMIT_QOS ? CHANNELS : 1;
    resource->expressible.highest = limiter->kind == LIMIT_QOS
                                        ? (uint64_t)CHANNELS * QOS_MAX_RATE
                                        : limiter_most_budget(limiter) / GATE_STEP_BYTES_PER_S;
    resource->mean = (rates[READS] + rates[WRITES]) / (double)bandwidth_at(limiter, 1);
    return true;
}

static bool init_demands(struct resources *resources, struct rtfit_error *error)
{
    const struct system *system = resources->system;

    for (size_t i = 0; i < system->tasks.count; i++) {
        if (!system->tasks.items[i].accelerator &&
            !init_demand(resources, &system->tasks.items[i], NULL, error))
            return false;
    }
    for (size_t i = 0; i < resources->list.count; i++) {
        if (resources->list.items[i].accelerator &&
            !init_accelerator(resources, &resources->list.items[i], error))
            return false;
    }
    return true;
}

static bool level_of_budget(const struct resources *resources, const struct resource *resource,
                            struct budget budget, uint64_t *level, struct rtfit_error *error)
{
    const struct limiter *limiter = &resource->limiter;

    if (!resource->accelerator) {
        if (!budget_to_events(budget, resources->system->period_ns, resources->event_bytes, level,
                              error))
            return false;
        return (*level >= resource->expressible.lowest &&
                *level <= resource->expressible.highest) ||
               FAIL(error, "the regulator cannot keep that budget; give from %sev to %sev",
                    format_count(resource->expressible.lowest).text,
                    format_count(resource->expressible.highest).text);
    }
    if (budget.amount < bandwidth_at(limiter, resource->expressible.lowest) ||
        budget.amount > bandwidth_at(limiter, resource->expressible.highest))
        return FAIL(error, "its %s cannot express %s; give from %s to %s",
                    limiter->kind == LIMIT_QOS ? "QoS" : "gate",
                    format_bandwidth(budget.amount).text,
                    format_bandwidth(bandwidth_at(limiter, resource->expressible.lowest)).text,
                    format_bandwidth(bandwidth_at(limiter, resource->expressible.highest)).text);
    *level = max_u64(budget.amount / bandwidth_at(limiter, 1), resource->expressible.lowest);
    while (*level < resource->expressible.highest &&
           bandwidth_at(limiter, *level + 1) <= budget.amount)
        ++*level;
    return true;
}

static bool take_given_budget(const struct resources *resources, struct resource *resource,
                              struct rtfit_error *error)
{
    resource->allowed = resource->expressible;
    for (size_t i = 0; i < resources->system->budgets.count; i++) {
        const struct given_budget *given = &resources->system->budgets.items[i];
        uint64_t level;

        if (given->accelerator != resource->accelerator ||
            (!given->accelerator && given->cpu != resource->cpu))
            continue;
        if (!level_of_budget(resources, resource, given->budget, &level, error)) {
            yaml_place(given->place, error);
            return false;
        }
        resource->allowed = (struct level_range){level, level};
        resource->is_given = true;
    }
    resource->level = resource->allowed.lowest;
    return true;
}

/* All CPUs of a group split alike, so the least read budget of a job has its least write budget. */
static void weigh_cpus(struct resources *resources, const struct group *group)
{
    double period_ns = (double)resources->system->period_ns;
    double reads = 0;
    double writes = 0;

    for (size_t i = 0; i < group->schedule.tasks.count; i++) {
        const struct system_task *task = group->schedule.tasks.items[i].task;
        const struct sample *most = &demand_of(resources, task)->most;
        double jobs = task->cpus.count > 0 ? period_ns / (double)task->every_ns : 0;

        reads += (double)max_u64(most->reads, 1) * jobs;
        writes += (double)most->writes * jobs;
        for (size_t j = 0; j < group->resources.count; j++) {
            struct resource *cpu = resource_in(resources, group, j);

            cpu->mean += !cpu->accelerator && task_uses(task, cpu) ? (double)most->reads * jobs : 0;
        }
    }
    for (size_t i = 0; reads > 0 && i < group->resources.count; i++)
        resource_in(resources, group, i)->writes_per_read_ppm =
            (uint64_t)ceil(fmin(writes / reads, MAX_WRITES_PER_READ) * (double)WHOLE_PPM);
}

/* Gives `label` to the task, and to all that share anything with it. */
static void spread_label(const struct resources *resources, size_t task, size_t label,
                         size_t *labels)
{
    labels[task] = label;
    for (size_t i = 0; i < resources->list.count; i++) {
        const struct resource *resource = &resources->list.items[i];

        if (!task_uses(&resources->system->tasks.items[task], resource))
            continue;
        for (size_t j = 0; j < resource->tasks.count; j++) {
            if (labels[resource->tasks.items[j]] == 0)
                spread_label(resources, resource->tasks.items[j], label, labels);
        }
    }
}

/* Takes the tasks with that label, and changes their labels to SIZE_MAX. */
static bool fill_group(struct resources *resources, struct group *group, size_t label,
                       size_t *labels, struct rtfit_error *error)
{
    const struct system *system = resources->system;

    for (size_t i = 0; i < resources->list.count; i++) {
        const struct indexes *tasks = &resources->list.items[i].tasks;

        if (tasks->count > 0 && labels[tasks->items[0]] == label &&
            !ARRAY_PUSH(&group->resources, i, error))
            return false;
    }
    for (;;) {
        const struct system_task *next = NULL;

        for (size_t i = 0; i < system->tasks.count; i++) {
            if (labels[i] == label && (!next || system->tasks.items[i].priority > next->priority))
                next = &system->tasks.items[i];
        }
        if (!next)
            return schedule_link(&group->schedule, error);
        labels[next - system->tasks.items] = SIZE_MAX;
        if (!schedule_add(&group->schedule, next, error))
            return false;
    }
}

static bool form_groups(struct resources *resources, struct rtfit_error *error)
{
    const struct system *system = resources->system;
    struct group empty = {{system->period_ns, resources->overhead.time_ns, system->arbitration}};
    size_t *labels = calloc(system->tasks.count, sizeof(*labels));
    bool ok = labels || FAIL_NO_MEMORY(error);

    for (size_t i = 0; ok && i < system->tasks.count; i++) {
        size_t index = resources->groups.count;

        if (labels[i] != 0)
            continue;
        spread_label(resources, i, i + 1, labels);
        ok = ARRAY_PUSH(&resources->groups, empty, error) &&
             fill_group(resources, &resources->groups.items[index], i + 1, labels, error);
        if (ok)
            weigh_cpus(resources, &resources->groups.items[index]);
    }
    free(labels);
    return ok;
}

bool resources_init(struct resources *resources, const struct system *system,
                    struct rtfit_error *error)
{
    *resources = (struct resources){
        system, .demands = calloc(system->tasks.count, sizeof(*resources->demands))};
    if (!resources->demands)
        return FAIL_NO_MEMORY(error);
    if (!settle_terms(resources, error) || !list_resources(resources, error) ||
        !init_demands(resources, error))
        return false;
    for (size_t i = 0; i < resources->list.count; i++) {
        if (!take_given_budget(resources, &resources->list.items[i], error))
            return false;
    }
    return form_groups(resources, error);
}

void resources_release(struct resources *resources)
{
    for (size_t i = 0; resources->demands && i < resources->system->tasks.count; i++)
        demand_release(&resources->demands[i]);
    for (size_t i = 0; i < resources->list.count; i++) {
        free(resources->list.items[i].tasks.items);
        free(resources->list.items[i].charges.items);
    }
    for (size_t i = 0; i < resources->groups.count; i++) {
        schedule_release(&resources->groups.items[i].schedule);
        free(resources->groups.items[i].resources.items);
    }
    free(resources->demands);
    free(resources->list.items);
    free(resources->groups.items);
    *resources = (struct resources){0};
}
