#include "bandwidth/workload.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bandwidth/envelope.h"
#include "bandwidth/workload_commands.h"
#include "base/units.h"
#include "recording/gpu.h"
#include "recording/jobs.h"

static bool check_mixes(const struct traffic_source *so_far, const struct traffic_source *source,
                        struct rtfit_error *error)
{
    if (source->emulated != so_far->emulated)
        return FAIL(error, "emulated times (--event model) cannot be mixed with native ones; "
                           "predict each kind on its own");
    /* CPUs name their refill events differently, but two proxies are two different things. */
    if (source->evidence != so_far->evidence ||
        (source->evidence == EVIDENCE_PROXY && strcmp(source->read_event, so_far->read_event) != 0))
        return FAIL(error, "it counts %s and the files before it count %s; give files of one event",
                    source->read_event, so_far->read_event);
    if (source->event_bytes != so_far->event_bytes)
        return FAIL(error,
                    "its events are %s and those of the files before it are %s; predict "
                    "each on its own",
                    format_bytes(source->event_bytes).text, format_bytes(so_far->event_bytes).text);
    return true;
}

static bool add_source(struct workload *workload, const struct recording *recording,
                       struct rtfit_error *error)
{
    struct traffic_source source = recording_traffic_source(recording);
    const char *missing = recording_text(recording, PROPERTY_MISSING_TRAFFIC);

    if (missing)
        return FAIL(error, "a prediction would be too low, because %s", missing);
    if (source.evidence == EVIDENCE_NONE)
        return FAIL(error, "its memory traffic was not recorded; record again with a counter, "
                           "not --event none");
    if (workload->runs.count == 0)
        workload->source = source;
    if (!*source.write_event)
        *workload->source.write_event = '\0';
    return check_mixes(&workload->source, &source, error);
}

static void add_overhead(struct workload *workload, const struct recording *recording)
{
    uint64_t time_ns = recording_number(recording, "regulator_overhead_ns");

    if (time_ns == NOT_RECORDED)
        return;
    workload->has_overhead = true;
    workload->overhead.time_ns = max_u64(workload->overhead.time_ns, time_ns);
}

static bool add_jobs(struct workload *workload, const struct samples *run, const struct jobs *jobs,
                     struct rtfit_error *error)
{
    for (size_t i = 0; i < jobs->count; i++) {
        if (!job_counts(&jobs->items[i]))
            continue;
        if (!ARRAY_PUSH(&workload->runs, (struct samples){0}, error) ||
            !job_samples(run, &jobs->items[i], &workload->runs.items[workload->runs.count - 1],
                         error))
            return false;
        workload->job_count++;
    }
    return true;
}

static bool check_jobs(const struct workload *workload, const struct recording *recording,
                       const struct run_info *run, bool has_jobs, struct rtfit_error *error)
{
    if (!workload->whole_runs && run->flags & RUN_MARKERS_LOST)
        return FAIL(error,
                    "%s: run %" PRIu64 " lost job markers, so a prediction could be too low; mark "
                    "fewer, longer jobs, or give --whole-runs",
                    recording_name(recording), run->id);
    return workload->runs.count == 0 || has_jobs == (workload->job_count > 0) ||
           FAIL(error,
                "%s: run %" PRIu64 " has %s and the runs before it have %s; record them alike, or "
                "give --whole-runs",
                recording_name(recording), run->id, has_jobs ? "jobs" : "no jobs",
                has_jobs ? "none" : "some");
}

static bool add_run(struct workload *workload, struct recording *recording,
                    const struct run_info *run, struct rtfit_error *error)
{
    struct samples samples = {0};
    struct jobs jobs = {0};
    bool ok = recording_read_samples(recording, run, &samples, error) &&
              (workload->whole_runs || recording_read_jobs(recording, run, &jobs, error)) &&
              check_jobs(workload, recording, run, jobs.count > 0, error) &&
              (jobs.count > 0 ? add_jobs(workload, &samples, &jobs, error)
                              : ARRAY_PUSH(&workload->runs, samples, error));

    if (ok) {
        workload->program_runs++;
        workload->flags |= run->flags;
        workload->interval_ns = max_u64(workload->interval_ns, run->wall_ns / samples.count);
    }
    if (!ok || jobs.count > 0)
        free(samples.items);
    free(jobs.items);
    return ok;
}

bool workload_add(struct workload *workload, struct recording *recording, struct rtfit_error *error)
{
    size_t runs_before = workload->runs.count;

    if (!add_source(workload, recording, error))
        return FAIL_AT(error, "%s", recording_name(recording));
    add_overhead(workload, recording);
    for (size_t i = 0; i < recording_run_count(recording); i++) {
        const struct run_info *run = recording_run(recording, i);

        if (!(run->flags & RUN_FAILED) && !add_run(workload, recording, run, error))
            return false;
    }
    if (!workload_add_commands(workload, recording, runs_before, error))
        return false;
    return workload->runs.count > runs_before ||
           FAIL(error, "%s has no run that finished; record again", recording_name(recording));
}

bool workload_add_latency(struct workload *workload, uint64_t latency_ns, struct rtfit_error *error)
{
    for (size_t i = 0; latency_ns > 0 && i < workload->runs.count; i++) {
        struct samples *run = &workload->runs.items[i];

        if (scale_u64(last_sample(run)->reads, latency_ns, 1) >
            INT64_MAX - last_sample(run)->wall_ns)
            return FAIL(error, "a contention latency of %s makes the runs too long to predict",
                        format_duration(latency_ns).text);
        for (size_t j = 0; j < run->count; j++)
            run->items[j].wall_ns += run->items[j].reads * latency_ns;
    }
    return true;
}

void workload_release(struct workload *workload)
{
    for (size_t i = 0; i < workload->runs.count; i++)
        free(workload->runs.items[i].items);
    free(workload->runs.items);
    workload_release_commands(workload);
    *workload = (struct workload){0};
}
