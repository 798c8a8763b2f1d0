#include "bandwidth/phased_runs.h"

#include <stdlib.h>
#include <string.h>

#include "bandwidth/board.h"

static uint64_t bytes_of(uint64_t events, uint64_t event_bytes)
{
    return min_u64(scale_u64(events, event_bytes, 1), INT64_MAX / 2);
}

/* Nothing says where a counter's commands end, so each stretch with traffic is taken for one. */
static bool commands_of_samples(const struct samples *samples, uint64_t event_bytes,
                                struct commands *commands, struct rtfit_error *error)
{
    struct sample start = {0};
    struct sample before = {0};

    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        bool moved = sample->reads > before.reads || sample->writes > before.writes;
        struct accelerator_command command = {
            .queued_ns = start.wall_ns,
            .start_ns = start.wall_ns,
            .end_ns = max_u64(sample->wall_ns, start.wall_ns + 1),
            .read_bytes = bytes_of(sample->reads - start.reads, event_bytes),
            .written_bytes = bytes_of(sample->writes - start.writes, event_bytes),
        };

        if (!moved)
            start = *sample;
        else if (commands->count > 0 &&
                 (before.reads > start.reads || before.writes > start.writes))
            commands->items[commands->count - 1] = command;
        else if (!ARRAY_PUSH(commands, command, error))
            return false;
        before = *sample;
    }
    return true;
}

/*
 * Commands that were all queued before the first of them ended are one phase: the program cannot
 * have waited for one to give another.
 */
static void describe(struct phased_run *run)
{
    const struct accelerator_command *first = run->commands.items;
    uint64_t phase_end_ns = 0;
    uint64_t busy_until_ns = 0;

    run->in_order = true;
    for (size_t i = 0; i < run->commands.count; i++) {
        const struct accelerator_command *command = &first[i];

        run->in_order &= command->process == first->process && command->queue == first->queue &&
                         (command->queue != NOT_RECORDED || i == 0);
        if (command->queued_ns >= phase_end_ns) {
            run->phases++;
            phase_end_ns = command->end_ns;
        }
        run->busy_ns += excess_u64(command->end_ns, max_u64(command->start_ns, busy_until_ns));
        busy_until_ns = max_u64(busy_until_ns, command->end_ns);
    }
    /* Another queue's command may be waited for on its own. */
    if (!run->in_order)
        run->phases = run->commands.count;
}

static void add_to_profile(const struct phased_run *run, struct phased_profile *profile)
{
    uint64_t bytes[CHANNELS] = {0};

    for (size_t i = 0; i < run->commands.count; i++) {
        const struct accelerator_command *command = &run->commands.items[i];
        uint64_t peak =
            bandwidth_of(command_bytes(command), 1, command->end_ns - command->start_ns);

        bytes[READS] += command->read_bytes;
        bytes[WRITES] += command->written_bytes;
        profile->largest_command_bytes =
            max_u64(profile->largest_command_bytes, command_bytes(command));
        profile->peak_bytes_per_s = max_recorded(profile->peak_bytes_per_s, peak);
    }
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        profile->bytes[channel] = max_u64(profile->bytes[channel], bytes[channel]);
    profile->commands = max_u64(profile->commands, run->commands.count);
    profile->phases = max_u64(profile->phases, run->phases);
    profile->busy_ns = max_u64(profile->busy_ns, run->busy_ns);
}

static bool take_run(const struct workload *workload, size_t index, struct phased_runs *runs,
                     struct rtfit_error *error)
{
    const struct samples *recorded = &workload->runs.items[index];
    struct commands *commands = &runs->items[index].commands;
    struct samples *samples = &runs->samples[index];

    if (workload->commands.count > 0)
        return commands_between(&workload->commands.items[index], 0, UINT64_MAX, commands, error) &&
               commands_to_samples(commands, last_sample(recorded)->wall_ns, runs->event_bytes,
                                   samples, error);
    for (size_t i = 0; i < recorded->count; i++) {
        if (!ARRAY_PUSH(samples, recorded->items[i], error))
            return false;
    }
    return commands_of_samples(samples, runs->event_bytes, commands, error);
}

static uint64_t charge_of(const struct charges *charges, const struct accelerator_command *command)
{
    uint64_t bytes;

    charges_find(charges->items, charges->count, command->name_hash, command->size, &bytes);
    return max_u64(bytes, command_bytes(command));
}

