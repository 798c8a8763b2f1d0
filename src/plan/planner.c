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

/* What is spare goes to tasks that miss their deadlines before it goes anywhere else. */
static bool list_takers(const struct resources *resources, struct indexes *takers,
                        struct rtfit_error *error)
{
    enum spare_use spare = resources->system->spare;
    bool all_feasible = true;

    for (size_t i = 0; i < resources->groups.count; i++)
        all_feasible = all_feasible && resources->groups.items[i].is_feasible;
    for (size_t i = 0; i < resources->list.count; i++) {
        const struct resource *resource = &resources->list.items[i];
        bool has_tasks = resource->tasks.count > 0;
        bool takes = all_feasible ? spare == (has_tasks ? SPARE_TASKS : SPARE_BEST_EFFORT)
                                  : has_tasks && resource->smallest == NOT_RECORDED;

        if (takes && !ARRAY_PUSH(takers, i, error))
            return false;
    }
    return true;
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

static bool share_spare(struct resources *resources, struct rtfit_error *error)
{
    struct indexes takers = {0};
    bool fits;

    if (dram_utilization_ppm(resources) >= resources->system->board.saturation_ppm)
        return true;
    bool ok = list_takers(resources, &takers, error) &&
              dram_scale_to_fit(resources, &takers, &fits, error);

    free(takers.items);
    for (size_t i = 0; ok && i < resources->groups.count; i++)
        ok = keep_what_holds(resources, &resources->groups.items[i], error);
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
