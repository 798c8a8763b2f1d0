/*
 * Stalling a whole process tree with SIGSTOP and SIGCONT. Finding the processes is slow, so one
 * thread keeps the list fresh while others stop and continue it. What a process that is not yet
 * listed does is still counted, and repaid.
 */
#ifndef TARGET_REGULATOR_PARKING_H
#define TARGET_REGULATOR_PARKING_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/array.h"
#include "target/process_tree.h"
#include "target/regulator/lifeline.h"

struct parked_process {
    pid_t pid;
    struct lifeline lifeline;
};

struct parking {
    pthread_mutex_t lock;
    /* 0 for a program that was already running, whose processes get a lifeline instead. */
    pid_t keeper;
    ARRAY_OF(struct parked_process) known;
    /* The tree is stopped while there are any. */
    unsigned holders;
    /* Set once signals are, or soon may be, in use: only then is the list kept fresh. */
    atomic_bool wanted;
    /* The errno for which a process could not be stopped, or 0. */
    atomic_int refusal;

    /* For parking_refresh alone. */
    long newest_pid;
    unsigned scans_owed;
};

/* Close it whether or not this succeeds. */
bool parking_open(struct parking *parking, pid_t keeper, pid_t program, struct rtfit_error *error);
void parking_close(struct parking *parking);

/* Makes `*holding` true or false, for one holder, and stops or continues the tree to suit. */
void parking_set(struct parking *parking, bool *holding, bool hold);

/* Looks for new processes, if any can have started, and says when to call it again. */
bool parking_refresh(struct parking *parking, uint64_t *next_ns, struct rtfit_error *error);
/* Whether any process is left that is not a zombie. */
bool parking_has_survivor(struct parking *parking);
/* Fails if a process could not be stopped. */
bool parking_check(const struct parking *parking, struct rtfit_error *error);

#endif
