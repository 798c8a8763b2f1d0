/* The two footprints under one allocator model, and the call sites that hold more. */
#include "report/diff/diff.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"

enum memory_figure {
    REQUESTED,
    RESERVED,
    OBSERVED,
    HOST,
    TOTAL,
    MEMORY_FIGURES
};

struct gathering {
    enum side_of_diff side;
    struct run_values values[MEMORY_FIGURES][SIDES];
    struct sightings sites;
};

struct site_holding {
    uint64_t live_bytes;
    uint64_t peak_bytes;
};

struct site_walk {
    const struct memory_workload *workload;
    struct site_holding *sites;
};

static bool follow_step(const void *record, void *context, struct rtfit_error *error)
{
    const struct memory_step *step = record;
    const struct site_walk *walk = context;
    struct site_holding *site = &walk->sites[step->site];

    (void)error;
    if (!kind_is_buffer(workload_group(walk->workload, step->space)->kind))
        return true;
    if (step_allocates(step))
        site->live_bytes += step->bytes;
    else if (step_frees(step))
        site->live_bytes -= step->bytes;
    site->peak_bytes = max_u64(site->peak_bytes, site->live_bytes);
    return true;
}

static bool add_site(struct gathering *gathering, struct recording *recording, uint64_t id,
                     uint64_t peak_bytes, struct rtfit_error *error)
{
    char *stack;

    if (!recording_site(recording, id, &stack, error))
        return false;
    char *key = stack_key(stack ? stack : "");
    bool ok =
        (key || FAIL_NO_MEMORY(error)) && sightings_add(&gathering->sites, gathering->side, key,
                                                        stack ? stack : "", peak_bytes, error);

    free(key);
    free(stack);
    return ok;
}

static bool add_sites(struct gathering *gathering, struct recording *recording,
                      const struct memory_workload *workload, struct rtfit_error *error)
{
    struct site_walk walk = {workload, calloc(workload->sites.count + 1, sizeof(*walk.sites))};
    bool ok = (walk.sites || FAIL_NO_MEMORY(error)) &&
              tape_each(&workload->steps, follow_step, &walk, error);

    for (size_t i = 0; ok && i < workload->sites.count; i++)
        ok = add_site(gathering, recording, workload->sites.items[i], walk.sites[i].peak_bytes,
                      error);
    gathering->sites.run_counts[gathering->side]++;
    free(walk.sites);
    return ok;
}

static bool raise_host(const struct host_memory *sample, void *context, struct rtfit_error *error)
{
    uint64_t *peak_bytes = context;

    (void)error;
    *peak_bytes = max_recorded(*peak_bytes, host_total_bytes(sample));
    return true;
}

static bool add_run(const struct footprint_run *run, void *context, struct rtfit_error *error)
{
    struct gathering *gathering = context;
    const struct replay_sums *sums = &run->peaks->sums;
    uint64_t bytes[MEMORY_FIGURES] = {sums->requested_bytes, sums->reserved_bytes,
                                      run->workload->observed_peak_bytes, NOT_RECORDED};
    bool ok =
        recording_each_host_memory(run->recording, run->info->id, raise_host, &bytes[HOST], error);

    bytes[TOTAL] = sums->device_bytes + sums->measured_bytes;
    if (run->model->shares_dram != ANSWER_NO)
        bytes[TOTAL] += max_recorded(bytes[HOST], 0);
    for (size_t i = 0; ok && i < MEMORY_FIGURES; i++)
        ok = bytes[i] == NOT_RECORDED ||
             ARRAY_PUSH(&gathering->values[i][gathering->side], bytes[i], error);
    return ok && add_sites(gathering, run->recording, run->workload, error);
}

/* A caveat's text, without the file's name before it. */
static const char *gist_of(const char *text, const char *path)
{
    return text_starts_with(text, path) ? text + strlen(path) : text;
}

