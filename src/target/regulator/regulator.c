/* Sets up the lanes of one run, watches over them, and adds up what they saw. */
#include "target/regulator/regulator.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.h"
#include "target/interrupt.h"
#include "target/priority.h"
#include "target/program.h"
#include "target/regulator/lane.h"

/* How long the program can run on a CPU that it was not given before that is noticed. */
#define ARRIVAL_NS (20 * NS_PER_US)

struct regulator {
    const struct regulator_setup *setup;
    struct program program;
    struct lanes_shared shared;
    struct lane *lanes;
    size_t lane_count;
    struct period_tally sum;
};

static bool open_throttle(struct lane *lane, const struct regulation *regulation,
                          struct rtfit_error *error)
{
    struct meter *meter = &lane->meter;
    struct perf_event_attr arrival = perf_task_clock();

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        if (regulation->events[channel] != UNLIMITED_EVENTS &&
            !meter->counter->kind->open_alarm(meter, channel, error))
            return false;
    }
    arrival.sample_period = ARRIVAL_NS;
    arrival.exclude_kernel = !meter->counter->counts_kernel;
    return lane->in_use ||
           alarm_open(arrival, meter->pid, meter->cpu, "CPU time", &lane->arrival, error);
}

static bool open_lane(struct regulator *regulator, int cpu, struct rtfit_error *error)
{
    const struct regulator_setup *setup = regulator->setup;
    struct lane *lane = &regulator->lanes[regulator->lane_count++];

    lane->shared = &regulator->shared;
    lane->in_use = cpu == ANY_CPU || cpus_contain(&setup->placement->measured, cpu);
    return meter_open(&lane->meter, setup->counter, regulator->program.report->pid, cpu, error) &&
           (cpu == ANY_CPU || open_throttle(lane, &setup->regulation, error));
}

/* A program can change its own affinity, so every CPU has a lane, asleep until it is needed. */
static bool open_lanes(struct regulator *regulator, struct rtfit_error *error)
{
    cpu_set_t cpus = cpus_online();
    bool ok = true;

    regulator->lanes = calloc((size_t)CPU_COUNT(&cpus), sizeof(*regulator->lanes));
    if (!regulator->lanes)
        return FAIL_NO_MEMORY(error);
    if (regulator->setup->method == METHOD_SIGNALS)
        return open_lane(regulator, ANY_CPU, error);
    for (int cpu = cpus_next(&cpus, -1); ok && cpu >= 0; cpu = cpus_next(&cpus, cpu))
        ok = open_lane(regulator, cpu, error);
    return ok;
}

static bool start_lanes(struct regulator *regulator, struct rtfit_error *error)
{
    uint64_t start_ns = clock_now_ns();

    for (struct lane *lane = regulator->lanes; lane < regulator->lanes + regulator->lane_count;
         lane++) {
        ledger_open(&lane->ledger, &regulator->setup->regulation, start_ns);
        errno = lane->meter.cpu == ANY_CPU
                    ? pthread_create(&lane->thread, NULL, poller_main, lane)
                    : realtime_thread_start(&lane->thread, lane->meter.cpu, throttle_main, lane);
        /* A CPU outside our cpuset is out of the program's reach too. */
        if (errno == EINVAL && !lane->in_use)
            continue;
        if (errno != 0)
            return FAIL_ERRNO(error, "cannot start the regulator's thread");
        lane->started = true;
        TEMP_FAILURE_RETRY(sem_wait(&regulator->shared.ready));
    }
    return true;
}

static void stop_lanes(struct regulator *regulator)
{
    regulator->shared.stopping = true;
    eventfd_write(regulator->shared.stop_fd, 1);
    for (size_t i = 0; i < regulator->lane_count; i++) {
        if (regulator->lanes[i].started)
            pthread_join(regulator->lanes[i].thread, NULL);
    }
}

