/* Recording the program `frames`, and checking its jobs. */
#ifndef JOBS_RECORDED_H
#define JOBS_RECORDED_H

#include "support/test.h"

#define RECORD "rtfit record -n 1 --warmup 0 -o a.rtfit --json "
#define FAULTS "--event page-faults "
#define MODEL "--event model "
#define MARKED "-- $PROGRAMS/frames-marked "
#define PLAIN "-- $PROGRAMS/frames "

/*
 * Records into a.rtfit with these options and command. It must have `jobs` jobs whose median reads
 * are at least `reads` and far from the 1,000 before and after them. Returns the run's JSON.
 */
json_t *expect_jobs(const char *arguments, uint64_t jobs, uint64_t reads);

bool has_flag(json_t *run, const char *flag);

void test_needs_aarch64(void);

#endif
