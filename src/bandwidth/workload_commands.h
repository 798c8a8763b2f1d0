/* The accelerator's part of a workload, for workload.c. */
#ifndef BANDWIDTH_WORKLOAD_COMMANDS_H
#define BANDWIDTH_WORKLOAD_COMMANDS_H

#include "bandwidth/workload.h"

/* The workload has the recording's runs or jobs already, from `first_run` on. */
bool workload_add_commands(struct workload *workload, struct recording *recording, size_t first_run,
                           struct rtfit_error *error);
void workload_release_commands(struct workload *workload);

#endif
