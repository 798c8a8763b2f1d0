/* Values that pass between the threads of a warp. */
#include "machine.h"

static void set_all(struct warp *warp, size_t operand, uint64_t value)
{
    EACH_LANE (lane, warp->enabled)
        warp->values[lane][operand] = value;
}

/* The last operand holds a bound in its low bits, and from bit 8 the bits that name a segment. */
static void shuffle(struct warp *warp)
{
    const bool *has = warp->step->has;

    EACH_LANE (lane, warp->enabled) {
        uint64_t *v = warp->values[lane];
        int own = (int)lane, delta = (int)(v[3] % LANES), segment = (int)(v[4] >> 8 & 31);
        int bound = (own & segment) | ((int)(v[4] % LANES) & ~segment);
        int from = has[MOD_UP]     ? own - delta
                   : has[MOD_DOWN] ? own + delta
                   : has[MOD_BFLY] ? own ^ delta
                                   : (own & segment) | (delta & ~segment);

        v[0] = has[MOD_UP] ? from >= bound : from <= bound;
        from = v[0] ? from : own;
        v[1] = warp->enabled >> from & 1 ? warp->values[from][2] : POISON;
    }
}

static void vote(struct warp *warp)
{
    uint32_t ballot = lanes_where(warp, 2);
    bool all = ballot == warp->enabled, any = ballot != 0;

    set_all(warp, 0, ballot);
    set_all(warp, 1, warp->step->has[MOD_ALL] ? all : warp->step->has[MOD_ANY] ? any : all || !any);
}

static void elect(struct warp *warp)
{
    unsigned chosen = (unsigned)__builtin_ctz(warp->enabled);

    EACH_LANE (lane, warp->enabled)
        warp->values[lane][0] = lane == chosen;
    set_all(warp, 1, chosen);
}

static void match(struct warp *warp)
{
    size_t key = warp->step->instruction.operand_count - 1U;

    EACH_LANE (lane, warp->enabled) {
        uint64_t *v = warp->values[lane];
        uint32_t peers = 0;

        EACH_LANE (other, warp->enabled)
            peers |= (uint32_t)(warp->values[other][key] == v[key]) << other;
        v[0] = warp->step->has[MOD_ALL] ? peers == warp->enabled : peers;
        if (warp->step->has[MOD_ALL])
            v[1] = v[0] ? peers : 0;
    }
}

static uint32_t fold(const bool *has, uint32_t a, uint32_t b)
{
    bool less = has[MOD_S32] ? (int32_t)a < (int32_t)b : a < b;

    if (has[MOD_MIN] || has[MOD_MAX])
        return less == has[MOD_MIN] ? a : b;
    if (has[MOD_SUM])
        return a + b;
    return has[MOD_OR] ? a | b : has[MOD_XOR] ? a ^ b : a & b;
}

static void reduce(struct warp *warp)
{
    uint32_t result = (uint32_t)warp->values[__builtin_ctz(warp->enabled)][1];

    EACH_LANE (lane, warp->enabled & (warp->enabled - 1))
        result = fold(warp->step->has, result, (uint32_t)warp->values[lane][1]);
    set_all(warp, 0, result);
}

/* The predicate says which threads hold another value than the one that was taken. */
static void to_uniform(struct warp *warp)
{
    uint64_t taken = warp->values[__builtin_ctz(warp->enabled)][2];

    EACH_LANE (lane, warp->enabled) {
        uint64_t *v = warp->values[lane];

        v[0] = v[2] != taken || (warp->step->has[MOD_OR] && v[0]);
        v[1] = taken;
    }
}

const struct operation exchange_operations[] = {
    {"SHFL", "IDX UP DOWN BFLY", .run = shuffle, QUEUE_SHARED},
    {"VOTE", "ALL ANY EQ", .run = vote},
    {"VOTEU", "ALL ANY EQ", .run = vote},
    {"ELECT", "", .run = elect},
    {"MATCH", "ALL ANY U64", .run = match, QUEUE_OTHER},
    {"REDUX", "OR XOR SUM MIN MAX S32", .run = reduce, QUEUE_OTHER},
    {"R2UR", "OR", .run = to_uniform, QUEUE_OTHER},
    {0},
};
