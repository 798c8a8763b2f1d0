/* The most that a CPU writes in one period where only its reads are regulated. */
#ifndef PLAN_WRITE_PEAK_H
#define PLAN_WRITE_PEAK_H

#include "bandwidth/envelope.h"

/*
 * Of any stretch of the run that has at most `period_ns` and at most `reads`. A sample's events
 * are taken as evenly spread, as the DRAM model takes them.
 */
double most_writes_in_period(const struct samples *run, uint64_t period_ns, uint64_t reads);

#endif
