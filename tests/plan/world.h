/*
 * Random systems whose every job is known tick by tick and event by event. Neither they nor their
 * simulator use any code of the planner's or the predictors'.
 */
#ifndef PLAN_WORLD_H
#define PLAN_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TICK_NS UINT64_C(100000)
#define TRANSFER_BYTES 64
#define WORLD_CPUS 3
#define WORLD_TASKS 5
#define WORLD_RUNS 4
#define MAX_STEPS 160
#define MAX_COMMANDS 3
#define MAX_COMMAND_TICKS 24

enum step_kind {
    /* Each of its CPUs causes its events, and then works for a tick. With none, a tick passes. */
    STEP_WORK,
    /* These take no time, but need the task's first CPU, if it has one. */
    STEP_SUBMIT,
    STEP_WAIT,
    STEP_END,
};

struct world_step {
    enum step_kind kind;
    /* A bit for each CPU. */
    unsigned cpus;
    /* Reads and writes, all on one of those CPUs. */
    unsigned events[2];
    unsigned events_cpu;
};

struct world_command {
    unsigned ticks;
    /* Read and written at the start of each tick. */
    unsigned transfers[MAX_COMMAND_TICKS][2];
};

struct world_job {
    struct world_step steps[MAX_STEPS];
    struct world_command commands[MAX_COMMANDS];
    unsigned command_count;
    unsigned ticks;
};

struct world_task {
    unsigned cpus;
    bool uses_accelerator;
    /* Its recording is of a DDR counter, and its job is one command. */
    bool is_counted;
    bool sleeps;
    /* It keeps its CPU while it waits for the accelerator. */
    bool spins;
    unsigned every;
    unsigned deadline;
    /* 0 where the plan gives them. */
    unsigned priority;
    struct world_job runs[WORLD_RUNS];
    unsigned run_count;
};

enum world_order {
    ORDER_FIFO,
    ORDER_PRIORITY,
    ORDER_ANY,
};

struct world {
    unsigned period;
    unsigned regulator_ticks;
    unsigned regulator_events;
    bool regulates_writes;
    bool has_gate;
    enum world_order order;
    struct world_task tasks[WORLD_TASKS];
    unsigned task_count;
};

/* A small one has two CPUs at most, and few events. */
void world_make(uint64_t *seed, bool small, struct world *world);

unsigned command_transfers(const struct world_command *command, unsigned channel);

#endif
