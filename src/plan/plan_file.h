/* The plan as a YAML file (docs/plan.md). Paths in it are relative to the file. */
#ifndef PLAN_PLAN_FILE_H
#define PLAN_PLAN_FILE_H

#include "plan/plan.h"

/* Refuses what is cut short, newer or at odds with itself. Release the plan either way. */
bool plan_load(const char *path, struct plan *plan, struct rtfit_error *error);

/* Whether the file looks like a plan, sound or not, rather than like any other input. */
bool plan_recognise(const char *path);

/* Refuses any file but a plan: a slip in the name must not cost a recording. Takes NULL. */
bool plan_may_replace(const char *path, struct rtfit_error *error);

/* Replaces `path` in one step. */
bool plan_save(const struct plan *plan, const char *path, struct rtfit_error *error);

#endif
