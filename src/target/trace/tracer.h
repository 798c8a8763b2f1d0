/*
 * Traces the memory of one run of an unmodified program: its allocation calls, through hooks that
 * are preloaded into it, and its host memory, from /proc. docs/tracing.md says what is seen.
 */
#ifndef TARGET_TRACE_TRACER_H
#define TARGET_TRACE_TRACER_H

#include <sys/types.h>

#include "recording/recording.h"

struct trace_options {
    bool malloc;
    bool no_stacks;
    /* The program runs under qemu-user, so host memory is not recorded. */
    bool emulated;
};

struct tracer;

/* One for each run. */
bool tracer_open(const struct trace_options *options, struct tracer **tracer,
                 struct rtfit_error *error);

/* "NAME=VALUE" strings, ended by NULL, to set in the program's environment. The tracer's own. */
char *const *tracer_environment(const struct tracer *tracer);

/*
 * Call it just before the program is released to exec. The program and all that it starts are the
 * descendants of `keeper`, which is not measured. Starts a thread with the caller's affinity.
 */
bool tracer_start(struct tracer *tracer, pid_t keeper, uint64_t start_ns,
                  struct rtfit_error *error);

/* Once the whole tree has exited: writes the memory evidence into the recording's open run. */
bool tracer_finish(struct tracer *tracer, struct recording *recording, struct rtfit_error *error);

/* At any stage. Takes NULL. */
void tracer_close(struct tracer *tracer);

#endif
