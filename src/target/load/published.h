/* The memory in which `rtfit load` publishes its traffic, so that it needs no PMU to be counted. */
#ifndef TARGET_LOAD_PUBLISHED_H
#define TARGET_LOAD_PUBLISHED_H

#include <sched.h>
#include <stdatomic.h>

#include "bandwidth/budget.h"

#define LOAD_EVENT "load"
#define LOAD_LINE_BYTES 64
/* The same in every load, for hardware breakpoints, and free under AddressSanitizer too. */
#define LOAD_COUNTER_ADDRESS UINT64_C(0x70000000)
#define LOAD_READS_PER_TICK 1024
/* The id of the segment that the loads of a run share. */
#define LOAD_COUNTER_VARIABLE "RTFIT_LOAD_COUNTER"

struct published_cpu {
    _Alignas(64) _Atomic uint64_t events[CHANNELS];
    /* On reaching this count, and after it, a load stores to `alarm`. */
    _Atomic uint64_t alarm_at[CHANNELS];
};

struct published_load {
    /* Stores to these make it a perf counter: a breakpoint event counts them. */
    volatile uint64_t tick;
    volatile uint64_t alarm;
    uint64_t magic;
    /* How many loads have published here. */
    _Atomic uint64_t publishers;
    /* One more than the highest CPU that can be counted. */
    uint64_t cpu_count;
    struct published_cpu cpus[CPU_SETSIZE];
};

/* Each maps it, until published_close. For the counter: new memory, or a running load's. */
bool published_create(struct published_load **load, int *segment, struct rtfit_error *error);
bool published_find(pid_t pid, struct published_load **load, struct rtfit_error *error);
/* For a load, at the fixed address: what the environment names, or else new memory. */
bool published_join(struct published_load **load, struct rtfit_error *error);
/* Takes NULL. */
void published_close(struct published_load *load);

/* The counts of the CPU that the caller is on. */
struct published_cpu *published_here(struct published_load *load);
/* At most LOAD_READS_PER_TICK reads at a time. */
void published_add(struct published_load *load, struct published_cpu *cpu, enum channel channel,
                   uint64_t events);

#endif
