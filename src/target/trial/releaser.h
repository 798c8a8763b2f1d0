/* The loop that makes a task of a program with no jobs: it starts the program once a period. */
#ifndef TARGET_TRIAL_RELEASER_H
#define TARGET_TRIAL_RELEASER_H

#include "target/jobs/marker_log.h"
#include "target/launch.h"

struct releaser {
    const struct launch *launch;
    /* The log that it marks each process in, and where it tells of one that failed. */
    struct job_segment *segment;
    bool any_status;
};

/* A launch's function, given a releaser. It returns once the segment's `stop_ns` has passed. */
void releaser_main(void *context);

#endif
