#include "plan/world_system.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"

static void write_task(const struct world_task *task, unsigned index, FILE *out)
{
    fprintf(out, "  - {name: t%u, recordings: [t%u], every: %u00us, deadline: %u00us, cpus: [",
            index, index, task->every, task->deadline);
    for (unsigned cpu = 0; cpu < WORLD_CPUS; cpu++) {
        if (task->cpus >> cpu & 1)
            fprintf(out, "%u, ", cpu);
    }
    fprintf(out, "], sleeps: %s%s", task->sleeps ? "yes" : "no",
            task->uses_accelerator ? ", accelerator: a" : "");
    if (task->priority > 0)
        fprintf(out, ", priority: %u", task->priority);
    fputs("}\n", out);
}

static bool write_system(const struct world *world, uint64_t *seed, struct rtfit_error *error)
{
    static const char *const orders[] = {"fifo", "priority", "any"};
    static const char *const terms[] = {"margin: 0%", "margin: 0%\nbasis: envelope", "margin: 3%",
                                        ""};

    unlink("world.yaml");
    FILE *out = fopen("world.yaml", "w");

    if (!out)
        return FAIL_ERRNO(error, "cannot write world.yaml");
    fprintf(
        out,
        "board:\n  saturation: 90%%\n  partitioned_cache: true\n  cpu: {fills_dram_at: 100MB/s}\n"
        "  regulator: {time: %u00us, events: %u}\n"
        "  accelerators: {a: {fills_dram_at: 200MB/s, %s}}\n"
        "period: %u00us\nregulate_writes: %s\narbitration: %s\n%s\ntasks:\n",
        world->regulator_ticks, world->regulator_events,
        world->has_gate ? "gate: opencl" : "qos: {clock: 40.96MHz, transfer: 64B}", world->period,
        world->regulates_writes ? "yes" : "no", orders[world->order],
        terms[random_between(seed, 0, COUNT_OF(terms) - 1)]);
    for (unsigned i = 0; i < world->task_count; i++)
        write_task(&world->tasks[i], i, out);
    return fclose(out) == 0 || FAIL_ERRNO(error, "cannot write world.yaml");
}

/* What a job alone has caused by the end of each tick, the one in which it ends included. */
struct timeline {
    struct sample by_end_of[2 * MAX_STEPS];
};

static void add_events(struct timeline *timeline, unsigned tick, unsigned end,
                       const unsigned events[2])
{
    for (unsigned i = tick; i <= end; i++) {
        timeline->by_end_of[i].reads += events[0];
        timeline->by_end_of[i].writes += events[1];
    }
}

static bool follow_job(const struct world_task *task, unsigned number, const struct world_job *job,
                       struct timeline *timeline, struct commands *commands,
                       struct rtfit_error *error)
{
    const struct world_command *command = job->commands;
    unsigned tick = 0;
    unsigned command_end = 0;

    for (const struct world_step *step = job->steps;; step++) {
        add_events(timeline, tick, job->ticks, step->events);
        if (step->kind == STEP_END)
            return true;
        tick = step->kind == STEP_WAIT ? command_end : tick + (step->kind == STEP_WORK);
        if (step->kind != STEP_SUBMIT)
            continue;
        struct accelerator_command seen = {
            .size = 1,
            .queued_ns = tick * TICK_NS,
            .start_ns = tick * TICK_NS,
            .end_ns = (tick + command->ticks) * TICK_NS,
            .read_bytes = command_transfers(command, READS) * TRANSFER_BYTES,
            .written_bytes = command_transfers(command, WRITES) * TRANSFER_BYTES,
            .name_hash = number * MAX_COMMANDS + (uint64_t)(command - job->commands),
        };

        for (unsigned i = 0; !task->cpus && i < command->ticks; i++)
            add_events(timeline, tick + i, job->ticks, command->transfers[i]);
        command_end = tick + command++->ticks;
        if (!ARRAY_PUSH(commands, seen, error))
            return false;
    }
}

/* Events come just after the start of their tick, so the last sample is just after the last tick.
 */
static bool sample_job(const struct timeline *timeline, unsigned ticks, uint64_t *seed,
                       struct samples *samples, struct rtfit_error *error)
{
    uint64_t longest = random_between(seed, 1, 3);

