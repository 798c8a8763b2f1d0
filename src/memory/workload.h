/*
 * One run's allocation events, made ready to be replayed many times and under any model: each
 * free is matched with its allocation, and whatever a process left behind is freed as it ends.
 * Memory grows with the allocations that are live at once, not with the events.
 */
#ifndef MEMORY_WORKLOAD_H
#define MEMORY_WORKLOAD_H

#include "base/array.h"
#include "base/tape.h"
#include "recording/memory.h"

/* One kind of memory on one device, in all processes. */
struct memory_group {
    enum allocation_api api;
    enum memory_kind kind;
    uint64_t device;
    uint64_t peak_requested_bytes;
    /* For the loader. */
    uint64_t live_bytes;
};

/* One process's part of a group, on one stream. */
struct memory_space {
    uint64_t process;
    uint32_t group;
    /* The first space that differs from this one in nothing but the stream. */
    uint32_t home;
    /* The next with that home, or 0. */
    uint32_t next_stream;
};

enum step_action {
    STEP_ALLOCATE,
    STEP_FREE,
    /* A free by the end of the process, or of the trace. */
    STEP_LEAK,
    /* Of the space and of the others with its home: empty pools go back, or all do. */
    STEP_TRIM,
    STEP_END,
    /* As the ALLOCATION_*_FOUND events. */
    STEP_POOL_FOUND,
    STEP_FOUND,
    STEP_HOLE_FOUND,
};

/*
 * A free repeats its allocation's fields. A process that allocates on a device with no context in
 * the trace is given one, of 0 bytes, for the model's cost of a context to apply to.
 */
struct memory_step {
    uint64_t time_ns;
    uint64_t address;
    uint64_t bytes;
    enum step_action action;
    /* Names the allocation while it is live. Below slot_count. */
    uint32_t slot;
    /* Indexes of the workload's arrays. */
    uint32_t space;
    uint32_t site;
};

/* What the events themselves show to be wrong with them. */
struct workload_faults {
    uint64_t unknown_frees;
    uint64_t first_unknown_address;
    /* An allocation at the address of a live one, whose free must have been missed. Both stay. */
    uint64_t missed_frees;
    uint64_t refusals;
    uint64_t largest_refused_bytes;
    /* Contexts and modules whose cost could not be measured. They have 0 bytes. */
    uint64_t unmeasured_contexts;
    uint64_t unmeasured_modules;
};

struct memory_workload {
    /* Of struct memory_step. */
    struct tape steps;
    size_t slot_count;
    ARRAY_OF(struct memory_space) spaces;
    ARRAY_OF(struct memory_group) groups;
    /* The recording's ids. */
    ARRAY_OF(uint64_t) sites;
    uint64_t last_time_ns;
    /* The most that the drivers reported at once, or NOT_RECORDED. */
    uint64_t observed_peak_bytes;
    struct workload_faults faults;
};

/* Release the workload whether or not this succeeds. */
bool memory_workload_load(struct recording *recording, uint64_t run_id,
                          struct memory_workload *workload, struct rtfit_error *error);
void memory_workload_release(struct memory_workload *workload);

bool memory_workload_has_api(const struct memory_workload *workload, enum allocation_api api);

static inline const struct memory_group *workload_group(const struct memory_workload *workload,
                                                        size_t space)
{
    return &workload->groups.items[workload->spaces.items[space].group];
}

static inline bool step_allocates(const struct memory_step *step)
{
    return step->action == STEP_ALLOCATE || step->action == STEP_FOUND;
}

static inline bool step_frees(const struct memory_step *step)
{
    return step->action == STEP_FREE || step->action == STEP_LEAK;
}

/* A buffer of the program's, as opposed to a context or a module. */
static inline bool kind_is_buffer(enum memory_kind kind)
{
    return kind != MEMORY_CONTEXT && kind != MEMORY_MODULE;
}

#endif
