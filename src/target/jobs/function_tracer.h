/*
 * Turns the calls of one function into job markers, with ptrace and hardware breakpoints. It
 * changes neither the program's code nor its stack, and needs no privilege (docs/jobs.md).
 */
#ifndef TARGET_JOBS_FUNCTION_TRACER_H
#define TARGET_JOBS_FUNCTION_TRACER_H

#include <sys/types.h>

#include "target/jobs/marker_log.h"

struct function_tracer;

/*
 * Follows `pid`, which has yet to exec, and all that it starts, from a thread of its own. A later
 * failure goes to the segment's news, and ends the program.
 */
bool function_tracer_start(struct job_segment *segment, pid_t pid, struct function_tracer **started,
                           struct rtfit_error *error);
/* Once the program has ended. Takes NULL, and also what failed to start. */
void function_tracer_close(struct function_tracer *tracer);

#endif
