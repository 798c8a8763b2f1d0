/* The state of memory_workload_load, for its two files: workload.c and workload_names.c. */
#ifndef MEMORY_WORKLOAD_LOADER_H
#define MEMORY_WORKLOAD_LOADER_H

#include "base/map.h"
#include "memory/workload.h"

#define NO_INDEX UINT32_MAX

/* A slot. Those in use are in their process's list, and the rest in a list of spares. */
struct live_allocation {
    uint64_t address;
    uint64_t bytes;
    uint32_t space;
    uint32_t site;
    uint32_t previous;
    uint32_t next;
};

/* A process from its first event to its end. An exec begins another with the same id. */
struct loaded_process {
    uint64_t id;
    bool ended;
    uint32_t newest_slot;
    ARRAY_OF(uint32_t) homes;
    /* Its part of workload_loader's observed_bytes. */
    uint64_t observed_bytes;
};

struct workload_loader {
    struct memory_workload *workload;
    ARRAY_OF(struct loaded_process) processes;
    ARRAY_OF(struct live_allocation) slots;
    uint32_t spare_slot;
    /* The sum of what the drivers last reported. */
    uint64_t observed_bytes;

    /* Each gives an index, but for the last two. "Process" is an index too. */
    struct map process_by_id;
    struct map group_by_kind_and_device;
    struct map home_by_process_and_group;
    struct map space_by_home_and_stream;
    struct map site_by_id;
    struct map slot_by_owner_and_address;
    struct map has_context_by_owner_and_device;
    struct map observed_by_process_and_device;
};

/* These give the index for an event, and add an entry for the first event that needs it. */
bool loader_find_process(struct workload_loader *loader, const struct allocation_event *event,
                         size_t *process, struct rtfit_error *error);
bool loader_find_space(struct workload_loader *loader, const struct allocation_event *event,
                       size_t process, uint32_t *space, struct rtfit_error *error);
bool loader_find_site(struct workload_loader *loader, const struct allocation_event *event,
                      uint32_t *site, struct rtfit_error *error);

#endif
