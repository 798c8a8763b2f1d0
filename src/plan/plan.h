/*
 * A plan: the budgets of a whole system, and what follows from them (docs/plan.md). It holds all
 * that is needed to enforce, verify or show it, with no system file or board at hand.
 *
 * A figure may be NOT_RECORDED and a text NULL, unless its comment says otherwise. Fractions are
 * in parts per million. The plan owns its texts, and its paths open from the working directory.
 */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "bandwidth/board.h"
#include "bandwidth/predictor.h"
#include "base/word_list.h"
#include "base/yaml.h"

#define PLAN_FORMAT_VERSION 1
/* CPUs are numbered below this. */
#define PLAN_MAX_CPUS 1024

/* No CPU is in it twice. */
struct cpu_numbers {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

struct texts {
    const char **items;
    size_t count;
    size_t capacity;
};

enum cpu_role {
    ROLE_TASKS,
    ROLE_BEST_EFFORT,
};

struct plan_cpu {
    uint64_t cpu;
    enum cpu_role role;
    /* Reads in each period: at least 1. */
    uint64_t budget_events;
    /* NOT_RECORDED where writes are not regulated. */
    uint64_t write_budget_events;
    /* What its tasks need, before any spare bandwidth. */
    uint64_t smallest_budget_events;
    /* Its reads and writes together, and their share of DRAM, when it uses all its budget. */
    uint64_t bytes_per_s;
    uint64_t utilization_ppm;
    /* In the plan file, or 0. */
    size_t line;
};

/* One channel of a QoS-301/400, in register units. A rate and a burst are never 0. */
struct plan_qos_channel {
    /* rate/4096 transfers a cycle. */
    uint64_t rate;
    /* In transfers. */
    uint64_t burst;
    /* peak/256 transfers a cycle, or 0 for no limit on the peak. */
    uint64_t peak;
};

struct plan_qos {
    /* The device's name in the QoS map, and the map's name. */
    const char *device;
    const char *map;
    /* Of the device's registers, where no map has it. */
    uint64_t address;
    uint64_t clock_hz;
    uint64_t transfer_bytes;
    struct plan_qos_channel channels[CHANNELS];
};

/* One bucket for the accelerator, charged with each command's reads and writes. Neither is 0. */
struct plan_gate {
    uint64_t rate_bytes_per_s;
    uint64_t bucket_bytes;
};

struct plan_accelerator {
    /* Never NULL. */
    const char *name;
    /* Which of the two settings holds. Never CONTROL_NONE. */
    enum board_control control;
    struct plan_qos qos;
    struct plan_gate gate;
    /* The reads and writes that the setting lets through. */
    uint64_t bytes_per_s;
    size_t line;
};

struct plan_task {
    /* Never NULL. */
    const char *name;
    /* Empty for a task that runs on an accelerator alone. */
    struct cpu_numbers cpus;
    const char *accelerator;
    /* From 1. As under SCHED_FIFO, the larger number goes first. */
    uint64_t priority;
    /* Neither is 0 or NOT_RECORDED. */
    uint64_t every_ns;
    uint64_t deadline_ns;
    /* One job under the budgets, with no other task. */
    uint64_t alone_ns;
    /* From a job's release to its end. NOT_RECORDED where there is no bound. */
    uint64_t response_ns;
    /* The most of any recorded job on its CPUs. */
    uint64_t most_reads;
    /* Of its traffic. */
    enum evidence evidence;
    uint64_t footprint_bytes;
    /* The model behind the footprint. */
    const char *allocator;
    /* Where the system file gives them: that model's file, and the cost of a context. */
    const char *allocator_file;
    uint64_t context_bytes;
    struct texts recordings;
    /* Its words, to run in the plan's `directory`. NULL follows the last, where there are any. */
    struct texts command;
    size_t line;
};

enum master_kind {
    MASTER_BASE,
    MASTER_CPU,
    MASTER_BEST_EFFORT,
    MASTER_ACCELERATOR,
    MASTER_FIXED,
};

/* One master's part of the DRAM's time. */
struct plan_master {
    /* Never NULL. */
    const char *name;
    enum master_kind kind;
    uint64_t bytes_per_s;
    uint64_t utilization_ppm;
    /* Of a fixed master. */
    uint64_t memory_bytes;
};

enum constraint_kind {
    /* `needed` and `limit` are nanoseconds. */
    CONSTRAINT_DEADLINE,
    /* They are parts per million. */
    CONSTRAINT_DRAM,
    /* They are bytes. */
    CONSTRAINT_MEMORY,
    /* Something is not recorded, or not well enough. It has no amounts. */
    CONSTRAINT_EVIDENCE,
};

/* A requirement that the system does not meet. */
struct plan_violation {
    enum constraint_kind kind;
    /* The task, where it is about one. */
    const char *task;
    uint64_t needed;
    uint64_t limit;
    /* A sentence, never NULL. */
    const char *problem;
    /* Sentences, of which each would cure it. */
    struct texts cures;
};

struct plan_setting {
    const char *key;
    const char *value;
    size_t line;
};

struct plan_settings {
    struct plan_setting *items;
    size_t count;
    size_t capacity;
};

/* What runs on each best-effort CPU when the plan is verified. */
struct plan_best_effort {
    /* As a task's. */
    struct texts command;
    /* What counts its traffic, where that is not the plan's event. */
    const char *event;
};

/* `enforcer: NAME`, or `enforcer: {name: NAME, KEY: VALUE, ...}`. The enforcer knows its keys. */
struct plan_enforcer {
    const char *name;
    struct plan_settings settings;
    size_t line;
};

struct plan {
    /* The plan file, where it was read from one. */
    const char *file;
    /* The system file, and its folder. */
    const char *system;
    const char *directory;
    const char *board;
    uint64_t board_cpu_count;
    struct plan_enforcer enforcer;
    /* The properties of the machine that all the recordings agree on, by their keys there. */
    struct plan_settings machine;