/* A gap that both have leaves the rest comparable. One that only NEW has may hide growth. */
static void weigh_gaps(struct diff *diff, const struct caveats *before, const struct caveats *after)
{
    const char *const *paths = diff->request->paths;

    for (size_t i = 0; i < before->list.count; i++) {
        if (before->list.items[i].kind == CAVEAT_MISSING)
            log_warning("%s", before->list.items[i].text);
    }
    for (size_t i = 0; i < after->list.count; i++) {
        const char *text = after->list.items[i].text;
        bool is_new = true;

        if (after->list.items[i].kind != CAVEAT_MISSING)
            continue;
        log_warning("%s", text);
        for (size_t j = 0; j < before->list.count; j++)
            is_new &= strcmp(gist_of(before->list.items[j].text, paths[OLD]),
                             gist_of(text, paths[NEW])) != 0;
        if (is_new)
            error_set(&diff->doubts[ASPECT_FOOTPRINT], 0, "%s", text);
    }
}

static bool add_figures(struct diff *diff, const struct footprint footprints[SIDES],
                        struct gathering *gathering, struct rtfit_error *error)
{
    static const char *const names[] = {"requested", "reserved", "observed_reserved", "host",
                                        "total"};
    bool ok = true;

    text_copy(diff->allocator, sizeof(diff->allocator), footprints[NEW].estimates->model.name);
    for (size_t i = 0; ok && i < MEMORY_FIGURES; i++) {
        struct change change = change_of(gathering->values[i], SUMMARY_HIGHEST);

        /* The runs give the spread, and the figures are those that `footprint` prints. */
        for (enum side_of_diff side = OLD; side < SIDES; side++) {
            const struct estimate *estimate = &footprints[side].estimates[0];

            if (i == RESERVED || i == TOTAL)
                change.figures[side] =
                    i == TOTAL ? estimate->total_bytes : estimate->reserved_bytes;
        }
        ok = diff_add_figure(diff,
                             (struct diff_figure){ASPECT_FOOTPRINT, names[i], MEASURE_BYTES, change,
                                                  i == RESERVED || i == TOTAL ? EVIDENCE_MODELLED
                                                                              : EVIDENCE_MEASURED},
                             error);
    }
    weigh_gaps(diff, &footprints[OLD].survey.caveats, &footprints[NEW].survey.caveats);
    weigh_gaps(diff, &footprints[OLD].estimates->caveats, &footprints[NEW].estimates->caveats);
    if (footprints[NEW].estimates->counts_host)
        weigh_gaps(diff, &footprints[OLD].survey.host_caveats,
                   &footprints[NEW].survey.host_caveats);
    return ok;
}

bool diff_memory(struct diff *diff, struct rtfit_error *error)
{
    struct footprint_request request = diff->request->footprint;
    struct footprint footprints[SIDES] = {0};
    struct gathering gathering = {0};

    if (!recording_is_traced(diff->recordings[OLD]) && !recording_is_traced(diff->recordings[NEW]))
        return true;
    request.recording_count = 1;
    request.visit_run = add_run;
    request.visit_context = &gathering;
    request.estimates_only = true;
    request.recordings = &diff->recordings[OLD];
    bool ok = footprint_compute(&request, &footprints[OLD], error);

    if (ok && footprints[OLD].workload.steps.count > 0)
        request.default_model = footprints[OLD].estimates->model.name;
    gathering.side = NEW;
    request.recordings = &diff->recordings[NEW];
    ok = ok && footprint_compute(&request, &footprints[NEW], error) &&
         add_figures(diff, footprints, &gathering, error) &&
         sightings_compare(&gathering.sites, SUMMARY_HIGHEST, &diff->places[PLACE_SITE], error);
    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        footprint_release(&footprints[side]);
        for (size_t i = 0; i < MEMORY_FIGURES; i++)
            free(gathering.values[i][side].items);
    }
    sightings_release(&gathering.sites);
    return ok;
}
