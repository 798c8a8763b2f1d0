/* Gives small, dense numbers to the processes, spaces and sites that events name. */
#include "memory/workload_loader.h"

/* Of each of them. It keeps indexes within 32 bits. */
#define MAX_NAMES ((size_t)1 << 24)

/* Gives `key` the index `count`, that of the entry which the caller is about to add. */
static bool name(struct map *map, struct map_key key, size_t count, const char *what, size_t *index,
                 struct rtfit_error *error)
{
    *index = count;
    if (count == MAX_NAMES)
        return FAIL(error, "a run can have %zu %s at most", MAX_NAMES, what);
    return map_put(map, key, count, error);
}

bool loader_find_process(struct workload_loader *loader, const struct allocation_event *event,
                         size_t *process, struct rtfit_error *error)
{
    struct loaded_process added = {event->process, .newest_slot = NO_INDEX};
    struct map_key key = {event->process};

    *process = map_get(&loader->process_by_id, key);
    if (*process != MAP_ABSENT)
        return true;
    return name(&loader->process_by_id, key, loader->processes.count, "processes", process,
                error) &&
           ARRAY_PUSH(&loader->processes, added, error);
}

static bool find_group(struct workload_loader *loader, const struct allocation_event *event,
                       size_t *group, struct rtfit_error *error)
{
    struct memory_workload *workload = loader->workload;
    struct memory_group added = {event->api, event->kind, event->device};
    struct map_key key = {(uint64_t)event->api << 32 | event->kind, event->device};

    *group = map_get(&loader->group_by_kind_and_device, key);
    if (*group != MAP_ABSENT)
        return true;
    return name(&loader->group_by_kind_and_device, key, workload->groups.count, "devices", group,
                error) &&
           ARRAY_PUSH(&workload->groups, added, error);
}

static bool add_space(struct workload_loader *loader, const struct allocation_event *event,
                      size_t group, size_t home, size_t *space, struct rtfit_error *error)
{
    struct memory_workload *workload = loader->workload;
    struct memory_space added = {event->process, (uint32_t)group, (uint32_t)home};

    if (!name(&loader->space_by_home_and_stream, (struct map_key){home, event->stream},
              workload->spaces.count, "streams", space, error) ||
        !ARRAY_PUSH(&workload->spaces, added, error))
        return false;
    if (*space != home) {
        workload->spaces.items[*space].next_stream = workload->spaces.items[home].next_stream;
        workload->spaces.items[home].next_stream = (uint32_t)*space;
    }
    return true;
}

bool loader_find_space(struct workload_loader *loader, const struct allocation_event *event,
                       size_t process, uint32_t *space, struct rtfit_error *error)
{
    size_t group;

    if (!find_group(loader, event, &group, error))
        return false;
    struct map_key key = {process, group};
    size_t home = map_get(&loader->home_by_process_and_group, key);

    if (home == MAP_ABSENT) {
        home = loader->workload->spaces.count;
        if (!map_put(&loader->home_by_process_and_group, key, home, error) ||
            !ARRAY_PUSH(&loader->processes.items[process].homes, (uint32_t)home, error))
            return false;
    }
    size_t found =
        map_get(&loader->space_by_home_and_stream, (struct map_key){home, event->stream});

    if (found == MAP_ABSENT && !add_space(loader, event, group, home, &found, error))
        return false;
    *space = (uint32_t)found;
    return true;
}

bool loader_find_site(struct workload_loader *loader, const struct allocation_event *event,
                      uint32_t *site, struct rtfit_error *error)
{
    struct memory_workload *workload = loader->workload;
    struct map_key key = {event->site};
    size_t found = map_get(&loader->site_by_id, key);

    if (found == MAP_ABSENT &&
        (!name(&loader->site_by_id, key, workload->sites.count, "call sites", &found, error) ||
         !ARRAY_PUSH(&workload->sites, event->site, error)))
        return false;
    *site = (uint32_t)found;
    return true;
}
