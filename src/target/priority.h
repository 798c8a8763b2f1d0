/* Scheduling for rtfit's own threads, whose wake-ups have to be on time. */
#ifndef TARGET_PRIORITY_H
#define TARGET_PRIORITY_H

#include <pthread.h>

#include "base/error.h"

/* Starts a SCHED_FIFO thread on `cpu`, at the highest priority allowed. 0, or the errno. */
int realtime_thread_start(pthread_t *thread, int cpu, void *(*body)(void *), void *argument);
bool realtime_is_allowed(void);
/* An ordinary thread on `cpu`, or with -1 wherever the caller may run. */
bool pinned_thread_start(pthread_t *thread, int cpu, void *(*body)(void *), void *argument,
                         struct rtfit_error *error);

/* The two settings by which the kernel keeps a share of each second for ordinary tasks. */
#define RT_RUNTIME_PATH "/proc/sys/kernel/sched_rt_runtime_us"
#define FAIR_SERVER_PATH_FORMAT "/sys/kernel/debug/sched/fair_server/cpu%d/runtime"
/* The second came with Linux 6.12, and works whether or not debugfs is mounted. */
bool kernel_has_fair_server(void);
/* Whether it does so on `cpu`, or may. */
bool realtime_is_rationed(int cpu);

struct saved_priority {
    bool raised;
    int timer_slack_ns;
};

/* Makes the calling thread's timers exact, and it the lowest real-time thread where it may be. */
struct saved_priority priority_raise(void);
void priority_restore(struct saved_priority saved);

/* The same, but just below the throttle threads, and so above every task. */
struct saved_priority priority_raise_above_tasks(void);

#endif
