#include "machine.h"

#include <string.h>

#include "base/random.h"
#include "support/test.h"

enum stage {
    UNSENT,
    QUEUED,
    AT_GATE,
    RUNNING,
    DONE,
};

struct progress {
    enum stage stage;
    uint64_t queued_ns;
    uint64_t start_ns;
    uint64_t end_ns;
    size_t step;
    unsigned transferred[CHANNELS];
};

struct machine {
    const struct job_program *program;
    const struct conditions *conditions;
    uint64_t now_ns;
    size_t step;
    uint64_t misses;
    uint64_t period_misses;
    struct progress commands[MAX_COMMANDS];
    struct qos_counters qos[CHANNELS];
    /* In billionths of a byte, and negative in debt. The line is of commands. */
    int64_t gate_level;
    size_t line[MAX_COMMANDS];
    size_t line_start;
    size_t line_end;
};

void qos_tick(const struct qos_channel *setting, struct qos_counters *counters)
{
    counters->average = min_u64(counters->average + setting->rate, setting->burst * 4096);
    counters->peak = min_u64(counters->peak + setting->peak, 256);
}

bool qos_take(const struct qos_channel *setting, struct qos_counters *counters)
{
    if ((setting->rate && counters->average < 4096) || (setting->peak && counters->peak < 256))
        return false;
    counters->average = excess_u64(counters->average, 4096);
    counters->peak = 0;
    return true;
}

static void add_steps(struct job_program *program, struct cpu_step step, uint64_t count)
{
    while (count-- > 0)
        program->steps[program->length++] = step;
}

void job_program_make(uint64_t *seed, size_t queues, struct job_program *program)
{
    memset(program, 0, sizeof(*program));
    program->command_count = random_between(seed, 1, MAX_COMMANDS);
    for (size_t i = 0; i < program->command_count; i++) {
        struct device_command *command = &program->commands[i];
        uint64_t density = random_between(seed, 0, 4);

        command->queue = random_between(seed, 0, queues - 1);
        command->length = random_between(seed, 1, 25);
        for (size_t j = 0; j < command->length; j++) {
            command->work[j].transfers[READS] = j == 0 || random_between(seed, 1, 4) <= density;
            command->work[j].transfers[WRITES] = random_between(seed, 1, 8) <= density;
        }
        add_steps(program, (struct cpu_step){COMPUTE}, random_between(seed, 0, 25));
        add_steps(program, (struct cpu_step){MISS}, random_between(seed, 0, 8));
        add_steps(program, (struct cpu_step){SUBMIT, i}, 1);
        add_steps(program, (struct cpu_step){MISS}, random_between(seed, 0, 3));
        add_steps(program, (struct cpu_step){COMPUTE}, random_between(seed, 0, 8));
        add_steps(program, (struct cpu_step){AWAIT, random_between(seed, i / 2, i)},
                  random_between(seed, 0, 3) > 0);
    }
    for (size_t i = 0; i < program->command_count; i++)
        add_steps(program, (struct cpu_step){AWAIT, i}, 1);
}

static uint64_t transfers_of(const struct device_command *command, enum channel channel)
{
    uint64_t count = 0;

    for (size_t i = 0; i < command->length; i++)
        count += command->work[i].transfers[channel];
    return count;
}

static bool is_limited_by(const struct machine *machine, enum limit_kind kind)
{
    return machine->conditions->limit && machine->conditions->limit->limiter.kind == kind;
}

static void tick_cpu(struct machine *machine)
{
    const struct conditions *conditions = machine->conditions;
    const struct cpu_step *step = &machine->program->steps[machine->step];

    if (conditions->cpu_events > 0) {
        uint64_t within_ns = (machine->now_ns + conditions->phase_ns) % conditions->period_ns;

        if (within_ns == 0)
            machine->period_misses = 0;
        if (within_ns < conditions->regulator_ns ||
            machine->period_misses >= conditions->cpu_events)
            return;
    }
    if (step->action == AWAIT && machine->commands[step->command].stage != DONE)
        return;
    if (step->action == SUBMIT)
        machine->commands[step->command] = (struct progress){QUEUED, machine->now_ns};
    machine->misses += step->action == MISS;
    machine->period_misses += step->action == MISS;
    machine->step++;
}

