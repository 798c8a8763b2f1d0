/* Starts a program with a lane on each CPU, and watches over them until it ends. */
#include "target/regulator/regulator.h"

#include <stdlib.h>

#include "target/interrupt.h"
#include "target/program.h"
#include "target/regulator/crew.h"

struct regulator {
    const struct regulator_setup *setup;
    struct program program;
    struct parking parking;
    struct crew crew;
};

static bool open_lane(struct regulator *regulator, int cpu, struct rtfit_error *error)
{
    const struct regulator_setup *setup = regulator->setup;
    struct lane *lane = crew_add_lane(&regulator->crew, &setup->regulation);
    pid_t pid = regulator->program.report->pid;

    lane->in_use = cpu == ANY_CPU || cpus_contain(&setup->placement->measured, cpu);
    return ARRAY_PUSH(&lane->programs, (struct lane_program){&regulator->parking}, error) &&
           meter_open(&lane->meter, setup->counter, pid, cpu, error) &&
           (cpu == ANY_CPU || lane_open_alarms(lane, error)) &&
           (lane->in_use ||
            alarm_open(lane_arrival_event(lane), pid, cpu, "CPU time", &lane->arrival, error));
}

/* A program can change its own affinity, so every CPU has a lane, asleep until it is needed. */
static bool open_lanes(struct regulator *regulator, struct rtfit_error *error)
{
    const cpu_set_t *cpus = &regulator->crew.online;
    bool ok = true;

    if (regulator->setup->method == METHOD_SIGNALS)
        return open_lane(regulator, ANY_CPU, error);
    for (int cpu = cpus_next(cpus, -1); ok && cpu >= 0; cpu = cpus_next(cpus, cpu))
        ok = open_lane(regulator, cpu, error);
    return ok;
}

static bool supervise(struct regulator *regulator, struct rtfit_error *error)
{
    struct program *program = &regulator->program;
    bool ok = program_release(program, error);

    while (ok && !program->finished) {
        bool from_terminal = false;
        int signal = interrupt_take(&from_terminal);
        uint64_t next_ns;

        if (signal && !regulator->setup->forwards_interrupts)
            return FAIL(error, "interrupted");
        if (signal && (!from_terminal || program->first_exited))
            program_signal(program, signal);
        ok = parking_refresh(&regulator->parking, &next_ns, error) &&
             crew_check(&regulator->crew, error) && program_wait(program, next_ns, error);
    }
    return ok;
}

static bool regulate(struct regulator *regulator, struct regulated_run *run,
                     struct rtfit_error *error)
{
    struct program *program = &regulator->program;
    struct crew *crew = &regulator->crew;

    program->report->regulated = true;
    bool ok = parking_open(&regulator->parking, program->keeper, program->report->pid, error) &&
              crew_open(crew, error) && open_lanes(regulator, error) && crew_start(crew, error) &&
              supervise(regulator, error);

    crew_stop(crew);
    run->cpus = regulator->setup->placement->measured;
    ok = ok && crew_close_books(crew, run, error) && parking_check(&regulator->parking, error);
    if (ok) {
        run->wait_status = program->report->wait_status;
        run->start_error = program->report->start_error;
        run->start_ns = program->start_ns;
        run->wall_ns = max_u64(excess_u64(program->report->end_ns, program->start_ns), 1);
    }
    crew_close(crew);
    parking_close(&regulator->parking);
    return ok && program_check_started(program, error);
}

bool regulator_run(const struct regulator_setup *setup, struct launch *launch,
                   struct regulated_run *run, struct rtfit_error *error)
{
    struct regulator *regulator = calloc(1, sizeof(*regulator));

    *run = (struct regulated_run){0};
    if (!regulator)
        return FAIL_NO_MEMORY(error);
    regulator->setup = setup;
    bool ok = counter_begin_run(setup->counter, launch, error);

    if (!ok && error->system_error == ENOEXEC)
        run->start_error = ENOEXEC;
    ok = ok && program_prepare(launch, &regulator->program, error) &&
         regulate(regulator, run, error);
    program_close(&regulator->program);
    free(regulator);
    return counter_end_run(setup->counter, ok, error);
}
