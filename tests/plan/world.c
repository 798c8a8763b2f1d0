#include "plan/world.h"

#include <string.h>

#include "base/random.h"

/* What all the runs of one task have in common. */
struct character {
    unsigned ticks;
    unsigned commands;
    unsigned command_ticks;
    /* The most events of a tick, and how many ticks in a hundred begin or end a burst. */
    unsigned peak;
    unsigned changes;
    uint64_t seed;
};

static unsigned between(uint64_t *seed, unsigned low, unsigned high)
{
    return (unsigned)random_between(seed, low, high);
}

static bool one_in(uint64_t *seed, unsigned count)
{
    return between(seed, 1, count) == 1;
}

unsigned command_transfers(const struct world_command *command, unsigned channel)
{
    unsigned sum = 0;

    for (unsigned i = 0; i < command->ticks; i++)
        sum += command->transfers[i][channel];
    return sum;
}

static unsigned one_cpu_of(uint64_t *seed, unsigned cpus)
{
    unsigned cpu = between(seed, 0, WORLD_CPUS - 1);

    while (cpus && !(cpus >> cpu & 1))
        cpu = (cpu + 1) % WORLD_CPUS;
    return cpu;
}

struct job_maker {
    const struct world_task *task;
    struct character character;
    /* The run's own. The character's seed gives every run the same phases. */
    uint64_t *seed;
    struct world_job *job;
    unsigned step_count;
    unsigned rate[2];
    unsigned cpus;
};

static void add_work(struct job_maker *maker, unsigned ticks)
{
    const struct world_task *task = maker->task;
    uint64_t *shared = &maker->character.seed;

    for (unsigned i = 0; i < ticks; i++) {
        struct world_step *step = &maker->job->steps[maker->step_count++];

        if (maker->job->ticks++ == 0 || between(shared, 1, 100) <= maker->character.changes) {
            maker->rate[0] = one_in(shared, 3) ? 0 : between(shared, 1, maker->character.peak);
            maker->rate[1] = between(shared, 0, maker->character.peak / 2 + 1);
            maker->cpus =
                one_in(shared, 2) ? task->cpus : task->cpus & 1U << one_cpu_of(shared, task->cpus);
            if (task->sleeps && one_in(shared, 2))
                maker->cpus = 0;
        }
        *step = (struct world_step){STEP_WORK, maker->cpus};
        step->events_cpu = one_cpu_of(maker->seed, step->cpus);
        for (unsigned channel = 0; step->cpus && channel < 2; channel++)
            step->events[channel] =
                between(maker->seed, maker->rate[channel] / 2, maker->rate[channel]);
    }
}

static void add_instant(struct job_maker *maker, enum step_kind kind)
{
    unsigned first_cpu = maker->task->cpus & -maker->task->cpus;

    maker->job->steps[maker->step_count++] =
        (struct world_step){kind, first_cpu, .events_cpu = one_cpu_of(maker->seed, first_cpu)};
}

static void add_command(struct job_maker *maker)
{
    struct world_job *job = maker->job;
    struct world_command *command = &job->commands[job->command_count++];
    unsigned most = maker->character.command_ticks;

    command->ticks = between(maker->seed, most - most / 4, most);
    for (unsigned i = 0; i < command->ticks; i++) {
        bool computes = one_in(maker->seed, 4);

        command->transfers[i][0] =
            computes ? 0 : between(maker->seed, 1, 2 * maker->character.peak);
        command->transfers[i][1] = computes ? 0 : between(maker->seed, 0, maker->character.peak);
    }
    unsigned beside = one_in(maker->seed, 2) ? 0 : between(maker->seed, 0, command->ticks - 1);

    add_instant(maker, STEP_SUBMIT);
    add_work(maker, beside);
    add_instant(maker, STEP_WAIT);
    job->ticks += command->ticks - beside;
}

