/* From a system file to the system with its tasks' evidence. */
#ifndef IMPORT_SYSTEM_INPUTS_H
#define IMPORT_SYSTEM_INPUTS_H

#include "plan/system.h"

/* Release the system whether or not this succeeds. */
bool system_load(const char *path, struct system *system, struct rtfit_error *error);

#endif
