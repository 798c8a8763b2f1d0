#include "plan/simulator.h"

#include "base/random.h"

#define GATE_LATENCY_TICKS 2
#define MAX_BACKLOG 256
#define NONE (-1)

enum command_state {
    COMMAND_NONE,
    COMMAND_AT_GATE,
    COMMAND_QUEUED,
};

struct runner {
    const struct world_task *task;
    unsigned next_release;
    /* Of the jobs that have not ended, oldest first. */
    unsigned releases[MAX_BACKLOG];
    unsigned released;
    unsigned ended;

    /* The oldest job, or NULL, and what is left of its step. */
    const struct world_job *job;
    const struct world_step *step;
    unsigned cpus_left;
    unsigned events_left[2];
    uint64_t ready_since[WORLD_CPUS];

    const struct world_command *command;
    enum command_state command_state;
    uint64_t queued_at;
    unsigned starts_at;
    unsigned command_tick;
    unsigned transfers_done[2];
};

struct machine {
    const struct world *world;
    const struct enforced *enforced;
    uint64_t *seed;
    unsigned *longest;
    unsigned now;
    /* Counts up, to order what happens within one tick. */
    uint64_t sequence;
    unsigned lateness_odds;
    struct runner runners[WORLD_TASKS];
    uint64_t spent[WORLD_CPUS][2];
    uint64_t tokens[2];
    double gate_bytes;
    int on_accelerator;
};

static uint64_t pick(struct machine *machine, uint64_t low, uint64_t high)
{
    return random_between(machine->seed, low, high);
}

static bool is_asleep(const struct runner *runner)
{
    return runner->step->kind == STEP_WAIT && runner->command_state != COMMAND_NONE &&
           !runner->task->spins;
}

static void enter_step(struct machine *machine, struct runner *runner,
                       const struct world_step *step)
{
    unsigned had = runner->step ? runner->step->cpus : 0;

    runner->step = step;
    runner->cpus_left = step->cpus;
    runner->events_left[0] = step->events[0];
    runner->events_left[1] = step->events[1];
    for (unsigned cpu = 0; cpu < WORLD_CPUS; cpu++) {
        if (!(had >> cpu & 1))
            runner->ready_since[cpu] = machine->sequence++;
    }
}

static void start_job(struct machine *machine, struct runner *runner)
{
    if (runner->job || runner->ended == runner->released)
        return;
    runner->job = &runner->task->runs[pick(machine, 0, runner->task->run_count - 1)];
    runner->command = NULL;
    runner->step = NULL;
    enter_step(machine, runner, runner->job->steps);
}

static void note_response(struct machine *machine, const struct runner *runner)
{
    unsigned *longest = &machine->longest[runner - machine->runners];
    unsigned response = machine->now - runner->releases[runner->ended % MAX_BACKLOG];

    *longest = response > *longest ? response : *longest;
}

static void release_jobs(struct machine *machine)
{
    for (unsigned i = 0; i < machine->world->task_count; i++) {
        struct runner *runner = &machine->runners[i];

        if (machine->now >= runner->next_release &&
            runner->released - runner->ended < MAX_BACKLOG) {
            runner->releases[runner->released++ % MAX_BACKLOG] = machine->now;
            runner->next_release = machine->now + runner->task->every;
            if (pick(machine, 1, 100) <= machine->lateness_odds)
                runner->next_release += (unsigned)pick(machine, 1, 2 * machine->world->period);
        }
        start_job(machine, runner);
    }
}

static bool cpu_is_held(const struct machine *machine, unsigned cpu)
{
    return machine->now % machine->world->period < machine->world->regulator_ticks ||
           machine->spent[cpu][0] >= machine->enforced->events[cpu][0] ||
           machine->spent[cpu][1] >= machine->enforced->events[cpu][1];
}

static struct runner *running_on(struct machine *machine, unsigned cpu)
{
    const uint64_t *priorities = machine->enforced->priorities;
    int best = NONE;

