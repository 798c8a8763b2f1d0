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

#include "target/process_tree.h"

struct parking {
    pthread_mutex_t lock;
    pid_t keeper;
    struct process_list known;
    /* The tree is stopped while there are any. */
    unsigned holders;
    /* Set once signals are, or soon may be, in use: only then is the list kept fresh. */
    atomic_bool wanted;
    /* A process could not be signalled, since it runs as another user. */
    bool refused;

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

#endif
