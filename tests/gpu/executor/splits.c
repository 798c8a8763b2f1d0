/* Which threads of a warp run together, and which wait. */
#include <string.h>

#include "machine.h"

static void remove_split(struct warp *warp, size_t index)
{
    memmove(&warp->splits[index], &warp->splits[index + 1],
            (--warp->split_count - index) * sizeof(struct split));
}

struct split *splits_part(struct warp *warp, uint32_t lanes)
{
    struct split *running = &warp->splits[0];

    if (lanes == running->lanes)
        return running;
    memmove(running + 1, running, warp->split_count++ * sizeof(struct split));
    running[0].lanes &= ~lanes;
    running[1].lanes = lanes;
    return &running[1];
}

void splits_exit(struct warp *warp, uint32_t lanes)
{
    warp->alive &= ~lanes;
    warp->block->alive_threads -= (uint32_t)__builtin_popcount(lanes);
    warp->splits[0].lanes &= ~lanes;
    if (!warp->splits[0].lanes)
        remove_split(warp, 0);
    splits_release(warp);
    block_release(warp->block, warp->machine->warps_per_block);
}

void splits_yield(struct warp *warp)
{
    struct split running = warp->splits[0];

    remove_split(warp, 0);
    warp->splits[warp->split_count++] = running;
}

bool splits_choose(struct warp *warp)
{
    for (size_t i = 0; i < warp->split_count; i++) {
        struct split chosen = warp->splits[i];

        if (chosen.wait != WAIT_NONE)
            continue;
        if (i > 0) {
            memmove(&warp->splits[1], &warp->splits[0], i * sizeof(struct split));
            warp->splits[0] = chosen;
        }
        return true;
    }
    return false;
}

static bool wait_together(const struct split *a, const struct split *b)
{
    return a->wait == b->wait && a->barrier == b->barrier && a->awaited == b->awaited;
}

static bool all_arrived(const struct warp *warp, const struct split *split)
{
    uint32_t missing = split->awaited & warp->alive;

    for (size_t i = 0; i < warp->split_count; i++) {
        if (wait_together(&warp->splits[i], split))
            missing &= ~warp->splits[i].lanes;
    }
    return missing == 0;
}

static void free_together(struct warp *warp, struct split meeting)
{
    for (size_t i = 0; i < warp->split_count; i++) {
        struct split *split = &warp->splits[i];

        if (!wait_together(split, &meeting))
            continue;
        for (size_t later = warp->split_count - 1; later > i; later--) {
            if (wait_together(&warp->splits[later], split) && warp->splits[later].pc == split->pc) {
                split->lanes |= warp->splits[later].lanes;
                remove_split(warp, later);
            }
        }
        EACH_LANE (lane, split->wait == WAIT_CONVERGENCE ? split->lanes : 0)
            warp->barriers[split->barrier][lane] = 0;
        split->wait = WAIT_NONE;
    }
}

void splits_release(struct warp *warp)
{
    for (size_t i = 0; i < warp->split_count; i++) {
        const struct split *split = &warp->splits[i];

        if ((split->wait == WAIT_CONVERGENCE || split->wait == WAIT_WARP) &&
            all_arrived(warp, split))
            free_together(warp, *split);
    }
}

static uint32_t reduced(const struct block_barrier *barrier)
{
    if (barrier->reduction->has[MOD_POPC])
        return barrier->votes;
    return barrier->reduction->has[MOD_AND] ? barrier->votes == barrier->arrived
                                            : barrier->votes > 0;
}

static void leave_block_barrier(struct warp *warp, unsigned number)
{
    const struct block_barrier *barrier = &warp->block->barriers[number];

    for (size_t i = 0; i < warp->split_count; i++) {
        struct split *split = &warp->splits[i];

        if (split->wait != WAIT_BLOCK || split->barrier != number)
            continue;
        split->wait = WAIT_NONE;
        if (barrier->reduction)
            warp->barrier_result = reduced(barrier);
    }
}

void block_release(struct block *block, unsigned warp_count)
{
    for (unsigned number = 0; number < BLOCK_BARRIERS; number++) {
        struct block_barrier *barrier = &block->barriers[number];

        if (barrier->arrived == 0 ||
            barrier->arrived < (barrier->expected ? barrier->expected : block->alive_threads))
            continue;
        for (unsigned i = 0; i < warp_count; i++)
            leave_block_barrier(&block->warps[i], number);
        *barrier = (struct block_barrier){0};
    }
}
