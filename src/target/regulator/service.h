/*
 * A hold in a process of its own, `rt-regulator`, which outlives the rtfit that started it. It is
 * known by a path: it keeps PATH.lock locked while it lives, and its figures in PATH.json.
 */
#ifndef TARGET_REGULATOR_SERVICE_H
#define TARGET_REGULATOR_SERVICE_H

#include "target/regulator/hold.h"

/* Returns once the budgets are in force. The caller must have no other thread. */
bool service_start(const char *path, const struct hold_setup *setup, struct rtfit_error *error);

/* Returns once it has ended, and removes its files. It need not be running. */
bool service_stop(const char *path, struct rtfit_error *error);

/* Fails, with the reason, unless it is regulating `cpu`. The figures may be a second old. */
bool service_query(const char *path, int cpu, pid_t *pid, struct hold_progress *progress,
                   struct rtfit_error *error);

#endif