static void make_job(struct job_maker maker)
{
    unsigned ticks = maker.character.ticks - between(maker.seed, 0, maker.character.ticks / 5);

    for (unsigned i = 0; i <= maker.character.commands; i++) {
        if (i > 0)
            add_command(&maker);
        if (!maker.task->is_counted)
            add_work(&maker, 1 + ticks / (maker.character.commands + 1));
    }
    add_instant(&maker, STEP_END);
    /* The last events may come at the very end, where they can stall what is left: nothing. */
    if (maker.task->cpus && one_in(maker.seed, 2))
        maker.job->steps[maker.step_count - 1].events[0] =
            between(maker.seed, 1, maker.character.peak);
}

static void make_task(uint64_t *seed, const struct world *world, unsigned cpu_count, bool small,
                      bool has_accelerator, struct world_task *task)
{
    struct character character = {
        .ticks =
            one_in(seed, 4) ? between(seed, 1, world->period) : between(seed, 10, small ? 40 : 70),
        .command_ticks = between(seed, 2, MAX_COMMAND_TICKS),
        .peak = between(seed, 1, small ? 3 : 12),
        .changes = between(seed, 3, 40),
        .seed = random_next(seed),
    };

    task->cpus = 1U << between(seed, 0, cpu_count - 1);
    if (one_in(seed, 4))
        task->cpus |= 1U << between(seed, 0, cpu_count - 1);
    task->sleeps = one_in(seed, 8);
    task->uses_accelerator = has_accelerator && !one_in(seed, 3);
    if (task->uses_accelerator) {
        task->cpus = one_in(seed, 2) ? task->cpus : 0;
        task->is_counted = !task->cpus && !world->has_gate && one_in(seed, 2);
        task->spins = one_in(seed, 2);
        character.commands = task->is_counted ? 1 : between(seed, 1, MAX_COMMANDS);
        character.ticks /= 2;
    }
    task->run_count = between(seed, 1, WORLD_RUNS);
    for (unsigned i = 0; i < task->run_count; i++)
        make_job((struct job_maker){task, character, seed, &task->runs[i]});
}

/* From a load that leaves no room for regulation to one that is mostly stalls. */
static void give_times(uint64_t *seed, struct world *world, struct world_task *task)
{
    unsigned sharers = 0;

    for (const struct world_task *other = world->tasks; other < world->tasks + world->task_count;
         other++)
        sharers +=
            (other->cpus & task->cpus) || (other->uses_accelerator && task->uses_accelerator);
    task->every = (task->runs[0].ticks + world->period) * sharers * between(seed, 12, 45) / 10;
    task->deadline = task->every;
    if (one_in(seed, 2))
        task->deadline = task->every * between(seed, 6, 25) / 10;
}

void world_make(uint64_t *seed, bool small, struct world *world)
{
    unsigned cpu_count = between(seed, 1, small ? 2 : WORLD_CPUS);
    bool has_accelerator = one_in(seed, 3);
    bool has_priorities = one_in(seed, 3);

    memset(world, 0, sizeof(*world));
    world->period = between(seed, 4, 16);
    world->regulator_ticks = one_in(seed, 2);
    world->regulator_events = one_in(seed, 2) ? 0 : between(seed, 1, 3);
    world->regulates_writes = one_in(seed, 4);
    world->has_gate = one_in(seed, 3) && !small;
    world->order = world->has_gate ? ORDER_ANY : (enum world_order)between(seed, 0, ORDER_ANY);
    world->task_count = between(seed, 1, small ? 3 : WORLD_TASKS);
    for (unsigned i = 0; i < world->task_count; i++) {
        make_task(seed, world, cpu_count, small, has_accelerator, &world->tasks[i]);
        world->tasks[i].priority = has_priorities ? between(seed, 1, 4) : 0;
    }
    for (unsigned i = 0; i < world->task_count; i++)
        give_times(seed, world, &world->tasks[i]);
}