/* Any job may follow any other, and the first follows whatever the program did before it. */
static bool charge_runs(const struct workload *workload, const struct charges *charges,
                        struct phased_runs *runs, struct rtfit_error *error)
{
    uint64_t largest = 0;

    for (struct phased_run *run = runs->items; run < runs->items + runs->count; run++) {
        run->charges = calloc(run->commands.count + 1, sizeof(*run->charges));
        if (!run->charges)
            return FAIL_NO_MEMORY(error);
        for (size_t i = 0; i < run->commands.count; i++) {
            run->charges[i] = charge_of(charges, &run->commands.items[i]);
            largest = max_u64(largest, run->charges[i]);
        }
    }
    for (size_t i = 0; i < runs->count; i++) {
        const struct accelerator_command *before = &workload->commands.items[i].before;

        if (runs->items[i].commands.count > 0)
            runs->items[i].debt_bytes =
                max_u64(largest, before->end_ns > 0 ? charge_of(charges, before) : 0);
    }
    return true;
}

bool phased_check_gate(const struct board *board, const struct board_accelerator *accelerator,
                       const struct workload *workload, struct rtfit_error *error)
{
    bool is_opencl = strcmp(workload->accelerator_event, OPENCL_EVENT) == 0;

    if (!*workload->accelerator_event ||
        accelerator->control != (is_opencl ? CONTROL_CUDA_GATE : CONTROL_OPENCL_GATE))
        return true;
    return FAIL(error,
                "%s:%zu: the gate of %s would not see the recorded commands; make it 'gate: %s'",
                board->file, accelerator->line, accelerator->name, is_opencl ? "opencl" : "cuda");
}

static bool check_workload(const struct workload *workload, const struct limiter *limiter,
                           struct rtfit_error *error)
{
    if (workload->commands.count > 0)
        return workload->every_command.count > 0 ||
               FAIL(error, "the program gave its accelerator no command; record one that does");
    if (workload->counts_a_cpu)
        return FAIL(error,
                    "%s is a CPU's traffic, and nothing of an accelerator was recorded; record "
                    "with --accelerator-event gpu or opencl, or with a DDR counter as --event",
                    workload->source.read_event);
    return limiter->kind == LIMIT_QOS ||
           FAIL(error, "a gate holds commands back, and only a counter was recorded; record with "
                       "--accelerator-event gpu or opencl");
}

bool phased_runs_make(const struct workload *workload, const struct limiter *limiter,
                      const struct charges *charges, struct phased_runs *runs,
                      struct phased_profile *profile, struct rtfit_error *error)
{
    bool has_commands = workload->commands.count > 0;
    struct charges own = {0};

    *profile = (struct phased_profile){
        .has_cpu = has_commands && !source_is_of_commands(&workload->source),
        .has_commands = has_commands,
        .evidence = has_commands ? evidence_of_commands(workload->accelerator_event)
                                 : workload->source.evidence,
        .has_writes = has_commands || *workload->source.write_event,
    };
    if (!check_workload(workload, limiter, error))
        return false;
    runs->event_bytes =
        has_commands ? max_u64(limiter->transfer_bytes, 1) : workload->source.event_bytes;
    runs->items = calloc(workload->runs.count, sizeof(*runs->items));
    runs->samples = calloc(workload->runs.count, sizeof(*runs->samples));
    if (!runs->items || !runs->samples)
        return FAIL_NO_MEMORY(error);
    runs->count = workload->runs.count;
    for (size_t i = 0; i < runs->count; i++) {
        if (!take_run(workload, i, runs, error))
            return false;
        profile->leaves_commands_running |= last_sample(&runs->samples[i])->wall_ns >
                                            last_sample(&workload->runs.items[i])->wall_ns;
        describe(&runs->items[i]);
        add_to_profile(&runs->items[i], profile);
    }
    bool ok = limiter->kind == LIMIT_QOS ||
              ((charges || charges_add_workload(&own, workload, error)) &&
               charge_runs(workload, charges ? charges : &own, runs, error));

    free(own.items);
    return ok;
}

void phased_runs_release(struct phased_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        free(runs->items[i].commands.items);
        free(runs->items[i].charges);
        free(runs->samples[i].items);
    }
    free(runs->items);
    free(runs->samples);
    *runs = (struct phased_runs){0};
}