    for (int i = 0; !cpu_is_held(machine, cpu) && i < (int)machine->world->task_count; i++) {
        const struct runner *runner = &machine->runners[i];

        if (!runner->job || !(runner->cpus_left >> cpu & 1) || is_asleep(runner))
            continue;
        if (best == NONE || priorities[i] > priorities[best] ||
            (priorities[i] == priorities[best] &&
             runner->ready_since[cpu] < machine->runners[best].ready_since[cpu]))
            best = i;
    }
    return best == NONE ? NULL : &machine->runners[best];
}

/* Takes a step that needs no time. False where the runner is not at one, or has to wait. */
static bool take_instant(struct machine *machine, struct runner *runner)
{
    enum step_kind kind = runner->step->kind;

    if (kind == STEP_WORK || (kind == STEP_WAIT && runner->command_state != COMMAND_NONE))
        return false;
    if (kind == STEP_END) {
        note_response(machine, runner);
        runner->ended++;
        runner->job = NULL;
        start_job(machine, runner);
        return true;
    }
    if (kind == STEP_SUBMIT) {
        runner->command = runner->command ? runner->command + 1 : runner->job->commands;
        runner->command_state = machine->world->has_gate ? COMMAND_AT_GATE : COMMAND_QUEUED;
        runner->queued_at = machine->sequence++;
        runner->starts_at = machine->now;
        runner->command_tick = 0;
    }
    enter_step(machine, runner, runner->step + 1);
    return true;
}

/* One event, or one step that needs no time. False where the CPU has neither to do. */
static bool act_on(struct machine *machine, unsigned cpu)
{
    struct runner *runner = running_on(machine, cpu);

    if (!runner)
        return false;
    unsigned *left = runner->events_left;

    if (runner->step->events_cpu != cpu || left[0] + left[1] == 0)
        return take_instant(machine, runner);
    unsigned channel = pick(machine, 1, left[0] + left[1]) > left[0];

    left[channel]--;
    machine->spent[cpu][channel]++;
    return true;
}

static void do_what_takes_no_time(struct machine *machine)
{
    for (bool acted = true; acted;) {
        acted = false;
        for (unsigned cpu = 0; cpu < WORLD_CPUS; cpu++) {
            while (act_on(machine, cpu))
                acted = true;
        }
        for (unsigned i = 0; i < machine->world->task_count; i++) {
            struct runner *runner = &machine->runners[i];

            while (runner->job && !runner->task->cpus && take_instant(machine, runner))
                acted = true;
        }
    }
}

static void run_cpus(struct machine *machine)
{
    for (unsigned cpu = 0; cpu < WORLD_CPUS; cpu++) {
        struct runner *runner = running_on(machine, cpu);

        if (runner && runner->step->kind == STEP_WORK)
            runner->cpus_left &= ~(1U << cpu);
    }
    for (unsigned i = 0; i < machine->world->task_count; i++) {
        struct runner *runner = &machine->runners[i];

        if (runner->job && runner->step->kind == STEP_WORK && runner->cpus_left == 0)
            enter_step(machine, runner, runner->step + 1);
    }
}

/* The most that this command of the task moved in any run. */
static double charge_of(const struct runner *runner)
{
    size_t index = (size_t)(runner->command - runner->job->commands);
    unsigned most = 0;

    for (unsigned i = 0; i < runner->task->run_count; i++) {
        const struct world_command *command = &runner->task->runs[i].commands[index];
        unsigned transfers = command_transfers(command, 0) + command_transfers(command, 1);

        most = transfers > most ? transfers : most;
    }
    return (double)most * TRANSFER_BYTES;
}

static void run_gate(struct machine *machine)
{
    unsigned count = machine->world->task_count;
    unsigned first = (unsigned)pick(machine, 0, count - 1);
    double most = (double)machine->enforced->gate_bucket_bytes;

    machine->gate_bytes += (double)machine->enforced->gate_bytes_per_s * TICK_NS / 1e9;
    machine->gate_bytes = machine->gate_bytes > most ? most : machine->gate_bytes;
    for (unsigned i = 0; i < count && machine->gate_bytes >= 0; i++) {
        struct runner *runner = &machine->runners[(first + i) % count];

        if (runner->command_state != COMMAND_AT_GATE)
            continue;
        machine->gate_bytes -= charge_of(runner);
        runner->command_state = COMMAND_QUEUED;
        runner->starts_at = machine->now + GATE_LATENCY_TICKS;
    }
}

