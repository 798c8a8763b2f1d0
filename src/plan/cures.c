#include "plan/cures.h"

#include <stdarg.h>
#include <stdlib.h>

#include "plan/budgets.h"
#include "plan/dram.h"
#include "plan/wording.h"

/* With more, one factor for them all is easier to act on. */
#define MAX_DEADLINES_NAMED 4
#define MAX_GROUPS_NAMED 4
#define POOR_FIT_PPM (WHOLE_PPM / 10)
#define MAX_STRETCH_PERCENT 1000000

bool add_cure(struct plan *plan, struct rtfit_error *error, const char *format, ...)
{
    char cure[2048];
    const char *kept;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cure, sizeof(cure), format, arguments);
    va_end(arguments);
    return plan_keep(plan, &kept, error, "%s", cure) &&
           texts_add(&plan->violations.items[plan->violations.count - 1].cures, kept, error);
}

/* Some groups that follow one another in the list. */
struct groups {
    struct group *items;
    size_t count;
};

static void stretch(struct groups groups, uint64_t percent)
{
    for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
        for (size_t i = 0; i < group->schedule.tasks.count; i++) {
            struct scheduled_task *scheduled = &group->schedule.tasks.items[i];

            scheduled->every_ns =
                min_u64(scale_u64(scheduled->task->every_ns, percent, 100), INT64_MAX);
            scheduled->deadline_ns =
                min_u64(scale_u64(scheduled->task->deadline_ns, percent, 100), INT64_MAX);
        }
    }
}

static bool hold_when_stretched(struct groups groups, uint64_t percent)
{
    bool holds = true;

    stretch(groups, percent);
    for (size_t i = 0; holds && i < groups.count; i++)
        holds = schedule_holds(&groups.items[i].schedule);
    stretch(groups, 100);
    return holds;
}

static bool cure_by_slowing(struct plan *plan, struct groups groups, struct rtfit_error *error)
{
    const struct system_task *first = groups.items->schedule.tasks.items[0].task;
    struct names names = {0};
    uint64_t misses = 100;
    uint64_t holds = MAX_STRETCH_PERCENT;

    if (!hold_when_stretched(groups, holds))
        return true;
    while (holds > misses + 1) {
        uint64_t middle = misses + (holds - misses) / 2;

        *(hold_when_stretched(groups, middle) ? &holds : &misses) = middle;
    }
    for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
        for (size_t i = 0; i < group->schedule.tasks.count; i++)
            names_add(&names, group->schedule.tasks.items[i].task->name);
    }
    if (names.count == 1)
        return add_cure(plan, error, "Give %s 'every: %s' and 'deadline: %s'.", first->name,
                        duration_to_write(scale_u64(first->every_ns, holds, 100)).text,
                        duration_to_write(scale_u64(first->deadline_ns, holds, 100)).text);
    return add_cure(plan, error, "Lengthen 'every' and 'deadline' by %s for %s.",
                    format_ppm((holds - 100) * (WHOLE_PPM / 100)).text, names_text(&names).text);
}

/* What the tasks would have to allow for the present levels to do. */
static bool cure_by_time(struct plan *plan, struct resources *resources, struct groups groups,
                         struct rtfit_error *error)
{
    struct phrase changes[MAX_DEADLINES_NAMED];
    struct names late = {0};
    bool shares = false;
    bool nameable = true;

    for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
        if (!group_set_costs(resources, group, error))
            return false;
        schedule_respond(&group->schedule);
        for (size_t i = 0; nameable && i < group->schedule.tasks.count; i++) {
            const struct scheduled_task *scheduled = &group->schedule.tasks.items[i];

            if (scheduled->response_ns <= scheduled->deadline_ns)
                continue;
            nameable = scheduled->response_ns != NOT_RECORDED && late.count < MAX_DEADLINES_NAMED;
            if (!nameable)
                break;
            snprintf(changes[late.count].text, sizeof(changes->text), "%.56s 'deadline: %.10s'",
                     scheduled->task->name, duration_to_write(scheduled->response_ns).text);
            names_add(&late, changes[late.count].text);
            shares = shares || group->schedule.tasks.count > 1;
        }
    }
    if (!nameable)
        return cure_by_slowing(plan, groups, error);
    return late.count == 0 || add_cure(plan, error, "Give %s%s.", names_text(&late).text,
                                       shares ? ", with the priorities as they are" : "");
}

static bool cure_by_raising(struct plan *plan, struct resources *resources, struct group *group,
                            struct rtfit_error *error)
{
    struct rtfit_error changes = {0};

    for (size_t i = 0; i < group->resources.count; i++) {
        struct resource *resource = resource_in(resources, group, i);

        resource->allowed = resource->expressible;
    }
    if (!group_find_smallest(resources, group, error))
        return false;
    for (size_t i = 0; i < group->resources.count; i++) {
        const struct resource *resource = resource_in(resources, group, i);
        uint64_t bytes_per_s =
            resource->accelerator ? accelerator_bytes_per_s(resource, resource->level) : 0;

        if (resource->is_given)
            error_append(&changes, "%s%s needs %s%s", *changes.message ? ", " : "",
                         resource_name(resource).text,
                         resource->accelerator ? bytes_to_write(bytes_per_s).text
                                               : format_count(resource->level).text,
                         resource->accelerator ? "/s" : "ev");
    }
    return !group->is_feasible ||
           add_cure(plan, error, "Raise 'budgets', or leave them to the plan: %s.",
                    changes.message);
}

