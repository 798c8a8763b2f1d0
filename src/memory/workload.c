#include "memory/workload_loader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "memory/model.h"

/* It keeps slots within 32 bits. */
#define MAX_LIVE ((size_t)1 << 30)

/* Addresses are those of one API in one process. */
static struct map_key owned(size_t process, enum allocation_api api, uint64_t number)
{
    return (struct map_key){(uint64_t)process << 32 | api, number};
}

static bool add_step(struct workload_loader *loader, struct memory_step step,
                     struct rtfit_error *error)
{
    step.time_ns = loader->workload->last_time_ns;
    return tape_append(&loader->workload->steps, &step, error);
}

static bool add_slot_step(struct workload_loader *loader, enum step_action action, uint32_t slot,
                          struct rtfit_error *error)
{
    const struct live_allocation *live = &loader->slots.items[slot];
    struct memory_workload *workload = loader->workload;
    struct memory_group *group = &workload->groups.items[workload->spaces.items[live->space].group];
    struct memory_step step = {0,    live->address, live->bytes, action,
                               slot, live->space,   live->site};

    group->live_bytes += step_allocates(&step) ? step.bytes : -step.bytes;
    group->peak_requested_bytes = max_u64(group->peak_requested_bytes, group->live_bytes);
    return add_step(loader, step, error);
}

static bool occupy_slot(struct workload_loader *loader, size_t process, struct live_allocation live,
                        uint32_t *slot, struct rtfit_error *error)
{
    uint32_t *newest = &loader->processes.items[process].newest_slot;

    live.previous = NO_INDEX;
    live.next = *newest;
    if (loader->spare_slot != NO_INDEX) {
        *slot = loader->spare_slot;
        loader->spare_slot = loader->slots.items[*slot].next;
        loader->slots.items[*slot] = live;
    } else {
        *slot = (uint32_t)loader->slots.count;
        if (*slot == MAX_LIVE)
            return FAIL(error, "a run can have %zu live allocations at most", MAX_LIVE);
        if (!ARRAY_PUSH(&loader->slots, live, error))
            return false;
    }
    if (*newest != NO_INDEX)
        loader->slots.items[*newest].previous = *slot;
    *newest = *slot;
    return true;
}

static void vacate_slot(struct workload_loader *loader, size_t process, uint32_t slot)
{
    struct live_allocation *live = &loader->slots.items[slot];

    if (live->previous != NO_INDEX)
        loader->slots.items[live->previous].next = live->next;
    else
        loader->processes.items[process].newest_slot = live->next;
    if (live->next != NO_INDEX)
        loader->slots.items[live->next].previous = live->previous;
    live->next = loader->spare_slot;
    loader->spare_slot = slot;
}

static bool add_live(struct workload_loader *loader, const struct allocation_event *event,
                     size_t process, uint32_t *slot, struct rtfit_error *error)
{
    struct live_allocation live = {event->address, event->bytes};

    if (!kind_is_buffer(event->kind) && event->bytes == NOT_RECORDED) {
        loader->workload->faults.unmeasured_contexts += event->kind == MEMORY_CONTEXT;
        loader->workload->faults.unmeasured_modules += event->kind == MEMORY_MODULE;
        live.bytes = 0;
    }
    if (live.bytes > MODEL_MAX_BYTES)
        return FAIL(error, "an allocation of %" PRIu64 " bytes is past the limit of 256 TiB",
                    live.bytes);
    return loader_find_space(loader, event, process, &live.space, error) &&
           loader_find_site(loader, event, &live.site, error) &&
           occupy_slot(loader, process, live, slot, error) &&
           add_slot_step(loader, event->action == ALLOCATION_FOUND ? STEP_FOUND : STEP_ALLOCATE,
                         *slot, error);
}

static bool ensure_context(struct workload_loader *loader, const struct allocation_event *event,
                           size_t process, struct rtfit_error *error)
{
    struct map_key key = owned(process, event->api, event->device);
    uint32_t slot;

    if (map_get(&loader->has_context_by_owner_and_device, key) != MAP_ABSENT)
        return true;
    struct allocation_event implied = {.process = event->process,
                                       .action = ALLOCATION_MADE,
                                       .api = event->api,
                                       .kind = MEMORY_CONTEXT,
                                       .device = event->device};

    return map_put(&loader->has_context_by_owner_and_device, key, true, error) &&
           (event->kind == MEMORY_CONTEXT || add_live(loader, &implied, process, &slot, error));
}

static bool load_allocation(struct workload_loader *loader, const struct allocation_event *event,
                            size_t process, struct rtfit_error *error)
{
    struct map *live = &loader->slot_by_owner_and_address;
    size_t known = live->count;
    uint32_t slot;

    if (!ensure_context(loader, event, process, error) ||
        !add_live(loader, event, process, &slot, error) ||
        !map_put(live, owned(process, event->api, event->address), slot, error))
        return false;
    loader->workload->faults.missed_frees += live->count == known && event->address != 0;
    return true;
}

static bool load_free(struct workload_loader *loader, const struct allocation_event *event,
                      size_t process, struct rtfit_error *error)
{
    struct workload_faults *faults = &loader->workload->faults;
    size_t slot =
        map_take(&loader->slot_by_owner_and_address, owned(process, event->api, event->address));

    if (slot != MAP_ABSENT) {
        vacate_slot(loader, process, (uint32_t)slot);
        return add_slot_step(loader, STEP_FREE, (uint32_t)slot, error);
    }
    /* A forked child frees what it inherited, and host memory has counted that. */
    if (event->address == 0 || event->api == API_MALLOC)
        return true;
    if (faults->unknown_frees++ == 0)
        faults->first_unknown_address = event->address;
    return true;
}

