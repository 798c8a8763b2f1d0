#include "target/regulator/crew.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "target/priority.h"

bool crew_open(struct crew *crew, struct rtfit_error *error)
{
    crew->online = cpus_online();
    crew->shared.stop_fd = eventfd(0, EFD_CLOEXEC);
    if (crew->shared.stop_fd < 0)
        return FAIL_ERRNO(error, "cannot make an eventfd");
    crew->lanes = calloc((size_t)CPU_COUNT(&crew->online), sizeof(*crew->lanes));
    if (!crew->lanes) {
        close(crew->shared.stop_fd);
        return FAIL_NO_MEMORY(error);
    }
    sem_init(&crew->shared.ready, 0, 0);
    return true;
}

struct lane *crew_add_lane(struct crew *crew, const struct regulation *regulation)
{
    struct lane *lane = &crew->lanes[crew->lane_count++];

    lane->shared = &crew->shared;
    lane->regulation = *regulation;
    return lane;
}

bool crew_start(struct crew *crew, struct rtfit_error *error)
{
    uint64_t start_ns = clock_now_ns();

    for (size_t i = 0; i < crew->lane_count; i++) {
        struct lane *lane = &crew->lanes[i];
        struct reading reading;

        if (!lane_read(lane, &reading, error))
            return false;
        ledger_open(&lane->ledger, &lane->regulation, start_ns);
        ledger_start_from(&lane->ledger, reading.events);
        errno = lane->meter.cpu == ANY_CPU
                    ? pthread_create(&lane->thread, NULL, poller_main, lane)
                    : realtime_thread_start(&lane->thread, lane->meter.cpu, throttle_main, lane);
        /* A CPU outside our cpuset is out of the program's reach too. */
        if (errno == EINVAL && !lane->in_use)
            continue;
        if (errno != 0)
            return FAIL_ERRNO(error, "cannot start the regulator's thread");
        lane->started = true;
        TEMP_FAILURE_RETRY(sem_wait(&crew->shared.ready));
    }
    return true;
}

bool crew_check(const struct crew *crew, struct rtfit_error *error)
{
    for (size_t i = 0; i < crew->lane_count; i++) {
        if (crew->lanes[i].failed)
            return FAIL(error, "the budget is no longer in force: %s",
                        crew->lanes[i].error.message);
    }
    return true;
}

/* A program's meter of one CPU runs only while it is there, so together they cover all its time. */
bool crew_check_coverage(struct crew *crew, struct rtfit_error *error)
{
    uint64_t enabled_ns = UINT64_MAX;
    uint64_t running_ns = 0;
    bool missed = false;

    for (size_t i = 0; i < crew->lane_count; i++) {
        struct reading reading;

        if (!lane_read(&crew->lanes[i], &reading, error))
            return false;
        if (crew->lanes[i].programs.count == 0)
            missed |= was_multiplexed(reading.enabled_ns, reading.running_ns);
        enabled_ns = min_u64(enabled_ns, reading.enabled_ns);
        running_ns += reading.running_ns;
    }
    /* The meters were opened one after another, which is allowed for. */
    return !(missed || was_multiplexed(enabled_ns, running_ns + NS_PER_MS)) ||
           FAIL(error, "the counter was shared with other events for a part of the run, and then "
                       "the budget was not in force; stop other profilers");
}

void crew_stop(struct crew *crew)
{
    if (!crew->lanes)
        return;
    crew->shared.stopping = true;
    eventfd_write(crew->shared.stop_fd, 1);
    for (size_t i = 0; i < crew->lane_count; i++) {
        if (crew->lanes[i].started)
            pthread_join(crew->lanes[i].thread, NULL);
        crew->lanes[i].started = false;
    }
}

static void fill_in(const struct crew *crew, struct regulated_run *run)
{
    const struct lane *first = &crew->lanes[0];
    const struct period_tally *sum = &crew->sum;

    run->periods = sum->periods;
    run->stalled_periods = sum->stalled_periods;
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        bool counted = channel < counter_channels(first->meter.counter);
        bool limited = first->regulation.events[channel] != UNLIMITED_EVENTS;

        run->events[channel] = counted ? sum->events[channel] : NOT_RECORDED;
        run->peak_events[channel] = counted ? sum->peak_events[channel] : NOT_RECORDED;
        /* The tally rounds up. */
        uint64_t most = excess_u64(sum->peak_events[channel], first->regulation.events[channel]);

        run->overshoot_p99_events[channel] =
            limited ? min_u64(tally_overshoot_p99(sum, channel), most) : NOT_RECORDED;
    }
}

bool crew_close_books(struct crew *crew, struct regulated_run *run, struct rtfit_error *error)
{
    if (!crew_check(crew, error) || !crew_check_coverage(crew, error))
        return false;
    for (size_t i = 0; i < crew->lane_count; i++) {
        struct lane *lane = &crew->lanes[i];
        struct reading reading;

        if (!lane_read(lane, &reading, error))
            return false;
        if (!lane->in_use && reading.events[READS] == 0 && reading.events[WRITES] == 0)
            continue;
        if (!lane->books_closed)
            ledger_close(&lane->ledger, reading.events);
        tally_add(&crew->sum, &lane->ledger.tally);
        run->parked_periods += lane->parked_periods;
        run->unheld_periods += lane->progress.unheld_periods;
        if (lane->meter.cpu != ANY_CPU)
            CPU_SET((size_t)lane->meter.cpu, &run->cpus);
    }
    fill_in(crew, run);
    return true;
}

void crew_close(struct crew *crew)
{
    if (!crew->lanes)
        return;
    for (size_t i = 0; i < crew->lane_count; i++) {
        lane_close(&crew->lanes[i]);
        free(crew->lanes[i].programs.items);
        free(crew->lanes[i].arrival_fds.items);
    }
    free(crew->lanes);
    sem_destroy(&crew->shared.ready);
    close(crew->shared.stop_fd);
}