static void tick_gate(struct machine *machine)
{
    const struct gate_setting *gate = &machine->conditions->limit->gate;
    int64_t full = (int64_t)(gate->burst_bytes * NS_PER_S);

    while (machine->line_start < machine->line_end && machine->gate_level >= 0) {
        size_t index = machine->line[machine->line_start++];
        const struct device_command *command = &machine->program->commands[index];

        machine->gate_level -=
            (int64_t)((transfers_of(command, READS) + transfers_of(command, WRITES)) * NS_PER_S);
        machine->commands[index].stage = RUNNING;
    }
    machine->gate_level += (int64_t)gate->bytes_per_s;
    if (machine->gate_level > full)
        machine->gate_level = full;
}

static void tick_command(struct machine *machine, size_t index)
{
    const struct device_command *command = &machine->program->commands[index];
    struct progress *progress = &machine->commands[index];
    const struct work *work = &command->work[progress->step];
    bool stalled = false;

    for (enum channel channel = READS; is_limited_by(machine, LIMIT_QOS) && channel < CHANNELS;
         channel++) {
        if (progress->transferred[channel] < work->transfers[channel] &&
            qos_take(&machine->conditions->limit->qos[channel], &machine->qos[channel]))
            progress->transferred[channel]++;
        stalled |= progress->transferred[channel] < work->transfers[channel];
    }
    if (stalled)
        return;
    memset(progress->transferred, 0, sizeof(progress->transferred));
    if (progress->step++ == 0)
        progress->start_ns = machine->now_ns;
    progress->end_ns = machine->now_ns + 1;
    if (progress->step == command->length)
        progress->stage = DONE;
}

static void tick(struct machine *machine)
{
    const struct job_program *program = machine->program;
    bool taken[MAX_QUEUES] = {0};

    tick_cpu(machine);
    for (size_t i = 0; i < program->command_count; i++) {
        struct progress *progress = &machine->commands[i];

        if (progress->stage == QUEUED && !taken[program->commands[i].queue]) {
            progress->stage = is_limited_by(machine, LIMIT_GATE) ? AT_GATE : RUNNING;
            machine->line[machine->line_end++] = i;
        }
        taken[program->commands[i].queue] |= progress->stage != DONE;
    }
    if (is_limited_by(machine, LIMIT_GATE))
        tick_gate(machine);
    /* The latest command gets a token first, which is hardest on the earlier ones. */
    for (size_t i = program->command_count; i-- > 0;) {
        if (machine->commands[i].stage == RUNNING)
            tick_command(machine, i);
    }
    for (enum channel channel = READS; is_limited_by(machine, LIMIT_QOS) && channel < CHANNELS;
         channel++)
        qos_tick(&machine->conditions->limit->qos[channel], &machine->qos[channel]);
    machine->now_ns++;
}

uint64_t machine_run(const struct job_program *program, const struct conditions *conditions)
{
    struct machine machine = {program, conditions, .period_misses = conditions->cpu_events,
                              .gate_level = -(int64_t)(conditions->debt_bytes * NS_PER_S)};

    while (machine.step < program->length)
        tick(&machine);
    return machine.now_ns;
}

void machine_record(const struct job_program *program, uint64_t interval_ns,
                    struct workload *workload)
{
    struct machine machine = {program, &(struct conditions){0}};
    struct samples samples = {0};
    struct commands commands = {0};
    struct rtfit_error error;

    while (machine.step < program->length) {
        tick(&machine);
        if (machine.now_ns % interval_ns == 0 || machine.step == program->length)
            assert_ok(
                ARRAY_PUSH(&samples, ((struct sample){machine.now_ns, 0, machine.misses}), &error),
                error);
    }
    for (size_t i = 0; i < program->command_count; i++) {
        const struct device_command *command = &program->commands[i];
        const struct progress *ran = &machine.commands[i];
        struct accelerator_command recorded = {1,
                                               command->queue,
                                               i,
                                               ran->queued_ns,
                                               ran->start_ns,
                                               ran->end_ns,
                                               transfers_of(command, READS),
                                               transfers_of(command, WRITES),
                                               1};

        assert_ok(ARRAY_PUSH(&commands, recorded, &error) &&
                      ARRAY_PUSH(&workload->every_command, recorded, &error),
                  error);
    }
    commands_sort(&commands);
    assert_ok(ARRAY_PUSH(&workload->runs, samples, &error) &&
                  ARRAY_PUSH(&workload->commands, commands, &error),
              error);
    workload->source =
        (struct traffic_source){EVIDENCE_MEASURED, .read_event = "misses", .event_bytes = 1};
    strcpy(workload->accelerator_event, OPENCL_EVENT);
}