    /* Neither is 0 or NOT_RECORDED. */
    uint64_t period_ns;
    uint64_t event_bytes;
    const char *read_event;
    const char *write_event;
    /* The weakest of any task. */
    enum evidence evidence;
    bool emulated;

    /* The terms of the predictions. The margin is NOT_RECORDED where the runs' spread gives it. */
    enum basis basis;
    uint64_t margin_ppm;
    uint64_t contention_latency_ns;
    struct overhead overhead;

    ARRAY_OF(struct plan_cpu) cpus;
    ARRAY_OF(struct plan_accelerator) accelerators;
    ARRAY_OF(struct plan_task) tasks;
    struct plan_best_effort best_effort;

    ARRAY_OF(struct plan_master) masters;
    uint64_t utilization_ppm;
    uint64_t saturation_ppm;
    uint64_t memory_bytes;
    uint64_t memory_limit_bytes;

    /* Enforce no plan that does not hold. */
    bool holds;
    ARRAY_OF(struct plan_violation) violations;
    /* Sentences: what the plan rests on and could not check. */
    struct texts assumptions;

    /* Where the texts live. */
    struct yaml_value tree;
    struct word_list kept;
};

/* Each is in the order of its enum and ended by NULL, and is as the plan file and JSON spell it. */
extern const char *const cpu_role_names[];
extern const char *const master_kind_names[];
extern const char *const constraint_kind_names[];
extern const char *const plan_basis_names[];

/* A plan with nothing in it and no figure recorded. */
struct plan plan_empty(void);
void plan_release(struct plan *plan);

/* Makes a text that lives as long as the plan. */
bool plan_keep(struct plan *plan, const char **text, struct rtfit_error *error, const char *format,
               ...) PRINTF_LIKE(4);

/* NULL where the plan has none. */
const struct plan_cpu *plan_find_cpu(const struct plan *plan, uint64_t cpu);
const struct plan_accelerator *plan_find_accelerator(const struct plan *plan, const char *name);
const struct plan_task *plan_find_task(const struct plan *plan, const char *name);

#endif
