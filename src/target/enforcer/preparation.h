/* What the enforcers share while they gather their steps and limits. */
#ifndef TARGET_ENFORCER_PREPARATION_H
#define TARGET_ENFORCER_PREPARATION_H

#include "target/cpus.h"
#include "target/enforcer/enforcer.h"

/* An action's words (apply/action.h). */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A short text, returned by value so that it can be a word. */
struct word {
    char text[320];
};

struct word word_of(const char *format, ...) PRINTF_LIKE(1);
struct path path_of(const char *format, ...) PRINTF_LIKE(1);

bool add_step(struct preparation *work, const char *const *action, const char *const *undo,
              struct rtfit_error *error);
struct apply_step *newest_step(struct preparation *work);
/* A step that writes `text`, and is undone by writing `earlier`. */
bool add_write(struct preparation *work, const char *path, const char *text, const char *earlier,
               struct rtfit_error *error);

/* With nothing recorded but what it is about. `channel` may be CHANNELS, for both. */
struct enforced_limit limit_on(const struct preparation *work, const char *subject,
                               enum channel channel);
bool add_limit(struct preparation *work, const struct enforced_limit *limit,
               struct rtfit_error *error);
/* One that is there already is not added again. */
bool add_caveat(struct preparation *work, struct rtfit_error *error, const char *format, ...)
    PRINTF_LIKE(3);

/*
 * For an error that is of this machine, not of the plan. A real run fails with it. A dry run keeps
 * it as an obstacle and goes on, so that a plan can be looked at anywhere.
 */
bool tolerate(struct preparation *work, struct rtfit_error *error);

cpu_set_t planned_cpus(const struct plan *plan);
/* Of the machine under the root. */
cpu_set_t online_cpus(const struct preparation *work);
/* Tolerates a CPU of the plan that is not online. */
bool check_cpus_online(struct preparation *work, struct rtfit_error *error);
bool note_unplanned_cpus(struct preparation *work, struct rtfit_error *error);

/* The value that the plan gives one of the enforcer's keys, or NULL. */
const struct plan_setting *enforcer_setting(const struct preparation *work, const char *key);

#endif
