/* Measures the time that the regulator takes from a program in each period. */
#ifndef TARGET_REGULATOR_OVERHEAD_H
#define TARGET_REGULATOR_OVERHEAD_H

#include "target/regulator/regulator.h"

/*
 * With the method that `run` would use. `time_ns` is NOT_RECORDED where the CPU was too busy to
 * tell. There is no overhead in events: only the program's own are charged to its budget.
 */
bool measure_overhead(struct counter *counter, const struct placement *placement,
                      enum regulator_method *method, uint64_t *time_ns, struct rtfit_error *error);

#endif