/* A copy of the resources' settings, to go back to after a trial. */
static bool save(const struct resources *resources, struct resource **saved,
                 struct rtfit_error *error)
{
    *saved = calloc(resources->list.count, sizeof(**saved));
    for (size_t i = 0; *saved && i < resources->list.count; i++)
        (*saved)[i] = resources->list.items[i];
    return *saved || FAIL_NO_MEMORY(error);
}

static void restore(struct resources *resources, struct resource *saved)
{
    for (size_t i = 0; saved && i < resources->list.count; i++)
        resources->list.items[i] = saved[i];
    free(saved);
}

bool cure_deadline(struct plan *plan, struct resources *resources, struct group *group,
                   struct rtfit_error *error)
{
    struct resource *saved = NULL;
    bool ok = cure_by_time(plan, resources, (struct groups){group, 1}, error) &&
              (!group_has_given_budget(resources, group) ||
               (save(resources, &saved, error) && cure_by_raising(plan, resources, group, error)));

    restore(resources, saved);
    group->is_feasible = false;
    return ok;
}

/* Takes the excess from those groups alone, if they have that much. */
static bool cure_by_shrinking(struct plan *plan, struct resources *resources, struct groups groups,
                              struct rtfit_error *error)
{
    struct indexes shrunk = {0};
    struct resource *saved;
    bool ok = save(resources, &saved, error);
    bool fits = false;

    for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
        for (size_t i = 0; ok && i < group->resources.count; i++)
            ok = ARRAY_PUSH(&shrunk, group->resources.items[i], error);
    }
    ok = ok && dram_scale_to_fit(resources, &shrunk, &fits, error) &&
         (!fits || cure_by_time(plan, resources, groups, error));
    restore(resources, saved);
    free(shrunk.items);
    return ok;
}

static uint64_t share_of(const struct resources *resources, const struct group *group)
{
    uint64_t sum_ppm = 0;

    for (size_t i = 0; i < group->resources.count; i++) {
        const struct resource *resource = resource_in(resources, group, i);

        sum_ppm += dram_load_at(resources, resource, resource->level).utilization_ppm;
    }
    return sum_ppm;
}

/* For a master that takes more than the excess, whatever the deadlines are. */
static bool cure_master(struct plan *plan, const struct plan_master *master, uint64_t excess_ppm,
                        struct rtfit_error *error)
{
    const struct plan_accelerator *gate = plan_find_accelerator(plan, master->name);
    uint64_t left_ppm = excess_u64(master->utilization_ppm, excess_ppm + 1);
    struct formatted left =
        bandwidth_to_write(scale_u64(master->bytes_per_s, left_ppm, master->utilization_ppm));

    if (master->kind == MASTER_FIXED)
        return add_cure(plan, error, "Lower the bandwidth of %s to %s.", master->name, left.text);
    if (master->kind == MASTER_BEST_EFFORT)
        return add_cure(plan, error,
                        "Lower the budget of best effort on %s, until its reads and writes are %s.",
                        master->name, left.text);
    return master->kind != MASTER_ACCELERATOR || gate->control == CONTROL_QOS ||
           master->bytes_per_s <= gate->bytes_per_s ||
           add_cure(plan, error,
                    "A gate cannot slow a command, and those on %s reach %s within a period, where "
                    "%s would fit. Split the largest into smaller ones, lengthen 'period', or use "
                    "QoS hardware; and check its 'fills_dram_at'.",
                    master->name, format_bandwidth(master->bytes_per_s).text, left.text);
}

static bool cure_by_less_traffic(struct plan *plan, const struct board *board, uint64_t excess_ppm,
                                 struct rtfit_error *error)
{
    uint64_t fit_error_ppm = dram_fit_error_ppm(board);

    for (size_t i = 0; i < plan->masters.count; i++) {
        if (plan->masters.items[i].utilization_ppm > excess_ppm &&
            !cure_master(plan, &plan->masters.items[i], excess_ppm, error))
            return false;
    }
    return fit_error_ppm < min_u64(excess_ppm, POOR_FIT_PPM) ||
           add_cure(plan, error,
                    "The board's fit error takes %s of the DRAM: run 'rtfit calibrate' again, in "
                    "full and on an idle machine.",
                    format_ppm(fit_error_ppm).text);
}

bool cure_saturation(struct plan *plan, struct resources *resources, struct rtfit_error *error)
{
    const struct texts *cures = &plan->violations.items[plan->violations.count - 1].cures;
    uint64_t excess_ppm = plan->utilization_ppm - plan->saturation_ppm;
    struct groups all = {resources->groups.items, resources->groups.count};
    bool ok = true;

    /* A group that would lose more than half is better off if all give a little. */
    for (size_t i = 0; ok && all.count > 1 && i < all.count && cures->count < MAX_GROUPS_NAMED;
         i++) {
        if (share_of(resources, &all.items[i]) > 2 * excess_ppm)
            ok = cure_by_shrinking(plan, resources, (struct groups){&all.items[i], 1}, error);
    }
    ok = ok && (cures->count > 0 || cure_by_shrinking(plan, resources, all, error)) &&
         cure_by_less_traffic(plan, &resources->system->board, excess_ppm, error);
    return ok && (cures->count > 0 ||
                  add_cure(plan, error,
                           "No one change is enough: take masters that use %s of the DRAM off this "
                           "board, or make them use that much less.",
                           format_ppm(excess_ppm).text));
}
