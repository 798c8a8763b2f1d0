/* The budgets that the search finds, against a trial of every one. */
#include "plan/search.h"

#include <inttypes.h>
#include <math.h>

#include "base/random.h"
#include "plan/budgets.h"
#include "plan/dram.h"
#include "plan/world_system.h"
#include "support/test.h"

#define SYSTEMS 300
/* No small system's tick has this many events, or its period as many as this. */
#define HIGHEST_TRIED 120
#define MAX_AXES 3

struct enumeration {
    struct resources *resources;
    struct group *group;
    /* Nothing dearer than this is tried. */
    double least_cost;
    uint64_t best[MAX_AXES];
    bool found;
};

static bool holds_now(struct resources *resources, struct group *group)
{
    struct rtfit_error error;

    assert_ok(group_set_costs(resources, group, &error), error);
    return schedule_holds(&group->schedule);
}

static void try_all(struct enumeration *all, size_t axis, double cost)
{
    if (axis == all->group->resources.count) {
        if (!holds_now(all->resources, all->group))
            return;
        all->found = true;
        all->least_cost = cost;
        for (size_t i = 0; i < axis; i++)
            all->best[i] = resource_in(all->resources, all->group, i)->level;
        return;
    }
    struct resource *resource = resource_in(all->resources, all->group, axis);
    double price = dram_price(all->resources, resource);
    /* An accelerator that is slower than its tasks' mean rate is never offered. */
    uint64_t level = level_within_range(resource, resource->accelerator ? ceil(resource->mean) : 0);

    for (; level <= HIGHEST_TRIED && cost + price * (double)level < all->least_cost; level++) {
        resource->level = level;
        try_all(all, axis + 1, cost + price * (double)level);
    }
}

/* Counts the group under its number of resources, unless it is too large to enumerate. */
static void compare_group(struct resources *resources, struct group *group, uint64_t number,
                          unsigned compared[MAX_AXES + 1])
{
    struct enumeration all = {resources, group, INFINITY};
    size_t count = group->resources.count;
    struct rtfit_error error;
    double cost = 0;

    assert_ok(group_find_smallest(resources, group, &error), error);
    if (!group->is_feasible && count > 1)
        return;
    for (size_t i = 0; group->is_feasible && i < count; i++) {
        const struct resource *resource = resource_in(resources, group, i);

        if (resource->level > (count == 1 ? HIGHEST_TRIED : HIGHEST_TRIED / count / count))
            return;
        cost += dram_price(resources, resource) * (double)resource->level;
        all.least_cost = cost * (1 + 1e-9);
    }
    assert_true(!group->is_feasible || holds_now(resources, group));
    try_all(&all, 0, 0);
    assert_int_equal(all.found, group->is_feasible);
    if (all.found && count == 1)
        assert_int_equal(resource_in(resources, group, 0)->smallest, all.best[0]);
    if (all.found && all.least_cost < cost * (1 - 1e-9))
        test_fail("in system %" PRIu64 " the budgets cost %f, and others %f", number, cost,
                  all.least_cost);
    compared[count]++;
}

static void small_systems_get_the_budgets_of_an_exhaustive_search(void **state)
{
    static struct world world;
    unsigned compared[MAX_AXES + 1] = {0};

    (void)state;
    for (uint64_t number = 1; number <= SYSTEMS; number++) {
        struct rtfit_error error;
        struct resources resources;
        struct system system;
        uint64_t seed = number;

        world_make(&seed, true, &world);
        assert_ok(system_of_world(&world, &seed, &system, &error), error);
        assert_ok(resources_init(&resources, &system, &error), error);
        for (size_t i = 0; i < resources.groups.count; i++)
            compare_group(&resources, &resources.groups.items[i], number, compared);
        resources_release(&resources);
        system_release(&system);
    }
    print_message("compared %u, %u and %u groups of one, two and three\n", compared[1], compared[2],
                  compared[3]);
    assert_true(compared[1] > SYSTEMS / 2);
    assert_true(compared[2] > SYSTEMS / 10);
    assert_true(compared[3] > 0);
}

