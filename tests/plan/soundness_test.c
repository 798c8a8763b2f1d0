/* Plans of random systems, held against the simulator. */
#include "plan/planner.h"

#include <inttypes.h>
#include <stdlib.h>

#include "plan/world_system.h"
#include "support/test.h"

#define PLANS 1000

struct tally {
    unsigned plans;
    unsigned with_gate;
    unsigned with_qos;
    unsigned with_spanning_task;
    unsigned with_response_past_period;
    /* Plans whose budgets were halved, and in how many of them the simulator then saw a miss. */
    unsigned halved;
    unsigned caught;
};

/* A margin from the spread of so few runs is refused, but covers the recorded runs all the same. */
static bool has_budgets(const struct plan *plan)
{
    for (size_t i = 0; i < plan->violations.count; i++) {
        if (plan->violations.items[i].kind != CONSTRAINT_EVIDENCE)
            return false;
    }
    return true;
}

static bool misses_when_halved(const struct world *world, struct enforced enforced, uint64_t *seed)
{
    unsigned longest[WORLD_TASKS];
    bool misses = false;

    for (unsigned cpu = 0; cpu < WORLD_CPUS; cpu++)
        enforced.events[cpu][0] -= excess_u64(enforced.events[cpu][0], world->regulator_events) / 2;
    enforced.qos_rate[0] -= enforced.qos_rate[0] / 2;
    enforced.gate_bytes_per_s /= 2;
    observe(world, &enforced, seed, 1, longest);
    for (unsigned i = 0; i < world->task_count; i++)
        misses = misses || longest[i] > world->tasks[i].deadline;
    return misses;
}

static void check_plan(const struct world *world, const struct plan *plan, uint64_t number,
                       unsigned histories, struct tally *tally)
{
    struct enforced enforced = enforced_by(plan);
    unsigned longest[WORLD_TASKS];
    uint64_t seed = number;
    bool spans = false;
    bool overlaps = false;

    observe(world, &enforced, &seed, histories, longest);
    for (unsigned i = 0; i < world->task_count; i++) {
        const struct plan_task *task = &plan->tasks.items[i];

        assert_true(longest[i] >= world->tasks[i].runs[0].ticks / 2);
        assert_true(task->response_ns <= world->tasks[i].deadline * TICK_NS);
        if (longest[i] * TICK_NS > task->response_ns)
            test_fail("in system %" PRIu64 ", t%u took %u00 us and the plan has %" PRIu64
                      " ns:\n%s",
                      number, i, longest[i], task->response_ns, run_command("cat world.yaml").out);
        spans = spans || task->cpus.count > 1;
        overlaps = overlaps || longest[i] > world->tasks[i].every;
    }
    tally->plans += plan->holds;
    tally->with_gate += plan->accelerators.count > 0 && world->has_gate;
    tally->with_qos += plan->accelerators.count > 0 && !world->has_gate;
    tally->with_spanning_task += spans;
    tally->with_response_past_period += overlaps;
    if (number % 8 == 0) {
        tally->halved++;
        tally->caught += misses_when_halved(world, enforced, &seed);
    }
}

static unsigned setting(const char *name, unsigned usual)
{
    const char *text = getenv(name);

    return text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

static void no_job_outlasts_its_response_time_in_a_thousand_plans_that_hold(void **state)
{
    static struct world world;
    unsigned plans = setting("PLANS", PLANS);
    struct tally tally = {0};

    (void)state;
    for (uint64_t number = 1; tally.plans < plans; number++) {
        struct rtfit_error error;
        struct system system;
        struct plan plan;
        uint64_t seed = number;

        assert_true(number < 3 * plans);
        world_make(&seed, false, &world);
        assert_ok(system_of_world(&world, &seed, &system, &error), error);
        assert_ok(plan_make(&system, &plan, &error), error);
        if (has_budgets(&plan))
            check_plan(&world, &plan, number, setting("HISTORIES", 4), &tally);
        plan_release(&plan);
        system_release(&system);
    }
    print_message(
        "%u with a gate, %u with QoS, %u with a task on several CPUs; %u of %u miss at half\n",
        tally.with_gate, tally.with_qos, tally.with_spanning_task, tally.caught, tally.halved);
    assert_true(tally.with_gate > plans / 20);
    assert_true(tally.with_qos > plans / 10);
    assert_true(tally.with_spanning_task > plans / 10);
    assert_true(tally.with_response_past_period > 0);
    /* The simulator can fail a plan, and the plans are not so loose that nothing could. */
    assert_true(tally.caught > tally.halved / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_job_outlasts_its_response_time_in_a_thousand_plans_that_hold),
    };

    return RUN_TESTS(tests);
}