static bool load_space_step(struct workload_loader *loader, const struct allocation_event *event,
                            size_t process, enum step_action action, struct rtfit_error *error)
{
    struct memory_step step = {.address = event->address, .bytes = event->bytes, .action = action};

    return loader_find_space(loader, event, process, &step.space, error) &&
           add_step(loader, step, error);
}

static bool end_process(struct workload_loader *loader, size_t index, struct rtfit_error *error)
{
    struct loaded_process *process = &loader->processes.items[index];

    /* With no other process, forgetting every address is quicker than finding each. */
    if (loader->process_by_id.count == 1) {
        free(loader->slot_by_owner_and_address.entries);
        loader->slot_by_owner_and_address = (struct map){0};
    }
    while (process->newest_slot != NO_INDEX) {
        uint32_t slot = process->newest_slot;
        const struct live_allocation *live = &loader->slots.items[slot];
        enum allocation_api api = workload_group(loader->workload, live->space)->api;

        map_take(&loader->slot_by_owner_and_address, owned(index, api, live->address));
        vacate_slot(loader, index, slot);
        if (!add_slot_step(loader, STEP_LEAK, slot, error))
            return false;
    }
    for (size_t i = 0; i < process->homes.count; i++) {
        if (!add_step(loader,
                      (struct memory_step){.action = STEP_END, .space = process->homes.items[i]},
                      error))
            return false;
    }
    process->ended = true;
    loader->observed_bytes -= process->observed_bytes;
    map_take(&loader->process_by_id, (struct map_key){process->id});
    return true;
}

static bool observe(struct workload_loader *loader, const struct allocation_event *event,
                    size_t process, struct rtfit_error *error)
{
    struct memory_workload *workload = loader->workload;
    struct map_key key = {process, event->device};
    uint64_t bytes = min_u64(event->observed_reserved_bytes, MODEL_MAX_BYTES);

    if (event->observed_reserved_bytes == NOT_RECORDED)
        return true;
    size_t before = map_get(&loader->observed_by_process_and_device, key);
    uint64_t change = bytes - (before == MAP_ABSENT ? 0 : before);

    loader->processes.items[process].observed_bytes += change;
    loader->observed_bytes += change;
    workload->observed_peak_bytes =
        max_recorded(workload->observed_peak_bytes, loader->observed_bytes);
    return map_put(&loader->observed_by_process_and_device, key, bytes, error);
}

static bool load_event(const struct allocation_event *event, void *context,
                       struct rtfit_error *error)
{
    struct workload_loader *loader = context;
    struct memory_workload *workload = loader->workload;
    size_t process;

    workload->last_time_ns = max_recorded(workload->last_time_ns, event->time_ns);
    if (!loader_find_process(loader, event, &process, error) ||
        !observe(loader, event, process, error))
        return false;
    switch (event->action) {
    case ALLOCATION_MADE:
    case ALLOCATION_FOUND:
        return load_allocation(loader, event, process, error);
    case ALLOCATION_FREED:
        return load_free(loader, event, process, error);
    case ALLOCATION_REFUSED:
        workload->faults.refusals++;
        workload->faults.largest_refused_bytes =
            max_u64(workload->faults.largest_refused_bytes, event->bytes);
        return true;
    case ALLOCATION_TRIMMED:
        return load_space_step(loader, event, process, STEP_TRIM, error);
    case ALLOCATION_PROCESS_ENDED:
        return end_process(loader, process, error);
    case ALLOCATION_POOL_FOUND:
        return load_space_step(loader, event, process, STEP_POOL_FOUND, error);
    case ALLOCATION_HOLE_FOUND:
        return load_space_step(loader, event, process, STEP_HOLE_FOUND, error);
    }
    return FAIL(error, "an event has the unknown action %u; use a newer rtfit", event->action);
}

static void release_loader(struct workload_loader *loader)
{
    for (size_t i = 0; i < loader->processes.count; i++)
        free(loader->processes.items[i].homes.items);
    free(loader->processes.items);
    free(loader->slots.items);
    free(loader->process_by_id.entries);
    free(loader->group_by_kind_and_device.entries);
    free(loader->home_by_process_and_group.entries);
    free(loader->space_by_home_and_stream.entries);
    free(loader->site_by_id.entries);
    free(loader->slot_by_owner_and_address.entries);
    free(loader->has_context_by_owner_and_device.entries);
    free(loader->observed_by_process_and_device.entries);
}

bool memory_workload_load(struct recording *recording, uint64_t run_id,
                          struct memory_workload *workload, struct rtfit_error *error)
{
    struct workload_loader loader = {workload, .spare_slot = NO_INDEX};

    *workload = (struct memory_workload){.steps.record_bytes = sizeof(struct memory_step),
                                         .observed_peak_bytes = NOT_RECORDED};
    bool ok = recording_each_allocation(recording, run_id, load_event, &loader, error);

    for (size_t i = 0; ok && i < loader.processes.count; i++)
        ok = loader.processes.items[i].ended || end_process(&loader, i, error);
    workload->slot_count = loader.slots.count;
    release_loader(&loader);
    return ok;
}

bool memory_workload_has_api(const struct memory_workload *workload, enum allocation_api api)
{
    for (size_t i = 0; i < workload->groups.count; i++) {
        if (workload->groups.items[i].api == api)
            return true;
    }
    return false;
}

void memory_workload_release(struct memory_workload *workload)
{
    tape_release(&workload->steps);
    free(workload->spaces.items);
    free(workload->groups.items);
    free(workload->sites.items);
    *workload = (struct memory_workload){0};
}
