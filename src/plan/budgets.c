#include "plan/budgets.h"

#include <math.h>
#include <stdlib.h>

#include "plan/dram.h"
#include "plan/search.h"

/* Trading between resources stops after about this many samples, within these numbers of boxes. */
#define TRADE_SAMPLES 4000000
#define LEAST_EFFORT 32
#define MOST_EFFORT 4096

struct trial {
    struct resources *resources;
    struct group *group;
};

/* `levels` are in the order of the group's resources. NULL stands for the present ones. */
static bool budgets_at(const struct trial *trial, const struct system_task *task,
                       const uint64_t *levels, struct job_budgets *budgets,
                       struct rtfit_error *error)
{
    *budgets = (struct job_budgets){{UNLIMITED_EVENTS, UNLIMITED_EVENTS}};
    for (size_t i = 0; i < trial->group->resources.count; i++) {
        const struct resource *resource = resource_in(trial->resources, trial->group, i);
        uint64_t level = levels ? levels[i] : resource->level;

        if (!task_uses(task, resource))
            continue;
        if (resource->accelerator) {
            budgets->level = level;
            if (!limit_at(trial->resources, resource, level, &budgets->limit, error))
                return false;
        } else if (level < budgets->events[READS]) {
            budgets->events[READS] = level;
            budgets->events[WRITES] = write_budget_at(trial->resources, resource, level);
        }
    }
    return true;
}

static bool set_costs(const struct trial *trial, const uint64_t *low, const uint64_t *high,
                      struct rtfit_error *error)
{
    for (size_t i = 0; i < trial->group->schedule.tasks.count; i++) {
        struct scheduled_task *scheduled = &trial->group->schedule.tasks.items[i];
        struct job_budgets at_low;
        struct job_budgets at_high;

        if (!budgets_at(trial, scheduled->task, low, &at_low, error) ||
            !budgets_at(trial, scheduled->task, high, &at_high, error) ||
            !demand_least_cost(demand_of(trial->resources, scheduled->task), &at_low, &at_high,
                               &scheduled->cost, error))
            return false;
    }
    return true;
}

bool group_set_costs(struct resources *resources, struct group *group, struct rtfit_error *error)
{
    return set_costs(&(struct trial){resources, group}, NULL, NULL, error);
}

bool group_set_least_costs(struct resources *resources, struct group *group,
                           struct rtfit_error *error)
{
    uint64_t *levels = calloc(group->resources.count, sizeof(*levels));

    if (!levels)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < group->resources.count; i++)
        levels[i] = resource_in(resources, group, i)->allowed.highest;
    bool ok = set_costs(&(struct trial){resources, group}, levels, levels, error);

    free(levels);
    return ok;
}

bool group_has_given_budget(const struct resources *resources, const struct group *group)
{
    for (size_t i = 0; i < group->resources.count; i++) {
        if (resource_in(resources, group, i)->is_given)
            return true;
    }
    return false;
}

static bool may_hold(void *context, const uint64_t *low, const uint64_t *high, bool *holds,
                     struct rtfit_error *error)
{
    const struct trial *trial = context;

    if (!set_costs(trial, low, high, error))
        return false;
    *holds = schedule_holds(&trial->group->schedule);
    return true;
}

/* Below this, the traffic alone takes too long. */
static uint64_t least_level(const struct trial *trial, const struct resource *resource)
{
    const struct schedule *schedule = &trial->group->schedule;
    uint64_t events = 0;

    if (resource->accelerator)
        return level_within_range(resource, ceil(resource->mean));
    for (size_t i = 0; i < schedule->tasks.count; i++) {
        const struct scheduled_task *scheduled = &schedule->tasks.items[i];
        uint64_t reads = demand_of(trial->resources, scheduled->task)->most.reads;

        if (task_uses(scheduled->task, resource))
            events = max_u64(events, scale_u64(reads, schedule->period_ns, scheduled->deadline_ns));
    }
    return level_within_range(resource, (double)events + (double)trial->resources->overhead.events);
}

static size_t effort_for(const struct group *group)
{
    size_t samples = 1;

    for (size_t i = 0; i < group->schedule.tasks.count; i++) {
        const struct workload *workload = &group->schedule.tasks.items[i].task->evidence.workload;

        for (size_t j = 0; j < workload->runs.count; j++)
            samples += workload->runs.items[j].count;
    }
    return min_u64(max_u64(TRADE_SAMPLES / samples, LEAST_EFFORT), MOST_EFFORT);
}

/* Sets the levels where it finds any. With `only_lower`, none rises. */
static bool search_group(struct trial *trial, bool only_lower, bool *found,
                         struct rtfit_error *error)
{
    const struct resources *resources = trial->resources;
    const struct group *group = trial->group;
    size_t count = group->resources.count;
    struct search_axis *axes = calloc(count, sizeof(*axes));
    uint64_t *levels = calloc(count, sizeof(*levels));
    struct search search = {axes, count, may_hold, trial, effort_for(group)};
    bool ok = (axes && levels) || FAIL_NO_MEMORY(error);

    for (size_t i = 0; ok && i < count; i++) {
        const struct resource *resource = resource_in(resources, group, i);
        uint64_t most = only_lower ? resource->level : resource->allowed.highest;
        uint64_t least = min_u64(least_level(trial, resource), most);

        axes[i] = (struct search_axis){least, most, dram_price(resources, resource),
                                       fmax(resource->mean, (double)least)};
    }
    ok = ok && search_cheapest(&search, levels, found, error);
    for (size_t i = 0; ok && *found && i < count; i++)
        resource_in(resources, group, i)->level = levels[i];
    free(axes);
    free(levels);
    return ok;
}

bool group_find_smallest(struct resources *resources, struct group *group,
                         struct rtfit_error *error)
{
    if (!search_group(&(struct trial){resources, group}, false, &group->is_feasible, error))
        return false;
    for (size_t i = 0; i < group->resources.count; i++) {
        struct resource *resource = resource_in(resources, group, i);
        uint64_t overhead = resource->accelerator ? 0 : resources->overhead.events;

        resource->smallest = group->is_feasible ? resource->level : NOT_RECORDED;
        if (!group->is_feasible)
            resource->level = level_within_range(resource, ceil(resource->mean) + (double)overhead);
    }
    return true;
}

bool group_trim(struct resources *resources, struct group *group, struct rtfit_error *error)
{
    struct scheduled_task *tasks = group->schedule.tasks.items;
    size_t count = group->schedule.tasks.count;
    bool bounded = true;
    bool found;

    if (!group_set_costs(resources, group, error))
        return false;
    schedule_respond(&group->schedule);
    for (size_t i = 0; i < count; i++) {
        bounded = bounded && tasks[i].response_ns != NOT_RECORDED;
        tasks[i].deadline_ns = max_u64(tasks[i].deadline_ns, tasks[i].response_ns);
    }
    bool ok = !bounded || search_group(&(struct trial){resources, group}, true, &found, error);

    for (size_t i = 0; i < count; i++)
        tasks[i].deadline_ns = tasks[i].task->deadline_ns;
    return ok;
}
