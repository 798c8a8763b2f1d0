/*
 * A plan to replace buffers by offsets into one allocation. Buffers can share one only within a
 * process, a device and a kind of memory, so a plan has an arena for each of those.
 */
#ifndef MEMORY_ARENA_H
#define MEMORY_ARENA_H

#include "memory/packing.h"
#include "memory/replay.h"

#define EVERY_SITE UINT32_MAX

/* Which of the allocations that go to a model's pools are replaced. */
struct arena_members {
    /* The workload's index, or EVERY_SITE. */
    uint32_t site;
    uint64_t up_to_bytes;
};

struct arena {
    /* In the order of allocation. Their moments are counts of steps. */
    ARRAY_OF(struct packed_buffer) buffers;
    /* Each one's site, as the workload's index. */
    ARRAY_OF(uint32_t) sites;
    uint64_t bytes;
    /* The arena lives from its first buffer's birth until this. */
    uint64_t last_death;
};

struct arena_plan {
    struct arena_members members;
    uint64_t alignment_bytes;
    /* By space. Only a home space has buffers. */
    struct arena *arenas;
    size_t space_count;
    /* Of all the arenas. */
    uint64_t buffer_count;
    uint64_t bytes;
    uint64_t arena_count;
};

/* Takes memory for every member, live or not. Release the plan whether or not this succeeds. */
bool arena_plan_make(const struct memory_workload *workload, const struct allocator_model *model,
                     struct arena_members members, uint64_t alignment_bytes,
                     struct arena_plan *plan, struct rtfit_error *error);
void arena_plan_release(struct arena_plan *plan);

/* Replays the workload as it would be with the plan, which must outlive the filter. */
struct replay_filter arena_plan_filter(struct arena_plan *plan);

#endif