/* The bound of `predict`, at each budget up to the highest. */
static void predict_all(const struct system *system, uint64_t bounds_ns[HIGHEST_TRIED + 1])
{
    const struct workload *workload = &system->tasks.items[0].evidence.workload;
    struct prediction_terms terms = {system->period_ns, UNLIMITED_EVENTS, {0}, NOT_RECORDED};
    struct predictor predictor;
    struct rtfit_error error;

    assert_ok(
        predictor_init(&predictor, workload->runs.items, workload->runs.count, &terms, &error),
        error);
    for (uint64_t budget = 1; budget <= HIGHEST_TRIED; budget++)
        assert_ok(predictor_figure(&predictor, budget, BASIS_BOUND, &bounds_ns[budget], &error),
                  error);
    predictor_release(&predictor);
}

static uint64_t planned_budget(struct system *system, uint64_t deadline_ns)
{
    struct resources resources;
    struct rtfit_error error;

    system->tasks.items[0].every_ns = system->tasks.items[0].deadline_ns = deadline_ns;
    assert_ok(resources_init(&resources, system, &error), error);
    assert_ok(group_find_smallest(&resources, &resources.groups.items[0], &error), error);
    uint64_t budget = resources.list.items[0].smallest;

    resources_release(&resources);
    return budget;
}

static void a_budget_below_one_that_misses_is_still_found(void **state)
{
    static struct world world;
    unsigned dips = 0;

    (void)state;
    for (uint64_t number = 1; dips < 100; number++) {
        uint64_t bounds_ns[HIGHEST_TRIED + 1];
        struct rtfit_error error;
        struct system system;
        uint64_t seed = number;

        assert_true(number < 1000);
        world_make(&seed, false, &world);
        if (world.tasks[0].uses_accelerator)
            continue;
        world.task_count = 1;
        world.regulator_ticks = world.regulator_events = 0;
        world.regulates_writes = false;
        assert_ok(system_of_world(&world, &seed, &system, &error), error);
        system.basis = BASIS_BOUND;
        system.tasks.items[0].margin_ppm = NOT_RECORDED;
        predict_all(&system, bounds_ns);
        for (uint64_t budget = 1; budget < HIGHEST_TRIED; budget++) {
            uint64_t least = 1;

            if (bounds_ns[budget + 1] <= bounds_ns[budget])
                continue;
            while (bounds_ns[least] > bounds_ns[budget])
                least++;
            assert_int_equal(planned_budget(&system, bounds_ns[budget]), least);
            dips++;
        }
        system_release(&system);
    }
}

/* Passes where a / x + b / y <= 1. */
static bool is_above_curve(void *context, const uint64_t *low, const uint64_t *high, bool *passes,
                           struct rtfit_error *error)
{
    const double *weights = context;

    (void)low;
    (void)error;
    *passes = weights[0] / (double)high[0] + weights[1] / (double)high[1] <= 1;
    return true;
}

static void large_budgets_are_traded_to_near_the_optimum(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int i = 0; i < 20; i++) {
        double weights[2] = {(double)random_between(&seed, 1000, 900000),
                             (double)random_between(&seed, 1000, 900000)};
        double price = (double)random_between(&seed, 1, 50);
        struct search_axis axes[] = {{1, AMPLE_EVENTS, 1, 1}, {1, AMPLE_EVENTS, price, 1}};
        struct search search = {axes, 2, is_above_curve, weights, 1000};
        /* By Cauchy and Schwarz. */
        double optimum = pow(sqrt(weights[0]) + sqrt(price * weights[1]), 2);
        struct rtfit_error error;
        uint64_t levels[2];
        bool found;

        assert_ok(search_cheapest(&search, levels, &found, &error), error);
        assert_true(found);
        assert_in_range((uint64_t)((double)levels[0] + price * (double)levels[1]),
                        (uint64_t)optimum, (uint64_t)(optimum * 1.002));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_systems_get_the_budgets_of_an_exhaustive_search),
        cmocka_unit_test(a_budget_below_one_that_misses_is_still_found),
        cmocka_unit_test(large_budgets_are_traded_to_near_the_optimum),
    };

    return RUN_TESTS(tests);
}
