#include "memory/advice_candidates.h"

#include <stdlib.h>

#include "base/map.h"
#include "memory/boundary.h"

/* Pairs of site and size: those that are counted, those looked at closely, and those replayed. */
#define MAX_COUNTED 100000
#define MAX_EXAMINED 2000
#define MAX_REPLAYED 8

struct census {
    struct candidate_list *merges;
    struct candidate_list *resizes;
    struct map merge_by_site;
    struct map resize_by_site_and_size;
};

static bool count_step(struct candidate_list *list, struct map *map, struct map_key key,
                       const struct memory_step *step, struct rtfit_error *error)
{
    size_t index = map_get(map, key);

    if (index == MAP_ABSENT) {
        index = list->count;
        if (index == MAX_COUNTED)
            return true;
        if (!map_put(map, key, index, error) ||
            !ARRAY_PUSH(list, (struct candidate){step->site}, error))
            return false;
    }
    struct candidate *candidate = &list->items[index];

    candidate->bytes = max_u64(candidate->bytes, step->bytes);
    candidate->count += step->action == STEP_ALLOCATE;
    candidate->live += step_allocates(step) ? 1 : UINT64_MAX;
    candidate->most_live = max_u64(candidate->most_live, candidate->live);
    return true;
}

static bool take_census(struct replay *replay, const struct memory_step *step, void *context,
                        struct rtfit_error *error)
{
    struct census *census = context;

    if (replay_treatment(replay, step) != TREATMENT_POOLED ||
        !(step_allocates(step) || step_frees(step)))
        return true;
    if (step->bytes <= SMALL_BUFFER_BYTES && !count_step(census->merges, &census->merge_by_site,
                                                         (struct map_key){step->site}, step, error))
        return false;
    return count_step(census->resizes, &census->resize_by_site_and_size,
                      (struct map_key){step->site, step->bytes}, step, error);
}

static int most_promising_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;

    if (a->promise != b->promise)
        return a->promise > b->promise ? -1 : 1;
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

static void keep_best(struct candidate_list *list, size_t most)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].promise > 0 && list->items[i].count > 0)
            list->items[kept++] = list->items[i];
    }
    if (kept > 0)
        qsort(list->items, kept, sizeof(*list->items), most_promising_first);
    list->count = min_u64(kept, most);
}

static void choose_merges(struct candidate_list *merges)
{
    for (size_t i = 0; i < merges->count; i++)
        merges->items[i].promise = excess_u64(merges->items[i].most_live, 1);
    keep_best(merges, MAX_REPLAYED);
}

static bool choose_resizes(struct candidate_list *resizes, const struct allocator_model *model,
                           struct rtfit_error *error)
{
    for (size_t i = 0; i < resizes->count; i++)
        resizes->items[i].promise = resizes->items[i].most_live * resizes->items[i].bytes;
    keep_best(resizes, MAX_EXAMINED);
    for (size_t i = 0; i < resizes->count; i++) {
        struct candidate *candidate = &resizes->items[i];
        struct boundary boundary;

        if (!boundary_below(model, candidate->bytes, candidate->most_live, &boundary, error))
            return false;
        candidate->new_bytes = boundary.bytes;
        candidate->promise = boundary.promise_bytes;
    }
    keep_best(resizes, MAX_REPLAYED);
    return true;
}

bool find_candidates(const struct memory_workload *workload, const struct allocator_model *model,
                     const struct replay_peaks *peaks, struct candidate_list *merges,
                     struct candidate_list *resizes, struct rtfit_error *error)
{
    struct census census = {merges, resizes};
    struct replay_filter filter = {take_census, &census};
    struct replay replay;
    bool ok = replay_begin(&replay, workload, model, peaks->variant, error) &&
              replay_all(&replay, &filter, error) && choose_resizes(resizes, &replay.model, error);

    choose_merges(merges);
    replay_end(&replay);
    free(census.merge_by_site.entries);
    free(census.resize_by_site_and_size.entries);
    return ok;
}
