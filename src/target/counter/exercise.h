/* Whether a hardware counter counts: some open without complaint, and then stay at zero. */
#ifndef TARGET_COUNTER_EXERCISE_H
#define TARGET_COUNTER_EXERCISE_H

#include "target/counter/counter.h"

/* Makes traffic on `cpu` until the reads, and if asked the writes, move. Other evidence passes. */
bool counter_exercise(const struct counter *counter, int cpu, bool writes,
                      struct rtfit_error *error);

#endif
