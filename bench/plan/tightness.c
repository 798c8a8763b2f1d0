/*
 * tightness SYSTEMS: how far planned response times lie above the longest that the tests' simulator
 * finds. Random histories fall short of the true worst case, so the ratios err upwards.
 */
#include <stdio.h>
#include <stdlib.h>

#include "plan/planner.h"
#include "plan/world_system.h"

#define HISTORIES 200

enum kind {
    ALONE_ON_CPUS,
    SHARING_A_CPU,
    SHARING_WITH_BREAKS,
    ALONE_ON_ACCELERATOR,
    SHARING_WITH_ACCELERATOR,
    KINDS,
};

static const char *const kind_names[] = {
    "alone on its CPUs",
    "sharing one CPU",
    "sharing with a task that spans or sleeps",
    "alone on its accelerator",
    "sharing with an accelerator's task",
};

/* In thousandths. */
static ARRAY_OF(uint64_t) ratios[KINDS];

static enum kind kind_of(const struct world *world, const struct world_task *task)
{
    unsigned sharers = 0;
    bool has_breaks = false;
    bool has_accelerator = false;

    for (const struct world_task *other = world->tasks; other < world->tasks + world->task_count;
         other++) {
        if (!(other->cpus & task->cpus) && !(other->uses_accelerator && task->uses_accelerator))
            continue;
        sharers++;
        has_breaks = has_breaks || other->sleeps || (other->cpus & (other->cpus - 1));
        has_accelerator = has_accelerator || other->uses_accelerator;
    }
    if (sharers == 1)
        return has_accelerator ? ALONE_ON_ACCELERATOR : ALONE_ON_CPUS;
    if (has_accelerator)
        return SHARING_WITH_ACCELERATOR;
    return has_breaks ? SHARING_WITH_BREAKS : SHARING_A_CPU;
}

static bool measure(const struct world *world, const struct plan *plan, uint64_t *seed,
                    struct rtfit_error *error)
{
    struct enforced enforced = enforced_by(plan);
    unsigned longest[WORLD_TASKS];

    observe(world, &enforced, seed, HISTORIES, longest);
    for (unsigned i = 0; i < world->task_count; i++) {
        uint64_t ratio = scale_u64(plan->tasks.items[i].response_ns, 1000, longest[i] * TICK_NS);

        if (ratio < 1000)
            return FAIL(error, "t%u of world.yaml outlasted its response time", i);
        if (!ARRAY_PUSH(&ratios[kind_of(world, &world->tasks[i])], ratio, error))
            return false;
    }
    return true;
}

static bool try_system(uint64_t seed, struct rtfit_error *error)
{
    static struct world world;
    struct system system;
    struct plan plan = plan_empty();

    world_make(&seed, false, &world);
    bool ok = system_of_world(&world, &seed, &system, error);

    system.basis = BASIS_BOUND;
    for (size_t i = 0; i < system.tasks.count; i++)
        system.tasks.items[i].margin_ppm = 0;
    ok = ok && plan_make(&system, &plan, error) &&
         (!plan.holds || measure(&world, &plan, &seed, error));
    plan_release(&plan);
    system_release(&system);
    return ok;
}

int main(int argc, char **argv)
{
    uint64_t systems = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    struct rtfit_error error;
    bool ok = systems > 0 || FAIL(&error, "usage: tightness SYSTEMS");

    for (uint64_t seed = 1; ok && seed <= systems; seed++)
        ok = try_system(seed, &error);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%-44s %6s %7s %7s %7s\n", "response / longest simulated", "tasks", "least", "median",
           "p90");
    for (enum kind kind = 0; kind < KINDS; kind++) {
        uint64_t *values = ratios[kind].items;
        size_t count = ratios[kind].count;

        if (count == 0)
            continue;
        uint64_t median = median_u64(values, count);
        uint64_t high = values[count * 9 / 10];

        printf("%-44s %6zu %7.2f %7.2f %7.2f\n", kind_names[kind], count, (double)values[0] / 1000,
               (double)median / 1000, (double)high / 1000);
    }
    return 0;
}
