/* Independent tasks of a long analysis, spread over the CPUs that the process may use. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

#include "base/error.h"

/* Each thread has a task's memory, so their number is bounded even on a large machine. */
#define PARALLEL_MAX_THREADS 8

typedef bool parallel_task(size_t index, void *context, struct rtfit_error *error);

/*
 * Runs the tasks 0 to `count` - 1, in this thread alone unless the work is `long_enough` to pay for
 * others. A task logs nothing but progress. The error is that of the lowest task that failed.
 */
bool parallel_each(size_t count, bool long_enough, parallel_task *task, void *context,
                   struct rtfit_error *error);

#endif
