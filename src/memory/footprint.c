#include "memory/footprint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "memory/model_file.h"
#include "recording/traffic.h"

/* A program that is over sooner than this has not left its start-up. */
#define LEAST_DEFAULT_STARTUP_NS (100 * NS_PER_MS)
/* Steps times variants. Advice replays them up to twenty times. */
#define MAX_STEPS_FOR_ADVICE 2000000

/* CUDA on Arm is taken for a Jetson. For what has no model of its own, a Jetson is the what-if. */
static const char *default_model(const struct recording *recording,
                                 const struct memory_workload *workload)
{
    const char *architecture = recording_text(recording, "architecture");
    bool on_arm = architecture && strcmp(architecture, "aarch64") == 0;

    if (memory_workload_has_api(workload, API_PYTORCH))
        return "pytorch";
    if ((memory_workload_has_api(workload, API_CUDA) ||
         memory_workload_has_api(workload, API_RMM)) &&
        !on_arm)
        return "cuda-desktop";
    return "tx2";
}

static bool load_model(struct footprint *footprint, size_t index, const char *name,
                       struct rtfit_error *error)
{
    struct estimate *estimate = &footprint->estimates[index];

    estimate->is_default = footprint->request.model_count == 0;
    if (!model_load(name, &estimate->model, error))
        return false;
    if (footprint->request.context_bytes != NOT_RECORDED)
        estimate->model.context_bytes = footprint->request.context_bytes;
    return model_check(&estimate->model, error);
}

static bool load_models(struct footprint *footprint, struct rtfit_error *error)
{
    const struct footprint_request *request = &footprint->request;
    size_t count = max_u64(request->model_count, 1);

    footprint->estimates = calloc(count, sizeof(*footprint->estimates));
    if (!footprint->estimates)
        return FAIL_NO_MEMORY(error);
    footprint->estimate_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!load_model(footprint, i, request->model_count ? request->model_names[i] : "tx2",
                        error))
            return false;
    }
    return true;
}

/* Keeps the workload, by exchange, if it is the largest so far. */
static bool replay_run(struct footprint *footprint, struct recording *recording,
                       const struct run_info *run, struct memory_workload *workload,
                       struct rtfit_error *error)
{
    bool first_with_steps = footprint->workload.steps.count == 0;
    const struct footprint_request *request = &footprint->request;
    struct replay_peaks peaks;
    struct footprint_run visited = {recording, run, workload, &footprint->estimates[0].model,
                                    &peaks};

    if (first_with_steps && request->model_count == 0 &&
        !load_model(footprint, 0,
                    request->default_model ? request->default_model
                                           : default_model(recording, workload),
                    error))
        return false;
    for (size_t i = footprint->estimate_count; i-- > 1;) {
        if (!estimate_add_run(&footprint->estimates[i], workload, &peaks, error))
            return false;
    }
    if (!estimate_add_run(&footprint->estimates[0], workload, &peaks, error) ||
        (request->visit_run && !request->visit_run(&visited, request->visit_context, error)))
        return false;
    if (first_with_steps || peaks.sums.reserved_bytes > footprint->peaks.sums.reserved_bytes) {
        struct memory_workload smaller = footprint->workload;

        footprint->workload = *workload;
        *workload = smaller;
        footprint->recording = recording;
        footprint->run = run;
        footprint->peaks = peaks;
    }
    return true;
}

static bool add_recording(struct footprint *footprint, struct recording *recording,
                          struct rtfit_error *error)
{
    if (!survey_add_recording(&footprint->survey, recording, error))
        return false;
    for (size_t i = 0; recording_is_traced(recording) && i < recording_run_count(recording); i++) {
        const struct run_info *run = recording_run(recording, i);
        struct memory_workload workload;
        bool ok = memory_workload_load(recording, run->id, &workload, error) &&
                  survey_add_workload(&footprint->survey, recording, &workload, error) &&
                  replay_run(footprint, recording, run, &workload, error);

        memory_workload_release(&workload);
        if (!ok)
            return FAIL_AT(error, "%s, run %" PRIu64, recording_name(recording), run->id);
    }
    return true;
}

static uint64_t startup_of(const struct footprint *footprint)
{
    uint64_t last_ns = footprint->workload.last_time_ns;

    if (last_ns == 0)
        return NOT_RECORDED;
    if (footprint->request.startup_ns != NOT_RECORDED)
        return footprint->request.startup_ns;
    return max_u64(max_recorded(last_ns, footprint->run->wall_ns) / 2, LEAST_DEFAULT_STARTUP_NS);
}

