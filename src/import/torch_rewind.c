/* Undoes a snapshot's calls, last first, to find what was there before them. */
#include "import/torch.h"

#include <stdlib.h>

/* Segments or blocks, with those that are gone marked TORCH_IGNORED. */
struct standing {
    struct torch_items *list;
    struct map by_address;
};

static struct map_key key_of(const struct torch_item *item)
{
    return (struct map_key){item->device, item->address};
}

static bool index_all(struct standing *standing, struct rtfit_error *error)
{
    for (size_t i = 0; i < standing->list->count; i++) {
        if (!map_put(&standing->by_address, key_of(&standing->list->items[i]), i, error))
            return false;
    }
    return true;
}

static void take_away(struct standing *standing, const struct torch_item *call)
{
    size_t index = map_take(&standing->by_address, key_of(call));

    if (index != MAP_ABSENT)
        standing->list->items[index].action = TORCH_IGNORED;
}

static bool put_back(struct standing *standing, const struct torch_item *call,
                     struct rtfit_error *error)
{
    take_away(standing, call);
    return map_put(&standing->by_address, key_of(call), standing->list->count, error) &&
           ARRAY_PUSH(standing->list, *call, error);
}

static bool undo(struct standing *segments, struct standing *blocks, const struct torch_item *call,
                 struct rtfit_error *error)
{
    if (call->action == TORCH_ALLOC)
        take_away(blocks, call);
    if (call->action == TORCH_SEGMENT_ALLOC)
        take_away(segments, call);
    if (call->action == TORCH_FREE)
        return put_back(blocks, call, error);
    return call->action != TORCH_SEGMENT_FREE || put_back(segments, call, error);
}

static int highest_first(const void *left, const void *right)
{
    const struct torch_item *a = left;
    const struct torch_item *b = right;

    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->address < b->address) - (a->address > b->address);
}

static void settle(struct standing *standing)
{
    struct torch_items *list = standing->list;
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].action != TORCH_IGNORED)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    if (kept > 0)
        qsort(list->items, kept, sizeof(*list->items), highest_first);
    free(standing->by_address.entries);
}

bool torch_snapshot_rewind(struct torch_snapshot *snapshot, struct rtfit_error *error)
{
    struct standing segments = {&snapshot->segments};
    struct standing blocks = {&snapshot->blocks};
    bool ok = index_all(&segments, error) && index_all(&blocks, error);

    for (size_t i = snapshot->calls.count; ok && i > 0; i--)
        ok = undo(&segments, &blocks, &snapshot->calls.items[i - 1], error);
    settle(&segments);
    settle(&blocks);
    return ok;
}
