#include "target/trace/endings.h"

#include <stdlib.h>

#include "base/map.h"

struct search {
    endings *found;
    /* From a process that has reported leaving to its place in `found`. */
    struct map leaving;
    uint64_t number;
};

static bool look_at(const struct trace_message *message, void *context, struct rtfit_error *error)
{
    struct search *search = context;
    const struct trace_record *record = &message->record;
    struct map_key process = {record->process};

    search->number++;
    /* The tracer's own records have no thread. */
    if (record->thread == 0)
        return true;
    if (record->type == TRACE_STARTED || record->type == TRACE_FORKED)
        map_take(&search->leaving, process);
    size_t index = map_get(&search->leaving, process);

    if (index == MAP_ABSENT) {
        return record->type != TRACE_LEAVING ||
               (map_put(&search->leaving, process, search->found->count, error) &&
                ARRAY_PUSH(search->found, search->number, error));
    }
    search->found->items[index] = search->number;
    if (record->type == TRACE_EXEC_FAILED) {
        search->found->items[index] = UINT64_MAX;
        map_take(&search->leaving, process);
    }
    return true;
}

bool endings_find(struct spool *spool, endings *found, struct rtfit_error *error)
{
    struct search search = {found};
    bool ok = spool_each(spool, look_at, &search, error);

    free(search.leaving.entries);
    if (ok && found->count > 0)
        sort_u64(found->items, found->count);
    return ok;
}
