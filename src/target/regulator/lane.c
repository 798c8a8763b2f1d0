#include "target/regulator/lane.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "target/program.h"

/* How long the program can run on a CPU that it was not given before that is noticed. */
#define ARRIVAL_NS (20 * NS_PER_US)

bool lane_open_alarms(struct lane *lane, struct rtfit_error *error)
{
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        if (lane->regulation.events[channel] != UNLIMITED_EVENTS &&
            !lane->meter.counter->kind->open_alarm(&lane->meter, channel, error))
            return false;
    }
    return true;
}

bool lane_meters_threads(const struct lane *lane)
{
    return lane->meter.counter->kind == &perf_counter_kind;
}

bool lane_set_alarm(struct lane *lane, enum channel channel, uint64_t left)
{
    const struct counter_kind *kind = lane->meter.counter->kind;

    if (!lane->attached || lane_meters_threads(lane))
        return kind->set_alarm(&lane->meter, channel, lane->ledger.counts[channel], left,
                               &lane->error);
    /* Each program watches its own count, so each gets a share of what is left. */
    for (size_t i = 0; i < lane->programs.count; i++) {
        struct meter *meter = &lane->programs.items[i].meters.items[0];
        struct reading reading = {0};

        if (!meter_read(meter, &reading, &lane->error) ||
            !kind->set_alarm(meter, channel, reading.events[channel],
                             divide_up(left, lane->programs.count), &lane->error))
            return false;
    }
    return true;
}

struct perf_event_attr lane_arrival_event(const struct lane *lane)
{
    struct perf_event_attr attr = perf_task_clock();

    attr.sample_period = ARRIVAL_NS;
    attr.wakeup_events = 1;
    attr.exclude_kernel = !lane->meter.counter->counts_kernel;
    return attr;
}

void lane_close(struct lane *lane)
{
    while (lane->arrival_fds.count > 0)
        close(lane->arrival_fds.items[--lane->arrival_fds.count]);
    alarm_close(&lane->arrival);
    meter_close(&lane->meter);
    while (lane->programs.count > 0) {
        struct lane_program *program = &lane->programs.items[--lane->programs.count];

        for (size_t i = 0; i < program->meters.count; i++)
            meter_close(&program->meters.items[i]);
        free(program->meters.items);
    }
}

static bool add_readings(struct lane_program *program, struct reading *sum,
                         struct rtfit_error *error)
{
    for (size_t i = 0; i < program->meters.count; i++) {
        struct reading reading = {0};

        if (!meter_read(&program->meters.items[i], &reading, error))
            return false;
        sum->stale |= reading.stale;
        sum->events[READS] += reading.events[READS];
        sum->events[WRITES] += reading.events[WRITES];
        sum->enabled_ns += reading.enabled_ns;
        sum->running_ns += reading.running_ns;
    }
    return true;
}

static bool read_meters(struct lane *lane, bool note_activity, struct reading *reading,
                        struct rtfit_error *error)
{
    *reading = (struct reading){0};
    if (!lane->attached)
        return meter_read(&lane->meter, reading, error);
    for (size_t i = 0; i < lane->programs.count; i++) {
        struct lane_program *program = &lane->programs.items[i];
        uint64_t others = reading->events[READS] + reading->events[WRITES];

        if (!add_readings(program, reading, error))
            return false;
        uint64_t events = reading->events[READS] + reading->events[WRITES] - others;

        if (note_activity && events > program->events) {
            program->events = events;
            program->idle = false;
        }
    }
    return true;
}

bool lane_read(struct lane *lane, struct reading *reading, struct rtfit_error *error)
{
    return read_meters(lane, false, reading, error);
}

bool lane_update(struct lane *lane, uint64_t now_ns)
{
    struct ledger *ledger = &lane->ledger;
    struct reading reading;

    if (lane->attached && now_ns >= ledger->period_end_ns && !ledger->stalled) {
        for (size_t i = 0; i < lane->programs.count; i++)
            lane->programs.items[i].idle = true;
    }
    if (!read_meters(lane, true, &reading, &lane->error))
        return false;
    ledger_update(ledger, now_ns, reading.events);
    lane->progress.updated_ns = now_ns;
    lane->progress.periods = ledger->tally.periods;
    lane->progress.stalled_periods = ledger->tally.stalled_periods;
    for (enum channel channel = READS; channel < CHANNELS; channel++)
        lane->progress.events[channel] = ledger->tally.events[channel];
    return true;
}

void lane_park(struct lane *lane, bool park)
{
    for (size_t i = 0; i < lane->programs.count; i++) {
        struct lane_program *program = &lane->programs.items[i];

        parking_set(program->parking, &program->parked, park && !program->idle);
    }
}

void lane_expect_parking(struct lane *lane)
{
    for (size_t i = 0; i < lane->programs.count; i++)
        lane->programs.items[i].parking->wanted = true;
}

bool lane_sleep(struct lane *lane, uint64_t deadline_ns, struct alarm *alarms, size_t count)
{
    struct pollfd waits[1 + CHANNELS] = {{lane->shared->stop_fd, POLLIN, 0}};
    bool rang = false;

    for (size_t i = 0; i < count; i++)
        waits[1 + i] =
            (struct pollfd){alarms[i].ring && !alarms[i].ended ? alarms[i].fd : -1, POLLIN, 0};

    struct timespec timeout = ns_to_timespec(excess_u64(deadline_ns, clock_now_ns()));

    if (ppoll(waits, 1 + count, deadline_ns == NO_DEADLINE ? NULL : &timeout, NULL) <= 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        /* Once its program has gone, an event is ready for ever, and must not keep us awake. */
        alarms[i].ended |= (waits[1 + i].revents & ~POLLIN) != 0;
        rang |= waits[1 + i].revents == POLLIN;
    }
    return rang;
}