static bool load_stacks(struct recording *recording, struct site_ranking *ranking,
                        struct rtfit_error *error)
{
    for (size_t i = 0; i < ranking->site_count; i++) {
        if (!recording_site(recording, ranking->sites[i].site, &ranking->sites[i].stack, error))
            return false;
    }
    return true;
}

static bool add_explanation(struct footprint *footprint, struct rtfit_error *error)
{
    struct explanation *explanation = &footprint->explanation;

    footprint->startup_ns = startup_of(footprint);
    return explain(&footprint->workload, &footprint->estimates[0].model, &footprint->peaks,
                   footprint->startup_ns, footprint->request.max_sites, explanation, error) &&
           load_stacks(footprint->recording, &explanation->at_peak, error) &&
           load_stacks(footprint->recording, &explanation->leaks, error) &&
           load_stacks(footprint->recording, &explanation->after_startup, error);
}

static bool add_advice(struct footprint *footprint, struct rtfit_error *error)
{
    const struct estimate *estimate = &footprint->estimates[0];
    struct advice_list *list = &footprint->advice;

    if (estimate->peaks.undetermined)
        return true;
    footprint->advice_left_out =
        !footprint->request.always_advise &&
        footprint->workload.steps.count * model_variant_count(&estimate->model) >
            MAX_STEPS_FOR_ADVICE;
    if (footprint->advice_left_out)
        return true;
    if (!advise(&footprint->workload, &estimate->model, &footprint->peaks,
                footprint->request.alignment_bytes, list, error))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (!recording_site(footprint->recording, list->items[i].site, &list->items[i].stack,
                            error))
            return false;
    }
    return true;
}

static bool is_native_twin(const struct recording *other, const struct recording *recording)
{
    const char *command = recording_text(recording, "command");
    const char *other_command = recording_text(other, "command");

    return recording_is_traced(other) && !recording_traffic_source(other).emulated &&
           recording_run_count(other) > 0 &&
           strcmp(command ? command : "", other_command ? other_command : "") == 0;
}

bool footprint_needs(struct recording *const *recordings, size_t count, size_t index)
{
    const struct recording *recording = recordings[index];

    for (size_t i = 0; recording_traffic_source(recording).emulated && i < count; i++) {
        if (is_native_twin(recordings[i], recording))
            return false;
    }
    return recording_is_traced(recording) || !recording_text(recording, "imported_from");
}

struct footprint_request footprint_defaults(void)
{
    return (struct footprint_request){
        .limit.bytes = NOT_RECORDED,
        .context_bytes = NOT_RECORDED,
        .startup_ns = NOT_RECORDED,
        .alignment_bytes = 256,
        .max_sites = 5,
    };
}

bool footprint_compute(const struct footprint_request *request, struct footprint *footprint,
                       struct rtfit_error *error)
{
    *footprint = (struct footprint){*request, .startup_ns = NOT_RECORDED};
    survey_init(&footprint->survey);
    if (!load_models(footprint, error))
        return false;
    for (size_t i = 0; i < request->recording_count; i++) {
        if (!add_recording(footprint, request->recordings[i], error))
            return false;
    }
    for (size_t i = 0; i < footprint->estimate_count; i++) {
        struct estimate *estimate = &footprint->estimates[i];

        if (!estimate_conclude(estimate, &footprint->survey, &request->limit, error))
            return false;
        if (estimate->verdict > footprint->verdict)
            footprint->verdict = estimate->verdict;
    }
    return !footprint->run || request->estimates_only ||
           (add_explanation(footprint, error) && add_advice(footprint, error));
}

uint64_t group_reserved_bytes(const struct footprint *footprint, size_t group)
{
    const struct group_replay *replayed = &footprint->explanation.groups[group];

    if (replayed->treatment == TREATMENT_HOST ||
        (replayed->treatment == TREATMENT_POOLED && footprint->peaks.undetermined))
        return NOT_RECORDED;
    return replayed->peak_reserved_bytes;
}

void footprint_release(struct footprint *footprint)
{
    for (size_t i = 0; i < footprint->estimate_count; i++)
        caveats_release(&footprint->estimates[i].caveats);
    free(footprint->estimates);
    survey_release(&footprint->survey);
    memory_workload_release(&footprint->workload);
    explanation_release(&footprint->explanation);
    advice_release(&footprint->advice);
}
