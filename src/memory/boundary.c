#include "memory/boundary.h"

#include "memory/simulator.h"

#define REACH_DIVISOR 16

struct cost {
    size_t class;
    uint64_t pool_bytes;
    /* One buffer's part of a pool that is filled with its like. */
    uint64_t share_bytes;
};

/* The simulator is asked, so that no rule of rounding is written twice. */
static bool cost_of(const struct allocator_model *model, uint64_t bytes, struct cost *cost,
                    struct rtfit_error *error)
{
    struct simulator *simulator;
    struct block *block;

    if (!simulator_create(model, &simulator, error))
        return false;
    bool ok = simulator_allocate(simulator, bytes, &block, error);

    *cost = (struct cost){model_class_of(model, bytes)};
    if (ok) {
        const struct class_usage *usage = simulator_usage(simulator, cost->class);

        cost->pool_bytes = usage->reserved_bytes / usage->pools;
        cost->share_bytes = cost->pool_bytes / max_u64(cost->pool_bytes / block_bytes(block), 1);
    }
    simulator_destroy(simulator);
    return ok;
}

static bool is_past_jump(const struct cost *lower, const struct cost *cost)
{
    return lower->class != cost->class || lower->share_bytes < cost->share_bytes;
}

static bool search(const struct allocator_model *model, uint64_t bytes, uint64_t count,
                   struct boundary *boundary, struct rtfit_error *error)
{
    uint64_t low = bytes - divide_up(bytes, REACH_DIVISOR);
    struct cost now;
    struct cost lower;

    if (!cost_of(model, bytes, &now, error) || !cost_of(model, low, &lower, error))
        return false;
    if (!is_past_jump(&lower, &now))
        return true;
    for (uint64_t high = bytes; high - low > 1;) {
        uint64_t middle = low + (high - low) / 2;
        struct cost cost;

        if (!cost_of(model, middle, &cost, error))
            return false;
        if (is_past_jump(&cost, &now)) {
            low = middle;
            lower = cost;
        } else {
            high = middle;
        }
    }
    uint64_t gain_bytes = excess_u64(now.share_bytes, lower.share_bytes);
    /* Leaving a class may leave its last pool with no use. */
    uint64_t pool_bytes = lower.class != now.class ? now.pool_bytes : 0;

    /* That asking for less takes that much less is no advice. */
    if (pool_bytes > 0 || gain_bytes >= 2 * (bytes - low))
        *boundary = (struct boundary){low, gain_bytes * count + pool_bytes};
    return true;
}

bool boundary_below(const struct allocator_model *model, uint64_t bytes, uint64_t count,
                    struct boundary *boundary, struct rtfit_error *error)
{
    *boundary = (struct boundary){0};
    return bytes < 2 || search(model, bytes, count, boundary, error) ||
           error->system_error == ENODATA;
}
