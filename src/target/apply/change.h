/* What `apply` is to do, or has done: the steps, and the limits that they put in force. */
#ifndef TARGET_APPLY_CHANGE_H
#define TARGET_APPLY_CHANGE_H

#include "base/path.h"
#include "base/word_list.h"
#include "plan/plan.h"
#include "target/process_tree.h"

#define ENFORCER_NAME_SIZE 32

/* It borrows everything. */
struct apply_request {
    const struct plan *plan;
    /* What /sys, /proc and /dev are under: an absolute path, or "" for this machine's own. */
    const char *root;
    /* The journal's folder, as an absolute path. */
    const char *state;
    /* These come before the plan's. */
    const char *const *enforcers;
    size_t enforcer_count;
    /* Where there are any, the CPUs' budgets are for them alone. */
    struct process_list programs;
    /* Instead of the plan's, or NULL. */
    const char *event;
    const char *write_event;
    bool dry_run;
};

struct apply_step {
    char enforcer[ENFORCER_NAME_SIZE];
    /* Actions (action.h). The undo may be repeated, and run though the step never was. */
    struct word_list action;
    struct word_list undo;
    /* Where it is set, `action` only describes it. */
    bool (*perform)(const struct apply_step *step, const struct apply_request *request,
                    struct rtfit_error *error);
    /* For `perform`. It is freed with the step. */
    void *context;
};

enum limit_state {
    /* In a dry run. */
    LIMIT_PLANNED,
    LIMIT_CONFIRMED,
    /* It was written, and cannot be read back. */
    LIMIT_UNCONFIRMED,
    LIMIT_LOST,
};

struct enforced_limit {
    char enforcer[ENFORCER_NAME_SIZE];
    /* "CPU 2" or an accelerator's name, and "reads", "writes" or "reads and writes". */
    char subject[256];
    char traffic[32];
    /* Either may be NOT_RECORDED. The second is what the setting lets through, after rounding. */
    uint64_t planned_bytes_per_s;
    uint64_t bytes_per_s;
    /* The setting in the hardware's own terms. */
    char setting_text[128];

    /* The enforcer's own: where it reads the limit back, what it must find, and what it found. */
    struct path place;
    uint64_t index;
    uint64_t setting;
    /* NOT_RECORDED where there is none to check a restore against. */
    uint64_t earlier;

    /* Of the last reading. The remark is why it is lost, or what it has done so far. */
    enum limit_state state;
    char remark[sizeof(((struct rtfit_error *)0)->message)];
};

/* Zero is empty. */
struct change {
    ARRAY_OF(struct apply_step) steps;
    ARRAY_OF(struct enforced_limit) limits;
    /* Sentences: how what is in force falls short of what the plan assumes. */
    struct word_list caveats;
    /* Of a dry run: why a real one would be refused here. */
    struct word_list obstacles;
    /* The shares of DRAM that rounding up has added, and rounding down has freed. */
    uint64_t added_ppm;
    uint64_t freed_ppm;
};

void step_release(struct apply_step *step);
void change_release(struct change *change);

/* By enum limit_state, as JSON has them. */
const char *limit_state_name(enum limit_state state);
bool change_has_lost_limit(const struct change *change);

/* A digest of all that `apply` would put in force. */
uint64_t plan_digest(const struct plan *plan);

#endif
