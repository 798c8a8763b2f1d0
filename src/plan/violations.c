#include "plan/violations.h"

#include <stdarg.h>

#include "plan/budgets.h"
#include "plan/cures.h"
#include "plan/figures.h"
#include "plan/wording.h"

static bool add_violation(struct plan *plan, struct plan_violation violation,
                          struct rtfit_error *error, const char *format, ...) PRINTF_LIKE(4);

static bool add_violation(struct plan *plan, struct plan_violation violation,
                          struct rtfit_error *error, const char *format, ...)
{
    char problem[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof(problem), format, arguments);
    va_end(arguments);
    return plan_keep(plan, &violation.problem, error, "%s", problem) &&
           (!violation.task || plan_keep(plan, &violation.task, error, "%s", violation.task)) &&
           ARRAY_PUSH(&plan->violations, violation, error);
}

static bool add_miss(struct plan *plan, const struct scheduled_task *scheduled,
                     const char *condition, struct rtfit_error *error)
{
    const struct system_task *task = scheduled->task;
    struct plan_violation miss = {CONSTRAINT_DEADLINE, task->name, scheduled->response_ns,
                                  task->deadline_ns};
    struct formatted alone = format_duration(scheduled->cost.alone_ns);
    bool shares = scheduled->cpu_sharers.count + scheduled->accelerator_sharers.count > 0;
    bool fits_alone = scheduled->cost.alone_ns <= min_u64(task->deadline_ns, task->every_ns);
    bool ok;

    if (miss.needed != NOT_RECORDED)
        ok = add_violation(plan, miss, error, "%s misses its deadline of %s by %s: %s it takes %s.",
                           task->name, format_duration(miss.limit).text,
                           format_duration(miss.needed - miss.limit).text, condition,
                           format_duration(miss.needed).text);
    else
        ok = add_violation(plan, miss, error,
                           "%s misses its deadline of %s, and falls ever further behind: %s a job "
                           "takes %s%s, and one comes every %s.",
                           task->name, format_duration(miss.limit).text, condition, alone.text,
                           shares ? " besides the tasks that delay it" : "",
                           format_duration(task->every_ns).text);
    return ok && (!shares || !fits_alone ||
                  add_cure(plan, error, "Let %s share no CPU or accelerator: alone it takes %s.",
                           task->name, alone.text));
}

static bool check_deadlines(struct plan *plan, struct resources *resources, struct group *group,
                            struct rtfit_error *error)
{
    const char *condition = group_has_given_budget(resources, group)
                                ? "under the budgets given"
                                : "even at the highest budgets";
    size_t first = plan->violations.count;

    if (group->is_feasible)
        return true;
    if (!group_set_least_costs(resources, group, error))
        return false;
    schedule_respond(&group->schedule);
    for (size_t i = 0; i < group->schedule.tasks.count; i++) {
        const struct scheduled_task *scheduled = &group->schedule.tasks.items[i];

        if (scheduled->response_ns > scheduled->deadline_ns &&
            !add_miss(plan, scheduled, condition, error))
            return false;
    }
    if (plan->violations.count == first)
        return FAIL(error,
                    "the search found no budgets for %s, yet the highest ones do; this is a "
                    "fault in rtfit",
                    group->schedule.tasks.items[0].task->name);
    size_t last = plan->violations.count - 1;
    size_t own_cures = plan->violations.items[last].cures.count;

    if (!cure_deadline(plan, resources, group, error))
        return false;
    /* What cures the group cures each of its misses. */
    for (size_t i = first; i < last; i++) {
        const struct texts *cures = &plan->violations.items[last].cures;

        for (size_t j = own_cures; j < cures->count; j++) {
            if (!texts_add(&plan->violations.items[i].cures, cures->items[j], error))
                return false;
        }
    }
    return true;
}

static bool check_saturation(struct plan *plan, struct resources *resources,
                             struct rtfit_error *error)
{
    struct plan_violation full = {CONSTRAINT_DRAM, NULL, plan->utilization_ppm,
                                  plan->saturation_ppm};
    const struct plan_master *largest = plan->masters.items;

    if (full.needed <= full.limit)
        return true;
    for (size_t i = 1; i < plan->masters.count; i++) {
        if (plan->masters.items[i].utilization_ppm > largest->utilization_ppm)
            largest = &plan->masters.items[i];
    }
    return add_violation(plan, full, error,
                         "The DRAM is %s past saturation: the smallest budgets take %s of it, and "
                         "it saturates at %s. The most goes to %s, with %s.",
                         format_ppm(full.needed - full.limit).text, format_ppm(full.needed).text,
                         format_ppm(full.limit).text, largest->name,
                         format_ppm(largest->utilization_ppm).text) &&
           cure_saturation(plan, resources, error);
}

