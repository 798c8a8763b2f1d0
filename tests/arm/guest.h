/*
 * What the scripts in guest/ left in the ARM machine. A name is "SCRIPT/NAME", for the line
 * `keep NAME COMMAND...` of guest/SCRIPT.sh.
 */
#ifndef ARM_GUEST_H
#define ARM_GUEST_H

#include "support/test.h"

/* A file that a script left, such as "pmu/zero.rtfit". The path lives until the next call. */
const char *guest_path(const char *name);

/* As expect_status and expect_json, for a command that ran in the machine. */
struct outcome guest_status(int status, const char *name);
json_t *guest_json(int status, const char *name);

#endif
