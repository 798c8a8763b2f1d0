#include "recording/run_flags.h"

#include <stdlib.h>

#include "base/log.h"

#define MIN_RUNS_FOR_OUTLIERS 3
/* An outlier is beyond both: about 3.5 standard deviations, and a tenth of the median. */
#define OUTLIER_DEVIATIONS 5
#define OUTLIER_SHARE 10

const struct run_flag_description run_flag_descriptions[] = {
    {RUN_PREEMPTED, "preempted",
     "lost over 5% of their time to other work, which loosens the bound; record on an idle CPU "
     "(--cpu)"},
    {RUN_OUTLIER, "outlier", "stand far from the rest, and are kept in every figure"},
    {RUN_MULTIPLEXED, "multiplexed",
     "shared their counter with other events, so the counts are scaled estimates and may be too "
     "low; count fewer events, and stop other profilers"},
    {RUN_READS_NEVER_MOVED, "reads-never-moved",
     "counted no read at all: the counter never moved, so the event may not work on this machine"},
    {RUN_WRITES_NEVER_MOVED, "writes-never-moved",
     "counted no write at all: the write counter never moved, so a write budget would do nothing"},
    {RUN_FAILED, "failed", "failed; only their memory is used"},
    {RUN_MARKERS_LOST, "markers-lost",
     "lost job markers, so jobs are missing; mark fewer, longer jobs"},
    {RUN_MARKERS_UNBALANCED, "markers-unbalanced",
     "had a job with no begin or no end, which is taken to be as long as it could have been"},
    {RUN_JOBS_NESTED, "jobs-nested",
     "began a job inside another, which counts as part of the outer one"},
    {RUN_JOBS_OVERLAP, "jobs-overlap",
     "had jobs that ran at the same time, and each is given the traffic of all"},
    {RUN_FIRST_JOB_COLD, "first-job-cold",
     "began with a job that took over twice their median and longer than any other; it is kept "
     "in every figure, unless you record with --warmup-jobs 1"},
    {0},
};

void recording_warn_of_flags(const struct recording *recording)
{
    size_t runs = recording_run_count(recording);

    for (const struct run_flag_description *flag = run_flag_descriptions; flag->name; flag++) {
        size_t flagged = 0;

        for (size_t i = 0; i < runs; i++)
            flagged += (recording_run(recording, i)->flags & flag->flag) != 0;
        if (flagged > 0)
            log_warning("%s: %s: %zu of %zu runs %s", recording_name(recording), flag->name,
                        flagged, runs, flag->warning);
    }
}

static uint64_t wall_of(const struct run_info *run)
{
    return run->wall_ns;
}

static uint64_t reads_of(const struct run_info *run)
{
    return run->reads;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static bool flag_by(struct recording *recording, uint64_t (*figure)(const struct run_info *),
                    uint64_t *scratch, struct rtfit_error *error)
{
    size_t runs = recording_run_count(recording);

    for (size_t i = 0; i < runs; i++)
        scratch[i] = figure(recording_run(recording, i));
    uint64_t median = median_u64(scratch, runs);

    for (size_t i = 0; i < runs; i++)
        scratch[i] = distance(scratch[i], median);
    uint64_t limit =
        max_u64(OUTLIER_DEVIATIONS * median_u64(scratch, runs), median / OUTLIER_SHARE);

    for (size_t i = 0; i < runs; i++) {
        const struct run_info *run = recording_run(recording, i);

        if (distance(figure(run), median) > limit &&
            !recording_flag_run(recording, run->id, RUN_OUTLIER, error))
            return false;
    }
    return true;
}

bool recording_flag_outliers(struct recording *recording, struct rtfit_error *error)
{
    if (recording_run_count(recording) < MIN_RUNS_FOR_OUTLIERS)
        return true;
    uint64_t *scratch = calloc(recording_run_count(recording), sizeof(*scratch));

    if (!scratch)
        return FAIL_NO_MEMORY(error);
    bool ok =
        flag_by(recording, wall_of, scratch, error) && flag_by(recording, reads_of, scratch, error);

    free(scratch);
    return ok;
}
