/* One budget being enforced, by a thread of its own. For the files of this folder alone. */
#ifndef TARGET_REGULATOR_LANE_H
#define TARGET_REGULATOR_LANE_H

#include <semaphore.h>

#include "target/counter/counter.h"
#include "target/regulator/ledger.h"
#include "target/regulator/parking.h"

/* What the lanes of one run share. */
struct lanes_shared {
    struct parking parking;
    /* Becomes readable, and `stopping` true, when the threads are to end. */
    int stop_fd;
    atomic_bool stopping;
    /* Each thread posts it once it is enforcing. */
    sem_t ready;
};

struct lane {
    struct lanes_shared *shared;
    struct meter meter;
    struct ledger ledger;
    /* Open on a CPU that the program was not given: it rings if the program goes there. */
    struct alarm arrival;
    /* The program has run here. */
    bool in_use;
    uint64_t parked_periods;

    pthread_t thread;
    bool started;
    /* Set by a thread that gave up, after `error`. */
    atomic_bool failed;
    struct rtfit_error error;
};

/* The threads' bodies. Each is given its lane. */
void *throttle_main(void *argument);
void *poller_main(void *argument);

/* Reads the meter into the ledger. */
bool lane_update(struct lane *lane, uint64_t now_ns);

/* Sleeps until the deadline, the stop, or one of `count` alarms. Says whether an alarm rang. */
bool lane_sleep(struct lane *lane, uint64_t deadline_ns, struct alarm *alarms, size_t count);

#endif