static bool check_lanes(const struct regulator *regulator, struct rtfit_error *error)
{
    for (size_t i = 0; i < regulator->lane_count; i++) {
        if (regulator->lanes[i].failed)
            return FAIL(error, "the budget is no longer in force: %s",
                        regulator->lanes[i].error.message);
    }
    return true;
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
        ok = parking_refresh(&regulator->shared.parking, &next_ns, error) &&
             check_lanes(regulator, error) && program_wait(program, next_ns, error);
    }
    return ok;
}

/* A meter of one CPU runs only while the program is there, so together they cover all its time. */
static bool close_books(struct regulator *regulator, struct regulated_run *run,
                        struct rtfit_error *error)
{
    uint64_t enabled_ns = UINT64_MAX;
    uint64_t running_ns = 0;

    run->cpus = regulator->setup->placement->measured;
    for (struct lane *lane = regulator->lanes; lane < regulator->lanes + regulator->lane_count;
         lane++) {
        struct reading reading = {0};

        if (!meter_read(&lane->meter, &reading, error))
            return false;
        enabled_ns = min_u64(enabled_ns, reading.enabled_ns);
        running_ns += reading.running_ns;
        if (!lane->in_use && reading.events[READS] == 0 && reading.events[WRITES] == 0)
            continue;
        ledger_close(&lane->ledger, reading.events);
        tally_add(&regulator->sum, &lane->ledger.tally);
        run->parked_periods += lane->parked_periods;
        if (lane->meter.cpu != ANY_CPU)
            CPU_SET((size_t)lane->meter.cpu, &run->cpus);
    }
    /* The meters were opened one after another, which is allowed for. */
    if (was_multiplexed(enabled_ns, running_ns + NS_PER_MS))
        return FAIL(error,
                    "the counter was shared with other events for a part of the run, and then "
                    "the budget was not in force; stop other profilers");
    return !regulator->shared.parking.refused ||
           FAIL(error, "a process of another user could not be stalled; run rtfit as root");
}

static void fill_in(const struct regulator *regulator, struct regulated_run *run)
{
    const struct keeper_report *report = regulator->program.report;
    const struct period_tally *sum = &regulator->sum;

    run->wait_status = report->wait_status;
    run->start_error = report->start_error;
    run->wall_ns = max_u64(excess_u64(report->end_ns, regulator->program.start_ns), 1);
    run->periods = sum->periods;
    run->stalled_periods = sum->stalled_periods;
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        bool counted = channel < counter_channels(regulator->setup->counter);
        bool limited = regulator->setup->regulation.events[channel] != UNLIMITED_EVENTS;

        run->events[channel] = counted ? sum->events[channel] : NOT_RECORDED;
        run->peak_events[channel] = counted ? sum->peak_events[channel] : NOT_RECORDED;
        run->overshoot_p99_events[channel] =
            limited ? tally_overshoot_p99(sum, channel) : NOT_RECORDED;
    }
}

static bool regulate(struct regulator *regulator, struct regulated_run *run,
                     struct rtfit_error *error)
{
    struct lanes_shared *shared = &regulator->shared;
    struct program *program = &regulator->program;

    shared->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (shared->stop_fd < 0)
        return FAIL_ERRNO(error, "cannot make an eventfd");
    sem_init(&shared->ready, 0, 0);
    program->report->regulated = true;
    bool ok = parking_open(&shared->parking, program->keeper, program->report->pid, error) &&
              open_lanes(regulator, error) && start_lanes(regulator, error) &&
              supervise(regulator, error);

    stop_lanes(regulator);
    ok = ok && check_lanes(regulator, error) && close_books(regulator, run, error);
    if (ok)
        fill_in(regulator, run);
    for (size_t i = 0; i < regulator->lane_count; i++) {
        alarm_close(&regulator->lanes[i].arrival);
        meter_close(&regulator->lanes[i].meter);
    }
    free(regulator->lanes);
    parking_close(&shared->parking);
    sem_destroy(&shared->ready);
    close(shared->stop_fd);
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
