/* Sorts the members of a cast into groups, and gives each group its counter and budgets. */
#include "target/trial/cast.h"

#include "base/log.h"

static bool overlaps(const cpu_set_t *a, const cpu_set_t *b)
{
    cpu_set_t both;

    CPU_AND(&both, a, b);
    return CPU_COUNT(&both) > 0;
}

/* Takes in every member that shares a CPU with the group, until none is left. */
static void gather_members(struct cast *cast, size_t index)
{
    struct group *group = &cast->groups.items[index];

    for (size_t before = SIZE_MAX; before != group->member_count;) {
        before = group->member_count;
        for (size_t i = 0; i < cast->members.count; i++) {
            struct member *member = &cast->members.items[i];

            if (member->group != NO_GROUP || !overlaps(&member->cpus, &group->cpus))
                continue;
            member->group = index;
            group->member_count++;
            CPU_OR(&group->cpus, &group->cpus, &member->cpus);
        }
    }
}

static int by_budget(const void *a, const void *b)
{
    uint64_t one = ((const struct cpu_regulation *)a)->regulation.events[READS];
    uint64_t other = ((const struct cpu_regulation *)b)->regulation.events[READS];

    return (one > other) - (one < other);
}

static bool add_budgets(const struct plan *plan, struct group *group, struct rtfit_error *error)
{
    for (int cpu = cpus_next(&group->cpus, -1); cpu >= 0; cpu = cpus_next(&group->cpus, cpu)) {
        const struct plan_cpu *planned = plan_find_cpu(plan, (uint64_t)cpu);

        if (!planned)
            return FAIL(error, "%s gives CPU %d no budget; plan again", plan->file, cpu);
        uint64_t writes = min_u64(planned->write_budget_events, UNLIMITED_EVENTS);
        struct cpu_regulation budget = {cpu, {plan->period_ns, {planned->budget_events, writes}}};

        if (!ARRAY_PUSH(&group->budgets, budget, error))
            return false;
    }
    if (group->budgets.count > 1)
        qsort(group->budgets.items, group->budgets.count, sizeof(*group->budgets.items), by_budget);
    return true;
}

static struct counter_options counter_for(const struct plan *plan, const struct cast *cast,
                                          const struct member *member)
{
    const struct recording *recording =
        member->task ? member->recording : cast->members.items[0].recording;
    struct counter_options options = {plan->read_event, plan->write_event, plan->event_bytes};

    if (!member->task && plan->best_effort.event)
        return (struct counter_options){plan->best_effort.event};
    if (recording && !options.event) {
        options.event = recording_text(recording, "read_event");
        options.write_event = recording_text(recording, "write_event");
    }
    if (recording)
        options.cache = recording_text(recording, "cache");
    return options;
}

/* The budgets are bandwidths, so another counter's events must be of the plan's size. */
static bool choose_counter(const struct plan *plan, const struct cast *cast,
                           const struct member *member, struct group *group,
                           struct rtfit_error *error)
{
    struct counter_options options = counter_for(plan, cast, member);
    uint64_t kernel_counted =
        member->recording ? recording_number(member->recording, "kernel_counted") : NOT_RECORDED;

    if (!counter_choose(&options, &group->cpus, false, &group->counter, error))
        return FAIL_AT(error, "%s: the counter of %s", plan->file, member_name(member));
    if (kernel_counted != NOT_RECORDED && kernel_counted != group->counter.counts_kernel)
        log_warning("kernel mode is counted in only one of the recording of %s and this run, so "
                    "they differ; run both with the same privilege",
                    member_name(member));
    for (size_t i = 0; group->counter.kind && i < group->budgets.count; i++) {
        uint64_t *events = group->budgets.items[i].regulation.events;

        for (enum channel channel = READS; channel < CHANNELS; channel++) {
            if (events[channel] != UNLIMITED_EVENTS)
                events[channel] = max_u64(scale_u64(events[channel], plan->event_bytes,
                                                    group->counter.source.event_bytes),
                                          1);
        }
    }
    return true;
}

bool cast_add_groups(const struct plan *plan, struct cast *cast, struct rtfit_error *error)
{
    for (size_t i = 0; i < cast->members.count; i++) {
        struct member *member = &cast->members.items[i];
        size_t index = cast->groups.count;

        if (CPU_COUNT(&member->cpus) == 0 || member->group != NO_GROUP)
            continue;
        if (!ARRAY_PUSH(&cast->groups, ((struct group){member->cpus, !member->task}), error))
            return false;
        gather_members(cast, index);
        if (!add_budgets(plan, &cast->groups.items[index], error) ||
            !choose_counter(plan, cast, member, &cast->groups.items[index], error))
            return false;
    }
    return true;
}

bool cast_choose_method(struct cast *cast, struct rtfit_error *error)
{
    struct rtfit_error why_not = {0};

    cast->method = METHOD_THROTTLE;
    for (size_t i = 0; i < cast->groups.count; i++) {
        struct group *group = &cast->groups.items[i];
        struct placement placement = {group->cpus};

        for (size_t j = 0; j < group->budgets.count; j++) {
            struct regulator_setup setup = {
                &group->counter, &placement, group->budgets.items[j].regulation,
                cast->method == METHOD_THROTTLE ? METHOD_BEST : METHOD_SIGNALS};

            if (!regulator_check(&setup, &why_not, error))
                return false;
            if (setup.method != cast->method)
                regulator_warn_if_approximate(&setup, &why_not);
            cast->method = setup.method;
        }
    }
    return true;
}
