/* Runs a recorded program under budgets, the way it was recorded, to set beside the predictions. */
#ifndef TARGET_VERIFIER_H
#define TARGET_VERIFIER_H

#include "bandwidth/predictor.h"
#include "target/jobs/watcher.h"
#include "target/regulator/regulator.h"

struct verification {
    struct prediction predicted;
    /* Of the program, and how many times were measured: one for each job, or else each run. */
    uint64_t program_runs;
    uint64_t runs;
    uint64_t median_ns;
    uint64_t longest_ns;
    /* Runs that took longer than each figure. */
    uint64_t over_bound;
    uint64_t over_envelope;
    /* Over all the runs. */
    uint64_t reads;
    uint64_t wall_ns;
    uint64_t periods;
    uint64_t stalled_periods;
    uint64_t peak_reads;
};

struct verifier {
    struct word_list command;
    struct invocation invocation;
    struct placement placement;
    struct counter counter;
    struct regulator_setup setup;
    bool any_status;
    /* Set it where the predictions are for jobs. */
    bool measures_jobs;
    struct job_options jobs;
    /* What has been said of the jobs so far, of enum run_flag. */
    uint64_t warned_flags;
};

/*
 * Takes the counter and the CPUs from the recording, unless `cpus` is given, and the command and
 * its directory, unless `command` is. Release the verifier whether or not this succeeds.
 */
bool verifier_init(struct verifier *verifier, const struct recording *recording,
                   char *const *command, const char *cpus, const struct prediction_terms *terms,
                   struct rtfit_error *error);
void verifier_release(struct verifier *verifier);

/* One run with no limit, so that the others start as the recorded ones did. */
bool verifier_warm_up(struct verifier *verifier, struct rtfit_error *error);

/* `result` comes with `predicted` and `program_runs` set. */
bool verifier_measure(struct verifier *verifier, struct verification *result,
                      struct rtfit_error *error);

#endif
