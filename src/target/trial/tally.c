#include "target/trial/tally.h"

struct task_outcome task_outcome_of(const struct plan_task *task, bool has_jobs)
{
    return (struct task_outcome){
        task,
        has_jobs,
        .over_bound = task->response_ns == NOT_RECORDED ? NOT_RECORDED : 0,
        .over_envelope = NOT_RECORDED,
        .most_reads = NOT_RECORDED,
    };
}

/*
 * Of the samples wholly inside the job, so that the code around it never counts against it. A job
 * that rtfit held until its release has the sample across that too, if its task was idle before.
 */
static uint64_t sure_reads(const struct samples *samples, const struct job *job,
                           const struct job *previous, uint64_t every_ns)
{
    const struct sample *items = samples->items;
    size_t first = samples_until(samples, job->start_ns);
    size_t end = samples_until(samples, job->end_ns);
    bool was_held = !previous || job->start_ns - previous->start_ns == every_ns;

    if (was_held && first >= 2 && items[first - 2].reads == items[first - 1].reads &&
        (!previous || previous->end_ns <= items[first - 2].wall_ns))
        first--;
    return first + 1 < end ? items[end - 1].reads - items[first].reads : 0;
}

static void tally_reads(struct task_outcome *outcome, uint64_t reads)
{
    uint64_t recorded = outcome->task->most_reads;

    outcome->most_reads = max_recorded(outcome->most_reads, reads);
    if (recorded == NOT_RECORDED)
        return;
    outcome->over_envelope = max_recorded(outcome->over_envelope, 0) + (reads > recorded);
}

bool tally_jobs(struct task_outcome *outcome, const struct jobs *jobs, uint64_t stop_ns,
                const struct samples *samples, struct rtfit_error *error)
{
    const struct plan_task *task = outcome->task;
    const struct job *previous = NULL;

    for (size_t i = 0; i < jobs->count && jobs->items[i].start_ns < stop_ns; i++) {
        const struct job *job = &jobs->items[i];
        uint64_t response_ns = job_duration_ns(job);

        if (!job_counts(job))
            continue;
        if (!ARRAY_PUSH(&outcome->responses_ns, response_ns, error))
            return false;
        outcome->deadline_misses += response_ns > task->deadline_ns;
        outcome->over_bound += response_ns > task->response_ns;
        outcome->early_jobs += previous && job->start_ns - previous->start_ns < task->every_ns;
        if (samples)
            tally_reads(outcome, sure_reads(samples, job, previous, task->every_ns));
        previous = job;
    }
    return true;
}

bool tally_close(struct task_outcome *outcome, struct rtfit_error *error)
{
    size_t count = outcome->responses_ns.count;

    if (count == 0)
        return FAIL(error, "%s had no job to verify; give a longer --duration",
                    outcome->task->name);
    outcome->median_ns = median_u64(outcome->responses_ns.items, count);
    outcome->longest_ns = outcome->responses_ns.items[count - 1];
    return true;
}
