/*
 * A CPU and an accelerator, simulated a nanosecond at a time, which is a cycle of the QoS clock.
 * It shares no code with the models that it checks. A transfer and an event are one byte.
 */
#ifndef ACCELERATOR_MACHINE_H
#define ACCELERATOR_MACHINE_H

#include "bandwidth/accelerator.h"
#include "bandwidth/workload.h"

#define MAX_STEPS 600
#define MAX_COMMANDS 10
#define MAX_QUEUES 2

/* A nanosecond of work, which first needs this many transfers. */
struct work {
    unsigned transfers[CHANNELS];
};

struct device_command {
    size_t queue;
    size_t length;
    struct work work[MAX_STEPS];
};

struct cpu_step {
    enum {
        COMPUTE,
        MISS,
        SUBMIT,
        AWAIT
    } action;
    size_t command;
};

/* It awaits every command before it ends. */
struct job_program {
    size_t length;
    struct cpu_step steps[MAX_STEPS];
    size_t command_count;
    struct device_command commands[MAX_COMMANDS];
};

struct conditions {
    /* NULL for none. */
    const struct accelerator_limit *limit;
    /* What the gate's bucket owes at the start, in bytes. QoS buckets start empty. */
    uint64_t debt_bytes;
    /* With no events, the CPU has no budget. The job starts `phase_ns` into a spent period. */
    uint64_t cpu_events;
    uint64_t period_ns;
    uint64_t phase_ns;
    uint64_t regulator_ns;
};

void job_program_make(uint64_t *seed, size_t queues, struct job_program *program);

uint64_t machine_run(const struct job_program *program, const struct conditions *conditions);
/* Adds a run with no limits, sampled every `interval_ns`. */
void machine_record(const struct job_program *program, uint64_t interval_ns,
                    struct workload *workload);

/* A channel's regulator. Start it as zeros, and tick it once a cycle. */
struct qos_counters {
    uint64_t average;
    uint64_t peak;
};

void qos_tick(const struct qos_channel *setting, struct qos_counters *counters);
/* Takes a token of each, if there is one. */
bool qos_take(const struct qos_channel *setting, struct qos_counters *counters);

#endif
