#include "memory/estimate.h"

#include "base/units.h"

static bool note_group(struct estimate *estimate, const struct memory_group *group,
                       struct rtfit_error *error)
{
    const struct allocator_model *model = &estimate->model;
    bool what_if = *model->subject && !model_describes(model, group);

    if (group->peak_requested_bytes >= estimate->largest_group_bytes) {
        estimate->largest_group_bytes = group->peak_requested_bytes;
        estimate->is_what_if = what_if;
    }
    return !what_if || caveats_add(&estimate->caveats, CAVEAT_NOTE, error,
                                   "%s is a model of %s, so for %s %s memory it is a what-if",
                                   model->name, model->subject, allocation_api_name(group->api),
                                   memory_kind_name(group->kind));
}

bool estimate_add_run(struct estimate *estimate, const struct memory_workload *workload,
                      struct replay_peaks *peaks, struct rtfit_error *error)
{
    if (!replay_worst(workload, &estimate->model, NULL, peaks, error))
        return false;
    replay_peaks_raise(&estimate->peaks, peaks);
    for (size_t i = 0; i < workload->groups.count; i++) {
        const struct memory_group *group = &workload->groups.items[i];
        enum treatment treatment = treatment_of(workload, group, &estimate->model);

        if (treatment == TREATMENT_POOLED && !note_group(estimate, group, error))
            return false;
        if (treatment == TREATMENT_MEASURED && group->kind == MEMORY_CONTEXT &&
            group->api != API_MALLOC && group->peak_requested_bytes == 0)
            estimate->lacks_context = true;
    }
    return true;
}

/* Host memory has the heap that was really used, so a modelled heap adds only what is beyond it. */
static uint64_t host_side_bytes(const struct estimate *estimate, const struct survey *survey)
{
    uint64_t heap_bytes = estimate->peaks.sums.heap_bytes;
    uint64_t real_heap_bytes = survey->host_peak.heap_bytes;

    if (!estimate->counts_host || survey->host_peak_bytes == NOT_RECORDED)
        return heap_bytes;
    return survey->host_peak_bytes +
           excess_u64(heap_bytes, real_heap_bytes == NOT_RECORDED ? 0 : real_heap_bytes);
}

/* The parts peak at different times, so the sum of their peaks can only err upwards. */
static void add_up(struct estimate *estimate, const struct survey *survey)
{
    const struct replay_sums *peak = &estimate->peaks.sums;
    bool traced = survey->traced_runs > 0;
    bool determined = traced && !estimate->peaks.undetermined;

    estimate->margin_bytes = determined ? replay_margin_bytes(&estimate->model, peak) : 0;
    estimate->requested_bytes = traced ? peak->requested_bytes : NOT_RECORDED;
    estimate->reserved_bytes =
        determined ? peak->reserved_bytes + estimate->margin_bytes : NOT_RECORDED;
    uint64_t device_bytes = peak->device_bytes + estimate->margin_bytes + peak->measured_bytes;

    if (survey->observed_peak_bytes != NOT_RECORDED &&
        (estimate->is_default || !estimate->is_what_if))
        estimate->shortfall_bytes =
            excess_u64(survey->observed_peak_bytes +
                           (survey->observed_lacks_context ? peak->context_bytes : 0),
                       device_bytes);
    estimate->counts_host = estimate->model.shares_dram != ANSWER_NO;
    estimate->counted_bytes =
        max_u64(device_bytes + estimate->shortfall_bytes + host_side_bytes(estimate, survey),
                peak->requested_bytes);
    bool has_host = !estimate->counts_host || survey->host_peak_bytes != NOT_RECORDED;

    estimate->total_bytes = determined && has_host ? estimate->counted_bytes : NOT_RECORDED;
}

