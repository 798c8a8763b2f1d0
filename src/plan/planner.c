#include "plan/planner.h"

#include <stdlib.h>

#include "base/log.h"
#include "plan/assumptions.h"
#include "plan/budgets.h"
#include "plan/dram.h"
#include "plan/figures.h"
#include "plan/violations.h"

static bool find_smallest(struct resources *resources, struct rtfit_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < resources->groups.count; i++) {
        log_steps("Planning", i, resources->groups.count);
        ok = group_find_smallest(resources, &resources->groups.items[i], error);
    }
    log_steps("Planning", resources->groups.count, resources->groups.count);
    return ok;
}

enum taker {
    TAKER_NONE,
    TAKER_BEST_EFFORT,
    TAKER_TASKS,
    TAKER_MISSING_TASKS,
};

static enum taker taker_of(const struct resource *resource)
{
    if (resource->tasks.count == 0)
        return TAKER_BEST_EFFORT;
    return resource->smallest == NOT_RECORDED ? TAKER_MISSING_TASKS : TAKER_TASKS;
}

static bool give_spare_to(struct resources *resources, enum taker taker, struct rtfit_error *error)
{
    struct indexes takers = {0};
    bool ok = true;
    bool fits;

    for (size_t i = 0; ok && i < resources->list.count; i++)
        ok = taker_of(&resources->list.items[i]) != taker || ARRAY_PUSH(&takers, i, error);
    if (ok && takers.count > 0 &&
        dram_utilization_ppm(resources) < resources->system->board.saturation_ppm)
        ok = dram_scale_to_fit(resources, &takers, &fits, error);
    free(takers.items);
    return ok;
}

/* A margin from the runs' spread can widen with the budget, so a larger one is tested too. */
static bool keep_what_holds(struct resources *resources, struct group *group,
                            struct rtfit_error *error)
{
    if (!group_set_costs(resources, group, error))
        return false;
    if (!group->is_feasible || schedule_holds(&group->schedule))
        return true;
    for (size_t i = 0; i < group->resources.count; i++)
        resource_in(resources, group, i)->level = resource_in(resources, group, i)->smallest;
    return true;
}

/* Tasks that miss their deadlines come first, for as much as brings them nearer. */
static bool share_spare(struct resources *resources, struct rtfit_error *error)
{
    static const enum taker takers[] = {[SPARE_SLACK] = TAKER_NONE,
                                        [SPARE_BEST_EFFORT] = TAKER_BEST_EFFORT,
                                        [SPARE_TASKS] = TAKER_TASKS};
    struct group *groups = resources->groups.items;
    bool ok = give_spare_to(resources, TAKER_MISSING_TASKS, error);

    for (size_t i = 0; ok && i < resources->groups.count; i++)
        ok = groups[i].is_feasible || group_trim(resources, &groups[i], error);
    ok = ok && give_spare_to(resources, takers[resources->system->spare], error);
    for (size_t i = 0; ok && i < resources->groups.count; i++)
        ok = keep_what_holds(resources, &groups[i], error);
    return ok;
}

bool plan_make(const struct system *system, struct plan *plan, struct rtfit_error *error)
{
    struct resources resources;

    *plan = plan_empty();
    bool ok = resources_init(&resources, system, error) && find_smallest(&resources, error) &&
              share_spare(&resources, error) && plan_add_figures(plan, &resources, error) &&
              plan_add_violations(plan, &resources, error) &&
              plan_add_assumptions(plan, &resources, error);

    plan->holds = ok && plan->violations.count == 0;
    resources_release(&resources);
    return ok;
}
