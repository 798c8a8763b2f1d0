#include "memory/advice.h"

#include <stdlib.h>

#include "memory/advice_candidates.h"
#include "memory/arena.h"

/* A saving below this part of the peak is not worth a change. */
#define LEAST_SAVING_DIVISOR 1000

struct adviser {
    const struct memory_workload *workload;
    const struct allocator_model *model;
    const struct replay_peaks *peaks;
    uint64_t alignment_bytes;
    struct advice_list *list;
};

static uint64_t with_margin(const struct adviser *adviser, uint64_t bytes)
{
    struct replay_sums peak = {.reserved_bytes = bytes,
                               .allocators = adviser->peaks->sums.allocators};

    return bytes + replay_margin_bytes(adviser->model, &peak);
}

/* Keeps the advice if the change saves under every variant, beginning with the likeliest not to. */
static bool confirm(const struct adviser *adviser, struct advice advice,
                    const struct replay_filter *change, struct rtfit_error *error)
{
    uint64_t before_bytes = adviser->peaks->sums.reserved_bytes;
    size_t variants = model_variant_count(adviser->model);
    uint64_t after_bytes = 0;

    for (size_t i = 0; i < variants; i++) {
        struct replay_peaks peaks;

        if (!replay_variant(adviser->workload, adviser->model,
                            (adviser->peaks->variant + i) % variants, change, &peaks, error))
            return false;
        after_bytes = max_u64(after_bytes, peaks.sums.reserved_bytes);
        if (peaks.undetermined ||
            excess_u64(before_bytes, after_bytes) <= before_bytes / LEAST_SAVING_DIVISOR)
            return true;
    }
    advice.reserved_bytes = with_margin(adviser, after_bytes);
    advice.saving_bytes = with_margin(adviser, before_bytes) - advice.reserved_bytes;
    return ARRAY_PUSH(adviser->list, advice, error);
}

static bool try_arena(const struct adviser *adviser, struct advice advice,
                      struct arena_members members, struct rtfit_error *error)
{
    struct arena_plan plan;
    struct replay_filter change = arena_plan_filter(&plan);
    bool ok = arena_plan_make(adviser->workload, adviser->model, members, adviser->alignment_bytes,
                              &plan, error);

    advice.buffers = plan.buffer_count;
    advice.to_bytes = plan.bytes;
    advice.arenas = plan.arena_count;
    ok = ok && (plan.buffer_count < 2 || confirm(adviser, advice, &change, error));
    arena_plan_release(&plan);
    return ok;
}

static bool try_merge(const struct adviser *adviser, const struct candidate *candidate,
                      struct rtfit_error *error)
{
    struct advice advice = {ADVICE_MERGE, adviser->workload->sites.items[candidate->site],
                            .from_bytes = candidate->bytes};

    return try_arena(adviser, advice, (struct arena_members){candidate->site, candidate->bytes},
                     error);
}

static bool play_resized(struct replay *replay, const struct memory_step *step, void *context,
                         struct rtfit_error *error)
{
    const struct candidate *candidate = context;
    struct memory_step resized = *step;

    if ((step_allocates(step) || step_frees(step)) && step->site == candidate->site &&
        step->bytes == candidate->bytes && replay_treatment(replay, step) == TREATMENT_POOLED)
        resized.bytes = candidate->new_bytes;
    return replay_step(replay, &resized, error);
}

static bool try_resize(const struct adviser *adviser, struct candidate *candidate,
                       struct rtfit_error *error)
{
    struct replay_filter change = {play_resized, candidate};
    struct advice advice = {ADVICE_RESIZE, adviser->workload->sites.items[candidate->site],
                            .buffers = candidate->count, .from_bytes = candidate->bytes,
                            .to_bytes = candidate->new_bytes};

    return confirm(adviser, advice, &change, error);
}

/* Among equal savings, the smaller change comes first. */
static int largest_saving_first(const void *left, const void *right)
{
    const struct advice *a = left;
    const struct advice *b = right;

    if (a->saving_bytes != b->saving_bytes)
        return a->saving_bytes > b->saving_bytes ? -1 : 1;
    return (a->buffers > b->buffers) - (a->buffers < b->buffers);
}

bool advise(const struct memory_workload *workload, const struct allocator_model *model,
            const struct replay_peaks *peaks, uint64_t alignment_bytes, struct advice_list *list,
            struct rtfit_error *error)
{
    struct adviser adviser = {workload, model, peaks, alignment_bytes, list};
    struct candidate_list merges = {0};
    struct candidate_list resizes = {0};
    bool ok = find_candidates(workload, model, peaks, &merges, &resizes, error);

    for (size_t i = 0; ok && i < merges.count; i++)
        ok = try_merge(&adviser, &merges.items[i], error);
    for (size_t i = 0; ok && i < resizes.count; i++)
        ok = try_resize(&adviser, &resizes.items[i], error);
    ok = ok && try_arena(&adviser, (struct advice){ADVICE_ARENA},
                         (struct arena_members){EVERY_SITE, MODEL_MAX_BYTES}, error);
    free(merges.items);
    free(resizes.items);
    if (list->count > 0)
        qsort(list->items, list->count, sizeof(*list->items), largest_saving_first);
    return ok;
}

void advice_release(struct advice_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].stack);
    free(list->items);
    *list = (struct advice_list){0};
}