    for (unsigned tick = 0; tick < ticks;) {
        tick = (unsigned)min_u64(tick + random_between(seed, 1, longest), ticks);
        struct sample sample = timeline->by_end_of[tick == ticks ? tick : tick - 1];

        sample.wall_ns = tick * TICK_NS + (tick == ticks);
        if (!ARRAY_PUSH(samples, sample, error))
            return false;
    }
    return true;
}

static bool record_job(const struct world_task *task, unsigned number, const struct world_job *job,
                       uint64_t *seed, struct workload *workload, struct rtfit_error *error)
{
    struct timeline timeline = {0};
    size_t index = workload->runs.count;

    if (!ARRAY_PUSH(&workload->runs, (struct samples){0}, error) ||
        !ARRAY_PUSH(&workload->commands, (struct commands){0}, error))
        return false;
    struct commands *commands = &workload->commands.items[index];
    bool ok = follow_job(task, number, job, &timeline, commands, error) &&
              sample_job(&timeline, job->ticks, seed, &workload->runs.items[index], error);

    for (size_t i = 0; ok && !task->is_counted && i < commands->count; i++)
        ok = ARRAY_PUSH(&workload->every_command, commands->items[i], error);
    return ok;
}

static bool record_task(const struct world_task *task, unsigned number, uint64_t *seed,
                        struct workload *workload, struct rtfit_error *error)
{
    bool has_commands = task->uses_accelerator && !task->is_counted;

    workload->source =
        (struct traffic_source){EVIDENCE_MEASURED, false, "r17", "r18", TRANSFER_BYTES};
    if (has_commands)
        text_copy(workload->accelerator_event, sizeof(workload->accelerator_event), OPENCL_EVENT);
    if (has_commands && !task->cpus)
        text_copy(workload->source.read_event, EVENT_NAME_SIZE, OPENCL_READ_EVENT);
    for (unsigned i = 0; i < task->run_count; i++) {
        if (!record_job(task, number, &task->runs[i], seed, workload, error))
            return false;
    }
    while (!has_commands && workload->commands.count > 0)
        free(workload->commands.items[--workload->commands.count].items);
    return true;
}

bool system_of_world(const struct world *world, uint64_t *seed, struct system *system,
                     struct rtfit_error *error)
{
    *system = (struct system){0};
    bool ok = write_system(world, seed, error) && system_read("world.yaml", system, error);

    for (unsigned i = 0; ok && i < world->task_count; i++)
        ok = record_task(&world->tasks[i], i, seed, &system->tasks.items[i].evidence.workload,
                         error);
    return ok;
}

struct enforced enforced_by(const struct plan *plan)
{
    struct enforced enforced = {0};

    for (size_t i = 0; i < plan->cpus.count; i++) {
        const struct plan_cpu *cpu = &plan->cpus.items[i];

        enforced.events[cpu->cpu][0] = cpu->budget_events;
        enforced.events[cpu->cpu][1] = cpu->write_budget_events;
    }
    for (size_t i = 0; i < plan->accelerators.count; i++) {
        const struct plan_accelerator *accelerator = &plan->accelerators.items[i];

        for (size_t channel = 0; channel < CHANNELS; channel++) {
            enforced.qos_rate[channel] = accelerator->qos.channels[channel].rate;
            enforced.qos_burst[channel] = accelerator->qos.channels[channel].burst;
        }
        enforced.gate_bytes_per_s = accelerator->gate.rate_bytes_per_s;
        enforced.gate_bucket_bytes = accelerator->gate.bucket_bytes;
    }
    for (size_t i = 0; i < plan->tasks.count; i++)
        enforced.priorities[i] = plan->tasks.items[i].priority;
    return enforced;
}

void observe(const struct world *world, const struct enforced *enforced, uint64_t *seed,
             unsigned histories, unsigned longest[WORLD_TASKS])
{
    uint64_t ticks = 0;

    for (unsigned i = 0; i < world->task_count; i++) {
        longest[i] = 0;
        ticks = max_u64(ticks, world->tasks[i].every + world->tasks[i].deadline);
    }
    /* Most are short, since the worst case is a matter of how they start. One in eight is long. */
    for (unsigned i = 0; i < histories; i++)
        simulate_world(world, enforced, seed, (unsigned)ticks * (i % 8 == 0 ? 4 : 1), longest);
}