static int next_on_accelerator(struct machine *machine)
{
    const uint64_t *priorities = machine->enforced->priorities;
    enum world_order order = machine->world->order;
    int best = NONE;

    for (int i = 0; i < (int)machine->world->task_count; i++) {
        const struct runner *runner = &machine->runners[i];

        if (runner->command_state != COMMAND_QUEUED || runner->starts_at > machine->now)
            continue;
        if (best == NONE)
            best = i;
        else if (order == ORDER_ANY)
            best = runner->queued_at > machine->runners[best].queued_at ? i : best;
        else if (order == ORDER_PRIORITY && priorities[i] != priorities[best])
            best = priorities[i] > priorities[best] ? i : best;
        else
            best = runner->queued_at < machine->runners[best].queued_at ? i : best;
    }
    return best;
}

/* Tokens come at the start of their tick, so that ticks never round a wait up. */
static bool move_transfers(struct machine *machine, struct runner *runner)
{
    bool moved_all = true;

    for (unsigned channel = 0; !machine->world->has_gate && channel < 2; channel++) {
        unsigned wanted = runner->command->transfers[runner->command_tick][channel];

        for (; runner->transfers_done[channel] < wanted && machine->tokens[channel] > 0;
             machine->tokens[channel]--)
            runner->transfers_done[channel]++;
        moved_all = moved_all && runner->transfers_done[channel] == wanted;
    }
    return moved_all;
}

static void run_accelerator(struct machine *machine)
{
    for (unsigned channel = 0; channel < 2; channel++) {
        uint64_t tokens = machine->tokens[channel] + machine->enforced->qos_rate[channel];
        uint64_t most = machine->enforced->qos_burst[channel];

        machine->tokens[channel] = tokens > most ? most : tokens;
    }
    /* In no order, the newest command even takes the accelerator from one that runs. */
    if (machine->on_accelerator == NONE || machine->world->order == ORDER_ANY)
        machine->on_accelerator = next_on_accelerator(machine);
    if (machine->on_accelerator == NONE)
        return;
    struct runner *runner = &machine->runners[machine->on_accelerator];

    if (!move_transfers(machine, runner))
        return;
    runner->transfers_done[0] = runner->transfers_done[1] = 0;
    if (++runner->command_tick < runner->command->ticks)
        return;
    runner->command_state = COMMAND_NONE;
    machine->on_accelerator = NONE;
    for (unsigned cpu = 0; !runner->task->spins && cpu < WORLD_CPUS; cpu++)
        runner->ready_since[cpu] =
            runner->step->kind == STEP_WAIT ? machine->sequence++ : runner->ready_since[cpu];
}

void simulate_world(const struct world *world, const struct enforced *enforced, uint64_t *seed,
                    unsigned ticks, unsigned longest[WORLD_TASKS])
{
    struct machine machine = {world, enforced, seed, longest, .on_accelerator = NONE};
    /* Releases close together are the hard case, and late ones bring every other about. */
    unsigned scatter = world->period * (unsigned)pick(&machine, 1, 4);
    bool starts_spent = pick(&machine, 0, 1);

    machine.lateness_odds = (unsigned)pick(&machine, 0, 2) * 20;
    for (unsigned i = 0; i < world->task_count; i++)
        machine.runners[i] =
            (struct runner){&world->tasks[i], (unsigned)pick(&machine, 0, scatter)};
    for (; machine.now < ticks; machine.now++) {
        for (unsigned cpu = 0; machine.now % world->period == 0 && cpu < WORLD_CPUS; cpu++) {
            machine.spent[cpu][0] = machine.now == 0 && starts_spent ? enforced->events[cpu][0]
                                                                     : world->regulator_events;
            machine.spent[cpu][1] = 0;
        }
        release_jobs(&machine);
        do_what_takes_no_time(&machine);
        run_cpus(&machine);
        if (world->has_gate)
            run_gate(&machine);
        run_accelerator(&machine);
    }
    for (unsigned i = 0; i < world->task_count; i++) {
        if (machine.runners[i].job)
            note_response(&machine, &machine.runners[i]);
    }
}
