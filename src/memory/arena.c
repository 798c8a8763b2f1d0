#include "memory/arena.h"

#include <stdlib.h>

#define NOT_A_MEMBER SIZE_MAX

struct collector {
    struct arena_plan *plan;
    const struct memory_workload *workload;
    const struct allocator_model *model;
    /* By slot: the buffer's index in its arena. */
    size_t *buffer_of;
    uint64_t step_count;
};

/* What a trace found in place cannot be moved, since its pools are a given. */
static bool is_member(const struct collector *collector, const struct memory_step *step)
{
    const struct arena_members *members = &collector->plan->members;

    return step->action == STEP_ALLOCATE && step->bytes <= members->up_to_bytes &&
           (members->site == EVERY_SITE || members->site == step->site) &&
           treatment_of(collector->workload, workload_group(collector->workload, step->space),
                        collector->model) == TREATMENT_POOLED;
}

static bool collect(const void *record, void *context, struct rtfit_error *error)
{
    const struct memory_step *step = record;
    struct collector *collector = context;
    struct arena *arena =
        &collector->plan->arenas[collector->workload->spaces.items[step->space].home];
    size_t *buffer = &collector->buffer_of[step->slot];
    uint64_t now = collector->step_count++;

    if (step_frees(step) && *buffer != NOT_A_MEMBER) {
        arena->buffers.items[*buffer].died = now;
        arena->last_death = now;
    }
    if (!step_allocates(step))
        return true;
    *buffer = is_member(collector, step) ? arena->buffers.count : NOT_A_MEMBER;
    return *buffer == NOT_A_MEMBER ||
           (ARRAY_PUSH(&arena->buffers, ((struct packed_buffer){step->bytes, now}), error) &&
            ARRAY_PUSH(&arena->sites, step->site, error));
}

static bool pack_arenas(struct arena_plan *plan, struct rtfit_error *error)
{
    for (size_t i = 0; i < plan->space_count; i++) {
        struct arena *arena = &plan->arenas[i];

        if (!pack_buffers(arena->buffers.items, arena->buffers.count, plan->alignment_bytes,
                          &arena->bytes, error))
            return false;
        plan->buffer_count += arena->buffers.count;
        plan->bytes += arena->bytes;
        plan->arena_count += arena->buffers.count > 0;
    }
    return true;
}

bool arena_plan_make(const struct memory_workload *workload, const struct allocator_model *model,
                     struct arena_members members, uint64_t alignment_bytes,
                     struct arena_plan *plan, struct rtfit_error *error)
{
    struct collector collector = {plan, workload, model,
                                  calloc(workload->slot_count + 1, sizeof(size_t))};

    *plan = (struct arena_plan){members, alignment_bytes,
                                calloc(workload->spaces.count + 1, sizeof(struct arena))};
    bool ok = (collector.buffer_of && plan->arenas) || FAIL_NO_MEMORY(error);

    plan->space_count = ok ? workload->spaces.count : 0;
    ok = ok && tape_each(&workload->steps, collect, &collector, error) && pack_arenas(plan, error);
    free(collector.buffer_of);
    return ok;
}

void arena_plan_release(struct arena_plan *plan)
{
    for (size_t i = 0; i < plan->space_count; i++) {
        free(plan->arenas[i].buffers.items);
        free(plan->arenas[i].sites.items);
    }
    free(plan->arenas);
    *plan = (struct arena_plan){0};
}

static bool was_born_at(const struct arena *arena, uint64_t moment)
{
    size_t low = 0;
    size_t high = arena->buffers.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (arena->buffers.items[middle].born < moment)
            low = middle + 1;
        else
            high = middle;
    }
    return low < arena->buffers.count && arena->buffers.items[low].born == moment;
}

/* A member leaves its slot without a block, which is how its free is known. */
static bool play(struct replay *replay, const struct memory_step *step, void *context,
                 struct rtfit_error *error)
{
    const struct arena_plan *plan = context;
    uint32_t home = replay->workload->spaces.items[step->space].home;
    const struct arena *arena = &plan->arenas[home];
    uint64_t now = replay->step_count;
    struct memory_step whole = {step->time_ns, .bytes = arena->bytes, .action = step->action,
                                .slot = (uint32_t)replay->workload->slot_count + home,
                                .space = home};

    if (step_allocates(step) && was_born_at(arena, now)) {
        replay->blocks[step->slot] = NULL;
        if (now == arena->buffers.items[0].born)
            return replay_step(replay, &whole, error);
    } else if (step_frees(step) && arena->buffers.count > 0 && !replay->blocks[step->slot]) {
        if (now == arena->last_death)
            return replay_step(replay, &whole, error);
    } else {
        return replay_step(replay, step, error);
    }
    replay->step_count++;
    return true;
}

struct replay_filter arena_plan_filter(struct arena_plan *plan)
{
    return (struct replay_filter){play, plan};
}
