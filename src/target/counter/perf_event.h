/* An event of the kernel's perf interface, and opening it. */
#ifndef TARGET_COUNTER_PERF_EVENT_H
#define TARGET_COUNTER_PERF_EVENT_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "recording/traffic.h"

#define MAX_PMU_INSTANCES 64
#define ANY_CPU (-1)
#define ANY_PROCESS (-1)

/* One controller of an uncore or DDR PMU, and the CPU from which it is read. */
struct pmu_instance {
    uint32_t type;
    int cpu;
};

struct perf_event {
    char name[EVENT_NAME_SIZE];
    /* What to count: the type, the configs and the modes left out. */
    struct perf_event_attr attr;
    /* Where there are any, the event counts the whole machine and cannot follow a program. */
    struct pmu_instance instances[MAX_PMU_INSTANCES];
    size_t instance_count;
    /* As the PMU states it, or 0. */
    uint64_t event_bytes;
};

/* A name as perf has it: generic, raw (r17), pmu/terms/, a vendor's, a tracepoint or mem:ADDRESS.
 */
bool perf_event_parse(const char *text, struct perf_event *event, struct rtfit_error *error);

/* Sets `fd`, to -1 on failure. The error names `what` and, for a denial, has the remedy. */
bool perf_open(struct perf_event_attr attr, pid_t pid, int cpu, int group_fd, const char *what,
               int *fd, struct rtfit_error *error);
bool perf_was_denied(const struct rtfit_error *error);

/* The CPU time of a program and of all that it starts. */
struct perf_event_attr perf_task_clock(void);

/* An event whose descriptor becomes readable each time that it overflows. Zero is none. */
struct alarm {
    int fd;
    void *ring;
    /* Its program has exited. */
    bool ended;
    /* Of alarm_set_once: whether it has been called, and how far the ring was written then. */
    bool is_set;
    uint64_t head_when_set;
};

/* `attr` has its sample period. */
bool alarm_open(struct perf_event_attr attr, pid_t pid, int cpu, const char *what,
                struct alarm *alarm, struct rtfit_error *error);
/* It rings once, after this many events. It must have been opened disabled, and not inherited. */
bool alarm_set_once(struct alarm *alarm, uint64_t events, struct rtfit_error *error);
void alarm_close(struct alarm *alarm);

#endif
