/* One budget being enforced, by a thread of its own. For the files of this folder alone. */
#ifndef TARGET_REGULATOR_LANE_H
#define TARGET_REGULATOR_LANE_H

#include <semaphore.h>

#include "base/array.h"
#include "target/counter/counter.h"
#include "target/regulator/ledger.h"
#include "target/regulator/parking.h"

/* What the lanes of one regulator share. */
struct lanes_shared {
    /* Becomes readable, and `stopping` true, when the threads are to end. */
    int stop_fd;
    atomic_bool stopping;
    /* Each thread posts it once it is enforcing. */
    sem_t ready;
};

/* A program that spends the lane's budget. */
struct lane_program {
    struct parking *parking;
    /* Of a program that was already running: one, or one for each thread that it had then. */
    ARRAY_OF(struct meter) meters;
    /* Where its own begin among the lane's `arrival_fds`. */
    size_t first_arrival_fd;
    uint64_t events;
    /* It has caused no event here since the last period without a stall, so no signal is for it. */
    bool idle;
    bool parked;
};

/* The figures so far, for other threads to read. */
struct lane_progress {
    /* When the thread last ran, or 0 while it waits for a program to arrive. */
    _Atomic uint64_t updated_ns;
    _Atomic uint64_t periods;
    _Atomic uint64_t stalled_periods;
    /* Those in which a whole CPU caused events past its budget that are never repaid. */
    _Atomic uint64_t unheld_periods;
    _Atomic uint64_t events[CHANNELS];
};

struct lane {
    struct lanes_shared *shared;
    struct regulation regulation;
    /* It has the alarms. It also counts, unless the lane is `attached`. */
    struct meter meter;
    bool attached;
    /* The thread has made the ledger's last entry. */
    bool books_closed;
    /* None for a whole CPU. */
    ARRAY_OF(struct lane_program) programs;
    struct ledger ledger;
    /* Open on a CPU that the program was not given: it rings if the program goes there. */
    struct alarm arrival;
    /* Events on the threads of running programs, which ring `arrival`. */
    ARRAY_OF(int) arrival_fds;
    /* The program has run here. */
    bool in_use;
    uint64_t parked_periods;
    struct lane_progress progress;

    pthread_t thread;
    bool started;
    /* Set by a thread that gave up, after `error`. */
    atomic_bool failed;
    struct rtfit_error error;
};

/* The threads' bodies. Each is given its lane. */
void *throttle_main(void *argument);
void *poller_main(void *argument);

/* For a lane of one CPU: an alarm for each budget. */
bool lane_open_alarms(struct lane *lane, struct rtfit_error *error);
/* Has them ring no later than after `left` more events. */
bool lane_set_alarm(struct lane *lane, enum channel channel, uint64_t left);
/* Whether a meter covers one thread and what it starts, and not the whole process. */
bool lane_meters_threads(const struct lane *lane);
/* The event that rings `arrival`. */
struct perf_event_attr lane_arrival_event(const struct lane *lane);
/* Closes all that counts and rings, and forgets the programs. */
void lane_close(struct lane *lane);

/* Any thread may call this. */
bool lane_read(struct lane *lane, struct reading *reading, struct rtfit_error *error);
/* Reads the meters into the ledger. */
bool lane_update(struct lane *lane, uint64_t now_ns);

/* Stops the programs that spent the budget with a signal, or continues them. */
void lane_park(struct lane *lane, bool park);
/* Signals are, or soon may be, in use. */
void lane_expect_parking(struct lane *lane);

/* Sleeps until the deadline, the stop, or one of `count` alarms. Says whether an alarm rang. */
bool lane_sleep(struct lane *lane, uint64_t deadline_ns, struct alarm *alarms, size_t count);

#endif
