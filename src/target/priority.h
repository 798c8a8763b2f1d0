/* Scheduling for rtfit's own threads, whose wake-ups have to be on time. */
#ifndef TARGET_PRIORITY_H
#define TARGET_PRIORITY_H

#include <pthread.h>

#include "base/error.h"

/* Starts a SCHED_FIFO thread on `cpu`, at the highest priority allowed. 0, or the errno. */
int realtime_thread_start(pthread_t *thread, int cpu, void *(*body)(void *), void *argument);
bool realtime_is_allowed(void);

struct saved_priority {
    bool raised;
    int timer_slack_ns;
};

/* Makes the calling thread's timers exact, and it the lowest real-time thread where it may be. */
struct saved_priority priority_raise(void);
void priority_restore(struct saved_priority saved);

#endif