static bool check_memory(struct plan *plan, const struct system *system, struct rtfit_error *error)
{
    struct plan_violation full = {CONSTRAINT_MEMORY, NULL, counted_memory_bytes(system),
                                  system->memory_bytes};
    const struct system_task *largest = system->tasks.items;

    if (full.needed <= full.limit)
        return true;
    for (size_t i = 1; i < system->tasks.count; i++) {
        if (system->tasks.items[i].evidence.counted_bytes > largest->evidence.counted_bytes)
            largest = &system->tasks.items[i];
    }
    uint64_t excess = full.needed - full.limit;

    return add_violation(plan, full, error,
                         "Memory is short by %s: the footprints add up to %s%s, and there is %s.",
                         format_bytes(excess).text,
                         plan->memory_bytes == NOT_RECORDED ? "at least " : "",
                         format_bytes(full.needed).text, format_bytes(full.limit).text) &&
           add_cure(plan, error, "Give the system 'memory: %s'.",
                    bytes_to_write(full.needed).text) &&
           (largest->evidence.counted_bytes <= excess ||
            add_cure(
                plan, error,
                "Save %s of the %s that %s takes; 'rtfit footprint' on its recordings says how.",
                bytes_to_write(excess).text, format_bytes(largest->evidence.counted_bytes).text,
                largest->name));
}

static const char *why_memory_is_unknown(const struct system_task *task)
{
    const struct caveats *caveats = &task->evidence.memory_caveats;

    for (size_t i = 0; i < caveats->list.count; i++) {
        if (caveats->list.items[i].kind == CAVEAT_MISSING)
            return caveats->list.items[i].text;
    }
    return "its recordings have traffic alone";
}

static bool check_evidence(struct plan *plan, const struct system *system,
                           const struct system_task *task, struct rtfit_error *error)
{
    const struct workload *workload = &task->evidence.workload;
    struct plan_violation missing = {CONSTRAINT_EVIDENCE, task->name, NOT_RECORDED, NOT_RECORDED};

    if ((workload->flags & RUN_READS_NEVER_MOVED) &&
        !(add_violation(plan, missing, error,
                        "The counter never moved in a run of %s, so its traffic is not recorded.",
                        task->name) &&
          add_cure(plan, error, "Record %s with a counter that counts; 'rtfit doctor' lists them.",
                   task->name)))
        return false;
    if (task->margin_ppm == NOT_RECORDED && workload->runs.count < MIN_RUNS_FOR_MARGIN &&
        !(add_violation(
              plan, missing, error,
              "%s has %zu recorded %s%s, too few for a margin that a deadline can rest on.",
              task->name, workload->runs.count, workload_unit(workload),
              plural(workload->runs.count)) &&
          add_cure(plan, error, "Record at least %d.", MIN_RUNS_FOR_MARGIN) &&
          add_cure(plan, error, "Give the task or the system a margin, like 'margin: 5%%'.")))
        return false;
    if (task->cpus.count > 0 && !task->evidence.beside_thrasher &&
        !system->board.partitioned_cache && !system->accepts[ACCEPT_NO_THRASHER] &&
        !(add_violation(plan, missing, error,
                        "%s was not recorded beside a cache thrasher, and the board's cache is not "
                        "partitioned: its neighbours would cause misses that the plan lacks.",
                        task->name) &&
          add_cure(plan, error, "Record it with 'rtfit record --beside'.") &&
          add_cure(plan, error,
                   "Partition the cache, and give the board 'partitioned_cache: true'.") &&
          add_cure(plan, error, "Take the risk with 'accept: [no_thrasher]'.")))
        return false;
    return system->memory_bytes == NOT_RECORDED || task->evidence.footprint_bytes != NOT_RECORDED ||
           (add_violation(
                plan, missing, error,
                "The memory of %s is not recorded, so the limit cannot be shown to hold: %s.",
                task->name, why_memory_is_unknown(task)) &&
            add_cure(plan, error, "Add a recording with its allocations, from 'rtfit record'.") &&
            add_cure(plan, error, "Give the task its own figure, like 'memory: 200MiB'."));
}

static bool check_backlog(struct plan *plan, const struct demand *demand, struct rtfit_error *error)
{
    struct plan_violation missing = {CONSTRAINT_EVIDENCE, demand->task->name, NOT_RECORDED,
                                     NOT_RECORDED};

    return !demand->phased.profile.leaves_commands_running ||
           (add_violation(plan, missing, error,
                          "A job of %s ended before its commands did, so its time leaves out work "
                          "that later jobs would wait for.",
                          demand->task->name) &&
            add_cure(plan, error,
                     "End each job after it has waited for its commands, and record again."));
}

bool plan_add_violations(struct plan *plan, struct resources *resources, struct rtfit_error *error)
{
    const struct system *system = resources->system;
    bool ok = true;

    for (size_t i = 0; ok && i < resources->groups.count; i++)
        ok = check_deadlines(plan, resources, &resources->groups.items[i], error);
    ok = ok && check_saturation(plan, resources, error) && check_memory(plan, system, error);
    for (size_t i = 0; ok && i < system->tasks.count; i++)
        ok = check_evidence(plan, system, &system->tasks.items[i], error) &&
             check_backlog(plan, &resources->demands[i], error);
    return ok;
}
