/* Watches one run of a program for its jobs, whether it marks them or a function stands for them.
 */
#ifndef TARGET_JOBS_WATCHER_H
#define TARGET_JOBS_WATCHER_H

#include <pthread.h>

#include "recording/jobs.h"
#include "target/jobs/marker_log.h"
#include "target/launch.h"

struct job_options {
    /* Each call of it is a job, and markers are ignored. NULL for markers. */
    const char *function;
    /* How many of the first jobs to flag as warm-up. */
    uint64_t warmup_jobs;
};

/* Zero is a watcher that was never opened, which may be closed. */
struct job_watcher {
    struct job_options options;
    bool emulated;
    char program_path[PATH_MAX];
    struct marker_log log;
    struct function_tracer *tracer;
    pthread_t reader;
    bool is_reading;
    int stop_fd;
    bool has_failed;
    struct rtfit_error failure;

    /* Filled by job_watcher_finish. */
    struct jobs jobs;
    struct job_summary summary;
};

bool job_options_store(const struct job_options *options, struct recording *recording,
                       struct rtfit_error *error);
/* As the recording's runs were watched. It borrows from the recording. */
struct job_options job_options_of(const struct recording *recording);

/* Adds to `launch` what the watching needs. Call it before the counter's begin_run. */
bool job_watcher_open(struct job_watcher *watcher, const struct job_options *options, bool emulated,
                      struct launch *launch, struct rtfit_error *error);

/* Once the run has ended. Fails where the function could not be followed. */
bool job_watcher_finish(struct job_watcher *watcher, uint64_t start_ns, uint64_t wall_ns,
                        struct rtfit_error *error);

/* Of a run that went well: fails where jobs were asked for and it had none that counts. */
bool job_watcher_check(const struct job_watcher *watcher, struct rtfit_error *error);

/*
 * The same, for a run that is to be held against recorded jobs: it must have jobs, and have lost
 * none. Warns of each flag that is not yet in `warned_flags`, and adds it.
 */
bool job_watcher_check_measured(const struct job_watcher *watcher, uint64_t *warned_flags,
                                struct rtfit_error *error);

/* After program_close. */
void job_watcher_close(struct job_watcher *watcher);

#endif
