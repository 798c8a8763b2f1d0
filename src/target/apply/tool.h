/* Running a short command of another package, with no shell, and keeping what it says. */
#ifndef TARGET_APPLY_TOOL_H
#define TARGET_APPLY_TOOL_H

#include "base/error.h"

struct tool_run {
    bool started;
    /* The start of its stdout and stderr. */
    char output[4096];
};

/*
 * `words[0]` is a path. Fails unless it exits with 0 in time. It has a process group of its own,
 * so that Ctrl-C does not cut it short.
 */
bool tool_run(char *const *words, struct tool_run *run, struct rtfit_error *error);

#endif
