#include "memory/survey.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "memory/model.h"

/* One run's rows, as they are read. */
struct run_survey {
    struct survey *survey;
    const char *name;
    bool has_part[HOST_PART_COUNT];
};

void host_parts(const struct host_memory *sample, struct host_part parts[HOST_PART_COUNT])
{
    const struct host_part all[HOST_PART_COUNT] = {
        {"heap_bytes", "heap", sample->heap_bytes},
        {"stack_bytes", "stacks", sample->stack_bytes},
        {"library_bytes", "libraries", sample->library_bytes},
        {"shared_bytes", "shared memory", sample->shared_bytes},
        {"dma_buf_bytes", "dma-bufs", sample->dma_buf_bytes},
        {"other_bytes", "other", sample->other_bytes},
    };

    memcpy(parts, all, sizeof(all));
}

uint64_t host_total_bytes(const struct host_memory *sample)
{
    struct host_part parts[HOST_PART_COUNT];
    uint64_t sum = NOT_RECORDED;

    host_parts(sample, parts);
    for (size_t i = 0; i < HOST_PART_COUNT; i++) {
        if (parts[i].bytes != NOT_RECORDED)
            sum = parts[i].bytes + max_recorded(sum, 0);
    }
    return sum;
}

void survey_init(struct survey *survey)
{
    *survey = (struct survey){.observed_peak_bytes = NOT_RECORDED, .host_peak_bytes = NOT_RECORDED};
}

bool recording_is_traced(const struct recording *recording)
{
    const char *apis = recording_text(recording, PROPERTY_TRACED_APIS);

    return apis && *apis;
}

static bool add_host_sample(const struct host_memory *sample, void *context,
                            struct rtfit_error *error)
{
    struct run_survey *run = context;
    struct survey *survey = run->survey;
    struct host_part parts[HOST_PART_COUNT];
    uint64_t sum = host_total_bytes(sample);

    host_parts(sample, parts);
    for (size_t i = 0; i < HOST_PART_COUNT; i++) {
        if (parts[i].bytes == NOT_RECORDED)
            continue;
        if (parts[i].bytes > MODEL_MAX_BYTES)
            return FAIL(error, "%s is damaged: it has more than 256 TiB of host memory", run->name);
        run->has_part[i] = true;
    }
    if (max_recorded(survey->host_peak_bytes, sum) != survey->host_peak_bytes) {
        survey->host_peak_bytes = sum;
        survey->host_peak = *sample;
    }
    return true;
}

static bool name_missing_host_parts(const struct run_survey *run, struct rtfit_error *error)
{
    static const bool none[HOST_PART_COUNT];
    struct caveats *caveats = &run->survey->host_caveats;
    struct host_part parts[HOST_PART_COUNT];

    if (memcmp(run->has_part, none, sizeof(none)) == 0)
        return caveats_add(caveats, CAVEAT_MISSING, error,
                           "%s: host memory was not recorded; 'rtfit record --event none' has it",
                           run->name);
    host_parts(&run->survey->host_peak, parts);
    for (size_t i = 0; i < HOST_PART_COUNT; i++) {
        if (!run->has_part[i] &&
            !caveats_add(caveats, CAVEAT_MISSING, error, "%s: host memory lacks its part '%s'",
                         run->name, parts[i].name))
            return false;
    }
    return true;
}

static bool add_gap(const struct memory_gap *gap, void *context, struct rtfit_error *error)
{
    const struct run_survey *run = context;
    struct caveats *caveats = &run->survey->caveats;

    if (gap->lost_events == 0 || gap->lost_events == NOT_RECORDED)
        return caveats_add(caveats, gap->lost_events ? CAVEAT_MISSING : CAVEAT_NOTE, error,
                           "%s: %s", run->name, gap->reason);
    return caveats_add(caveats, CAVEAT_MISSING, error, "%s: %s event%s lost: %s", run->name,
                       format_count(gap->lost_events).text, plural(gap->lost_events), gap->reason);
}

static bool add_run(struct survey *survey, struct recording *recording, const struct run_info *info,
                    struct rtfit_error *error)
{
    struct run_survey run = {survey, recording_name(recording)};

    if ((info->flags & RUN_FAILED) &&
        !caveats_add(&survey->caveats, CAVEAT_MISSING, error,
                     "%s: the program failed, and may have stopped short of its peak", run.name))
        return false;
    return recording_each_host_memory(recording, info->id, add_host_sample, &run, error) &&
           name_missing_host_parts(&run, error) &&
           recording_each_gap(recording, info->id, add_gap, &run, error);
}

bool survey_add_recording(struct survey *survey, struct recording *recording,
                          struct rtfit_error *error)
{
    const char *name = recording_name(recording);

    if (recording_run_count(recording) == 0)
        return caveats_add(&survey->caveats, CAVEAT_MISSING, error, "%s: it has no finished run",
                           name);
    if (!recording_is_traced(recording) && !caveats_add(&survey->caveats, CAVEAT_MISSING, error,
                                                        "%s: allocations were not recorded", name))
        return false;
    for (size_t i = 0; i < recording_run_count(recording); i++) {
        if (!add_run(survey, recording, recording_run(recording, i), error))
            return false;
    }
    return true;
}

static bool name_mismatches(struct caveats *caveats, const char *name,
                            const struct workload_faults *faults, struct rtfit_error *error)
{
    if (faults->unknown_frees > 0 &&
        !caveats_add(caveats, CAVEAT_MISSING, error,
                     "%s: %s free%s of an unknown pointer, first 0x%" PRIx64
                     "; an allocation that was not seen is not counted",
                     name, format_count(faults->unknown_frees).text, plural(faults->unknown_frees),
                     faults->first_unknown_address))
        return false;
    return faults->missed_frees == 0 ||
           caveats_add(caveats, CAVEAT_NOTE, error,
                       "%s: %s allocation%s at the address of a live one; both are counted", name,
                       format_count(faults->missed_frees).text, plural(faults->missed_frees));
}

bool survey_add_workload(struct survey *survey, const struct recording *recording,
                         const struct memory_workload *workload, struct rtfit_error *error)
{
    const struct workload_faults *faults = &workload->faults;
    const char *name = recording_name(recording);

    survey->traced_runs++;
    survey->observed_peak_bytes =
        max_recorded(survey->observed_peak_bytes, workload->observed_peak_bytes);
    survey->observed_lacks_context |= memory_workload_has_api(workload, API_PYTORCH);
    survey->has_unmeasured_contexts |= faults->unmeasured_contexts > 0;
    if (faults->refusals > 0 &&
        !caveats_add(&survey->caveats, CAVEAT_MISSING, error,
                     "%s: the allocator refused %s request%s, of up to %s; the program wanted "
                     "more than is counted",
                     name, format_count(faults->refusals).text, plural(faults->refusals),
                     format_bytes(faults->largest_refused_bytes).text))
        return false;
    if (faults->unmeasured_modules > 0 &&
        !caveats_add(&survey->caveats, CAVEAT_MISSING, error,
                     "%s: the cost of %s module%s could not be measured", name,
                     format_count(faults->unmeasured_modules).text,
                     plural(faults->unmeasured_modules)))
        return false;
    return name_mismatches(&survey->caveats, name, faults, error);
}

void survey_release(struct survey *survey)
{
    caveats_release(&survey->caveats);
    caveats_release(&survey->host_caveats);
}