static bool note_unknowns(struct estimate *estimate, struct rtfit_error *error)
{
    const struct allocator_model *model = &estimate->model;
    struct caveats *caveats = &estimate->caveats;
    char policies[128];

    model_name_unknown_policies(model, policies, sizeof(policies));
    if (estimate->peaks.undetermined)
        return caveats_add(caveats, CAVEAT_MISSING, error, "%s: %s", model->name,
                           estimate->peaks.why_undetermined.message);
    return !*policies ||
           caveats_add(caveats, CAVEAT_NOTE, error,
                       "%s has %s unknown: the figure is the highest of %zu replays, one for each "
                       "possibility",
                       model->name, policies, model_variant_count(model));
}

static bool note_context(struct estimate *estimate, const struct survey *survey,
                         struct rtfit_error *error)
{
    if (estimate->model.context_bytes != MODEL_UNKNOWN)
        return true;
    if (survey->has_unmeasured_contexts)
        return caveats_add(&estimate->caveats, CAVEAT_MISSING, error,
                           "the cost of a context could not be measured, and %s has none; give "
                           "it with --context SIZE",
                           estimate->model.name);
    return !estimate->lacks_context ||
           caveats_add(&estimate->caveats, CAVEAT_NOTE, error,
                       "the driver's own context is not counted: neither the trace nor %s has "
                       "its cost; --context SIZE adds it",
                       estimate->model.name);
}

static bool note_model(struct estimate *estimate, struct rtfit_error *error)
{
    const struct allocator_model *model = &estimate->model;
    struct caveats *caveats = &estimate->caveats;

    if (estimate->margin_bytes > 0 &&
        !caveats_add(caveats, CAVEAT_NOTE, error,
                     "%s under-predicted in its own test, so a margin of %s is included",
                     model->name, format_bytes(estimate->margin_bytes).text))
        return false;
    if (estimate->shortfall_bytes > 0 &&
        !caveats_add(caveats, CAVEAT_NOTE, error,
                     "%s more was really reserved than %s accounts for; the total includes it",
                     format_bytes(estimate->shortfall_bytes).text, model->name))
        return false;
    if (model->shares_dram == ANSWER_UNKNOWN &&
        !caveats_add(caveats, CAVEAT_NOTE, error,
                     "%s does not say whether the device shares the host's DRAM, so host memory "
                     "is counted",
                     model->name))
        return false;
    if (*model->unconfirmed && !caveats_add(caveats, CAVEAT_NOTE, error, "%s, unconfirmed: %s",
                                            model->name, model->unconfirmed))
        return false;
    return note_unknowns(estimate, error);
}

static enum limit_verdict judge(const struct estimate *estimate, const struct survey *survey,
                                const struct memory_limit *limit)
{
    if (limit->bytes == NOT_RECORDED)
        return LIMIT_NONE;
    if (estimate->counted_bytes > limit->bytes)
        return LIMIT_EXCEEDED;
    if (!estimate->evidence_missing)
        return LIMIT_HOLDS;
    /* With nothing at all to judge, accepting what is missing would be a limit that does nothing.
     */
    bool has_figure = estimate->reserved_bytes != NOT_RECORDED &&
                      (estimate->counted_bytes > 0 || survey->host_peak_bytes != NOT_RECORDED);

    return limit->accept_missing && has_figure ? LIMIT_HOLDS : LIMIT_UNPROVEN;
}

bool estimate_conclude(struct estimate *estimate, const struct survey *survey,
                       const struct memory_limit *limit, struct rtfit_error *error)
{
    add_up(estimate, survey);
    bool model_was_used = estimate->peaks.sums.reserved_bytes > 0 || estimate->peaks.undetermined;

    if ((model_was_used && !note_model(estimate, error)) || !note_context(estimate, survey, error))
        return false;
    estimate->evidence_missing = survey->caveats.any_missing || estimate->caveats.any_missing ||
                                 (estimate->counts_host && survey->host_caveats.any_missing);
    estimate->verdict = judge(estimate, survey, limit);
    return true;
}
