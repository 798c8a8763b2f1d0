/* The ways of putting a plan in force, behind one table of operations (docs/apply.md). */
#ifndef TARGET_ENFORCER_ENFORCER_H
#define TARGET_ENFORCER_ENFORCER_H

#include "target/apply/change.h"

/* What an enforcer works on while it adds its steps and limits (preparation.h). */
struct preparation {
    const struct apply_request *request;
    const struct plan *plan;
    const struct enforcer *enforcer;
    struct change *change;
};

struct read_back {
    /* As the limit's `setting`, or NOT_RECORDED where it cannot be read. */
    uint64_t setting;
    char text[128];
    /* Why it does not hold though it is set, or "". */
    char fault[512];
    /* What it has done so far, or "". */
    char remark[PATH_MAX / 4];
};

struct enforcer {
    /* Journals store it. */
    const char *name;
    /* It may be chosen without being named, where the machine offers it. */
    bool automatic;
    /* The keys that a plan may give it, ended by NULL, or NULL. */
    const char *const *keys;
    /* Whether the machine under `root` offers it. The error says what is missing. It is
     * NULL in a row that is only another name for one. */
    bool (*probe)(const char *root, struct rtfit_error *error);

    /* Each checks, then adds steps and limits, and changes nothing. NULL where it cannot. */
    bool (*limit_cpus)(struct preparation *work, struct rtfit_error *error);
    bool (*limit_qos)(struct preparation *work, const struct plan_accelerator *accelerator,
                      struct rtfit_error *error);
    bool (*limit_launches)(struct preparation *work, const struct plan_accelerator *accelerator,
                           struct rtfit_error *error);

    /* Whether it was shut down, which took its settings with it. NULL where it cannot be. */
    bool (*is_gone)(const char *root);

    /* It has only the limit, which may come from the journal. A failure means that it is lost. */
    bool (*read_back)(const struct enforced_limit *limit, struct read_back *found,
                      struct rtfit_error *error);
};

extern const struct enforcer gate_enforcer;
extern const struct enforcer jailhouse_enforcer;
extern const struct enforcer jailhouse_minerva_enforcer;
extern const struct enforcer jailhouse_rt_enforcer;
extern const struct enforcer memguard_enforcer;
extern const struct enforcer qos_enforcer;
extern const struct enforcer regulator_enforcer;
extern const struct enforcer resctrl_enforcer;

/* In the order of preference, and ended by NULL. */
extern const struct enforcer *const enforcers[];

/* Refuses a plan that does not hold, limits nothing or belongs to another machine. */
bool enforcers_check_plan(const struct apply_request *request, struct change *change,
                          struct rtfit_error *error);
/* Chooses the enforcers, and gathers their steps and limits. */
bool enforcers_prepare(const struct apply_request *request, struct change *change,
                       struct rtfit_error *error);

bool enforcer_is_gone(const char *name, const char *root);
bool enforcer_read_back(const struct enforced_limit *limit, struct read_back *found,
                        struct rtfit_error *error);

#endif
