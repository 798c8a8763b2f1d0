/* The system file (docs/plan.md): the tasks and the board that a plan is made for. */
#ifndef PLAN_SYSTEM_H
#define PLAN_SYSTEM_H

#include "bandwidth/workload.h"
#include "memory/caveats.h"
#include "plan/plan.h"

#define SYSTEM_FORMAT_VERSION 1
#define MAX_SYSTEM_TASKS 1024

/* The weak evidence that the file accepts. */
enum consent {
    ACCEPT_PROXY,
    ACCEPT_EMULATED,
    ACCEPT_NO_THRASHER,
    CONSENTS,
};

enum spare_use {
    SPARE_SLACK,
    SPARE_BEST_EFFORT,
    SPARE_TASKS,
};

/* In what order an accelerator takes the commands of different tasks. */
enum arbitration {
    ARBITRATION_FIFO,
    ARBITRATION_PRIORITY,
    ARBITRATION_ANY,
};

/* What a task's recordings show (plan/evidence.h). */
struct task_evidence {
    struct workload workload;
    /* A recording was made beside a cache thrasher. */
    bool beside_thrasher;
    /* Its jobs spent a part of their time off the CPU. */
    bool sleeps;
    /* NOT_RECORDED where some of it is unknown: then `counted_bytes` is what is known. */
    uint64_t footprint_bytes;
    uint64_t counted_bytes;
    char allocator[BOARD_TEXT_SIZE];
    /* NULL for a model that is shipped. */
    const char *allocator_file;
    struct caveats memory_caveats;
};

struct system_task {
    const struct yaml_value *place;
    const char *name;
    /* As the file gives them, relative to itself. */
    struct texts recordings;
    struct texts command;
    struct cpu_numbers cpus;
    /* NULL for none. It is the board's own. */
    const struct board_accelerator *accelerator;
    /* The larger goes first. */
    uint64_t priority;
    uint64_t every_ns;
    uint64_t deadline_ns;
    /* The task's, else the system's, else NOT_RECORDED or NULL. */
    uint64_t margin_ppm;
    const char *allocator;
    /* NOT_RECORDED where they are not given. */
    uint64_t context_bytes;
    uint64_t memory_bytes;
    bool sleeps;
    /* For other tools' files. NULL or 0 where they are not given. */
    const char *event;
    const char *write_event;
    uint64_t clock_hz;
    uint64_t event_bytes;

    struct task_evidence evidence;
};

struct fixed_master {
    const char *name;
    uint64_t bytes_per_s;
    /* 0 where it loads DRAM as the CPUs do. */
    uint64_t fills_bytes_per_s;
    uint64_t memory_bytes;
};

/* A budget that the file sets, and the plan only checks. */
struct given_budget {
    const struct yaml_value *place;
    /* NULL for a CPU. */
    const struct board_accelerator *accelerator;
    uint64_t cpu;
    struct budget budget;
};

/* It points into itself, so it is never copied. */
struct system {
    const char *file;
    struct board board;
    uint64_t period_ns;
    /* NOT_RECORDED where they are not given. */
    uint64_t memory_bytes;
    uint64_t margin_ppm;
    const char *allocator;
    enum basis basis;
    enum spare_use spare;
    enum arbitration arbitration;
    bool regulate_writes;
    bool accepts[CONSENTS];
    struct plan_enforcer enforcer;

    /* There is at least one task. */
    ARRAY_OF(struct system_task) tasks;
    ARRAY_OF(struct fixed_master) fixed;
    ARRAY_OF(struct given_budget) budgets;
    struct {
        struct cpu_numbers cpus;
        struct plan_best_effort work;
        uint64_t memory_bytes;
    } best_effort;

    /* From the recordings: the machine's properties, with no value where they disagree. */
    struct plan_settings machine;
    /* What the recordings leave open, in sentences. */
    struct word_list doubts;

    /* Where the texts live. */
    struct yaml_value tree;
    struct word_list kept;
};

/* Reads the file and its board, but no recording. Release the system either way. */
bool system_read(const char *path, struct system *system, struct rtfit_error *error);
void system_release(struct system *system);

/* For FAIL_IN: the value of `key` in `map`, or the map where it has none. */
const struct yaml_value *place_of(const struct yaml_value *map, const char *key);

/* Keeps a copy of `text` for as long as the system lives. */
bool system_keep(struct system *system, const char *text, const char **kept,
                 struct rtfit_error *error);

#endif
