#include "memory/explanation.h"

#include <stdlib.h>
#include <string.h>

struct explainer {
    struct explanation *explanation;
    uint64_t peak_step_count;
    uint64_t startup_ns;
};

uint64_t class_fragmentation_bytes(const struct class_usage *usage)
{
    return usage->reserved_bytes - usage->requested_bytes - usage->rounding_bytes -
           usage->unused_bytes;
}

static void add_usage(struct explanation *explanation, size_t class,
                      const struct class_usage *usage)
{
    class_usage_add(&explanation->classes[class], usage);
    explanation->rounding_bytes += usage->rounding_bytes;
    explanation->unused_bytes += usage->unused_bytes;
    explanation->fragmentation_bytes += class_fragmentation_bytes(usage);
}

static void capture_peak(struct explanation *explanation, const struct replay *replay)
{
    explanation->requested_bytes = replay->now.requested_bytes;
    for (size_t space = 0; space < replay->workload->spaces.count; space++) {
        const struct simulator *simulator = replay->simulators[space];

        for (size_t class = 0; simulator && class <= replay->model.class_count; class ++)
            add_usage(explanation, class, simulator_usage(simulator, class));
    }
    for (size_t i = 0; i < replay->workload->groups.count; i++) {
        if (replay->groups[i].treatment == TREATMENT_MODEL_CONTEXT)
            explanation->context_bytes += replay->groups[i].reserved_bytes;
    }
}

/* `sign` is 1, or all ones to subtract. */
static void tally(struct site_ranking *ranking, const struct memory_step *step, uint64_t sign,
                  uint64_t weight)
{
    struct site_tally *site = &ranking->sites[step->site];

    site->count += sign;
    site->requested_bytes += sign * step->bytes;
    site->weight += sign * weight;
    ranking->count += sign;
    ranking->requested_bytes += sign * step->bytes;
}

static void tally_live(struct site_ranking *ranking, const struct replay *replay,
                       const struct memory_step *step, uint64_t sign)
{
    enum treatment treatment = replay_treatment(replay, step);
    const struct block *block = replay->blocks[step->slot];

    if (treatment == TREATMENT_POOLED && block)
        tally(ranking, step, sign, block_bytes(block));
    else if (treatment == TREATMENT_POOLED || treatment == TREATMENT_WHOLE)
        tally(ranking, step, sign, step->bytes);
}

static bool play(struct replay *replay, const struct memory_step *step, void *context,
                 struct rtfit_error *error)
{
    const struct explainer *explainer = context;
    struct explanation *explanation = explainer->explanation;
    bool before_peak = replay->step_count < explainer->peak_step_count;
    bool buffer = kind_is_buffer(workload_group(replay->workload, step->space)->kind);

    if (before_peak && step_frees(step))
        tally_live(&explanation->at_peak, replay, step, UINT64_MAX);
    if (!replay_step(replay, step, error))
        return false;
    if (before_peak && step_allocates(step))
        tally_live(&explanation->at_peak, replay, step, 1);
    if (buffer && step->action == STEP_LEAK)
        tally(&explanation->leaks, step, 1, step->bytes);
    if (buffer && step->action == STEP_ALLOCATE && step->time_ns > explainer->startup_ns)
        tally(&explanation->after_startup, step, 1, 1);
    if (replay->step_count != explainer->peak_step_count)
        return true;
    explanation->time_ns = step->time_ns;
    capture_peak(explanation, replay);
    return pool_map_make(replay, &explanation->pools, error);
}

static bool begin_ranking(struct site_ranking *ranking, const struct memory_workload *workload,
                          struct rtfit_error *error)
{
    ranking->sites = calloc(workload->sites.count + 1, sizeof(*ranking->sites));
    if (!ranking->sites)
        return FAIL_NO_MEMORY(error);
    ranking->site_count = workload->sites.count;
    for (size_t i = 0; i < ranking->site_count; i++)
        ranking->sites[i].site = workload->sites.items[i];
    return true;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct site_tally *a = left;
    const struct site_tally *b = right;

    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

static void end_ranking(struct site_ranking *ranking, size_t max_sites)
{
    size_t used = 0;

    for (size_t i = 0; i < ranking->site_count; i++) {
        if (ranking->sites[i].count > 0)
            ranking->sites[used++] = ranking->sites[i];
    }
    qsort(ranking->sites, used, sizeof(*ranking->sites), heaviest_first);
    ranking->site_count = min_u64(used, max_sites);
}

bool explain(const struct memory_workload *workload, const struct allocator_model *model,
             const struct replay_peaks *peaks, uint64_t startup_ns, size_t max_sites,
             struct explanation *explanation, struct rtfit_error *error)
{
    struct explainer explainer = {explanation, peaks->step_count, startup_ns};
    struct replay_filter filter = {play, &explainer};
    struct replay replay;

    memset(explanation, 0, sizeof(*explanation));
    bool ok = replay_begin(&replay, workload, model, peaks->variant, error) &&
              begin_ranking(&explanation->at_peak, workload, error) &&
              begin_ranking(&explanation->leaks, workload, error) &&
              begin_ranking(&explanation->after_startup, workload, error) &&
              replay_all(&replay, &filter, error);

    explanation->groups = replay.groups;
    replay.groups = NULL;
    replay_end(&replay);
    if (!ok)
        return false;
    end_ranking(&explanation->at_peak, max_sites);
    end_ranking(&explanation->leaks, max_sites);
    end_ranking(&explanation->after_startup, max_sites);
    return true;
}

static void release_ranking(struct site_ranking *ranking)
{
    for (size_t i = 0; i < ranking->site_count; i++)
        free(ranking->sites[i].stack);
    free(ranking->sites);
}

void explanation_release(struct explanation *explanation)
{
    release_ranking(&explanation->at_peak);
    release_ranking(&explanation->leaks);
    release_ranking(&explanation->after_startup);
    free(explanation->pools.rows);
    free(explanation->groups);
    memset(explanation, 0, sizeof(*explanation));
}
