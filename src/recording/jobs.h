/*
 * The jobs of a run: the frames of a program that is a loop (docs/jobs.md).
 *
 * Where a recording has jobs, each that job_counts() is a run for every analysis of time.
 */
#ifndef RECORDING_JOBS_H
#define RECORDING_JOBS_H

#include "recording/traffic.h"

/* What record --job-function and --warmup-jobs were given. */
#define PROPERTY_JOB_FUNCTION "job_function"
#define PROPERTY_WARMUP_JOBS "warmup_jobs"

enum job_flag {
    /* One of the first of its run, which the user asked to leave out. */
    JOB_WARMUP = 1 << 0,
    /* It lies inside another job of its thread, which has its time and traffic. */
    JOB_NESTED = 1 << 1,
    /* Another job ran at the same time, so each has the traffic of both. */
    JOB_OVERLAPS = 1 << 2,
    /* It has no end marker, and is taken to last until the run's end. */
    JOB_UNFINISHED = 1 << 3,
    /* It has no begin marker, and is taken to start at its thread's last marker, or with the run.
     */
    JOB_UNBEGUN = 1 << 4,
};

struct job {
    /* Its place in the run, in the order of starting, from 0. */
    uint64_t sequence;
    uint64_t process;
    uint64_t thread;
    /* Since the run began. The end is later than the start. */
    uint64_t start_ns;
    uint64_t end_ns;
    /* The time of the first sample known to have all its events, or NOT_RECORDED. */
    uint64_t counted_ns;
    /* Of enum job_flag. */
    uint64_t flags;
};

/* In the order of `sequence`. Zero is empty; free items. */
struct jobs {
    struct job *items;
    size_t count;
    size_t capacity;
};

static inline bool job_counts(const struct job *job)
{
    return !(job->flags & (JOB_WARMUP | JOB_NESTED));
}

static inline uint64_t job_duration_ns(const struct job *job)
{
    return job->end_ns - job->start_ns;
}

/* Of the jobs that count. Zero is none. */
struct job_summary {
    uint64_t count;
    uint64_t median_ns;
    uint64_t longest_ns;
    /* What they mean for their run, of enum run_flag. */
    uint64_t run_flags;
};

bool jobs_summarise(const struct jobs *jobs, struct job_summary *summary,
                    struct rtfit_error *error);

/* Adds all the jobs of the run that is open. */
bool recording_add_jobs(struct recording *recording, const struct jobs *jobs,
                        struct rtfit_error *error);
/* Fills the empty `jobs`, which stays empty for a run that marked none. */
bool recording_read_jobs(struct recording *recording, const struct run_info *run, struct jobs *jobs,
                         struct rtfit_error *error);

/* How many samples are at or before `time_ns`. */
size_t samples_until(const struct samples *run, uint64_t time_ns);

/*
 * Fills the empty `part` with the job, or any stretch of it, as a run of its own: the samples of
 * `run` from `start_ns` to `end_ns`, counted from there. A sample across an edge gives all its
 * events, so no count is too low, and the time is exact. Without `counted_ns` one more sample is
 * taken at the end, since a counter is read a little before its sample's time.
 */
bool job_samples(const struct samples *run, const struct job *job, struct samples *part,
                 struct rtfit_error *error);

#endif
