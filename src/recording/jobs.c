#include "recording/jobs.h"

#include <stdlib.h>

#include "recording/database.h"

struct job_reader {
    struct recording *recording;
    const struct run_info *run;
    struct jobs *jobs;
};

static uint64_t run_flags_of(const struct job *job)
{
    return (job->flags & (JOB_UNFINISHED | JOB_UNBEGUN) ? RUN_MARKERS_UNBALANCED : 0U) |
           (job->flags & JOB_NESTED ? RUN_JOBS_NESTED : 0U) |
           (job->flags & JOB_OVERLAPS ? RUN_JOBS_OVERLAP : 0U);
}

bool jobs_summarise(const struct jobs *jobs, struct job_summary *summary, struct rtfit_error *error)
{
    uint64_t *times_ns = calloc(jobs->count + 1, sizeof(*times_ns));

    *summary = (struct job_summary){0};
    if (!times_ns)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < jobs->count; i++) {
        summary->run_flags |= run_flags_of(&jobs->items[i]);
        if (job_counts(&jobs->items[i]))
            times_ns[summary->count++] = job_duration_ns(&jobs->items[i]);
    }
    if (summary->count > 0) {
        const struct job *first = jobs->items;

        summary->median_ns = median_u64(times_ns, summary->count);
        summary->longest_ns = times_ns[summary->count - 1];
        if (first->flags == 0 && job_duration_ns(first) == summary->longest_ns &&
            summary->longest_ns / 2 > summary->median_ns)
            summary->run_flags |= RUN_FIRST_JOB_COLD;
    }
    free(times_ns);
    return true;
}

bool recording_add_jobs(struct recording *recording, const struct jobs *jobs,
                        struct rtfit_error *error)
{
    static const char sql[] = "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

    for (size_t i = 0; i < jobs->count; i++) {
        const struct job *job = &jobs->items[i];
        const uint64_t row[] = {recording->open_run, job->sequence, job->process,    job->thread,
                                job->start_ns,       job->end_ns,   job->counted_ns, job->flags};

        if (!database_write(recording, database_bound(recording, sql, row, COUNT_OF(row), error),
                            error))
            return false;
    }
    return true;
}

static bool read_job(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    struct job_reader *reader = context;
    struct job job = {
        .sequence = database_number(row, 0),
        .process = database_number(row, 1),
        .thread = database_number(row, 2),
        .start_ns = database_number(row, 3),
        .end_ns = database_number(row, 4),
        .counted_ns = database_number(row, 5),
        .flags = database_number(row, 6),
    };

    if (job.start_ns >= job.end_ns || job.end_ns > min_u64(reader->run->wall_ns, INT64_MAX) ||
        job.counted_ns < job.end_ns)
        return database_damaged(reader->recording, "a job does not lie within its run", error);
    return ARRAY_PUSH(reader->jobs, job, error);
}

bool recording_read_jobs(struct recording *recording, const struct run_info *run, struct jobs *jobs,
                         struct rtfit_error *error)
{
    static const char sql[] = "SELECT sequence, process, thread, start_ns, end_ns, counted_ns,"
                              " flags FROM jobs WHERE run = ? ORDER BY sequence";
    struct job_reader reader = {recording, run, jobs};

    return database_lacks_table(recording, "jobs") ||
           database_read(recording, database_bound(recording, sql, &run->id, 1, error), read_job,
                         &reader, error);
}

size_t samples_until(const struct samples *run, uint64_t time_ns)
{
    size_t low = 0;
    size_t high = run->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (run->items[middle].wall_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct sample since(const struct sample *sample, const struct sample *base, uint64_t wall_ns)
{
    return (struct sample){wall_ns, sample->cpu_ns - base->cpu_ns, sample->reads - base->reads,
                           sample->writes - base->writes};
}

bool job_samples(const struct samples *run, const struct job *job, struct samples *part,
                 struct rtfit_error *error)
{
    size_t first = samples_until(run, job->start_ns);
    size_t across_end = samples_until(run, job->end_ns - 1);
    size_t last =
        job->counted_ns == NOT_RECORDED ? across_end + 1 : samples_until(run, job->counted_ns - 1);
    struct sample base = first > 0 ? run->items[first - 1] : (struct sample){0};

    if (run->count == 0)
        return FAIL(error, "a job's traffic was not recorded");
    if (!ARRAY_RESERVE(part, across_end - first + 1, error))
        return false;
    for (size_t i = first; i < across_end; i++)
        part->items[part->count++] =
            since(&run->items[i], &base, run->items[i].wall_ns - job->start_ns);
    part->items[part->count++] =
        since(&run->items[min_u64(last, run->count - 1)], &base, job_duration_ns(job));
    return true;
}
