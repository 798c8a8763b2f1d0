/* Atomics and reductions. They are atomic for the host too, which may share the memory. */
#include "machine.h"
#include "real.h"

#define MODIFIERS                                                                                \
    "E EF EL LU EU NA STRONG SM GPU SYS ADD MIN MAX INC DEC AND OR XOR EXCH CAS CAST SPIN POPC " \
    "32 S32 64 S64 F32 F64 FTZ RN"

static uint64_t sum(const struct step *step, uint64_t old, uint64_t value)
{
    if (step->has[MOD_F32])
        return single_result(step, single_from_bits(old) + single_from_bits(value));
    if (step->has[MOD_F64])
        return double_result(double_from_bits(old) + double_from_bits(value));
    return old + value;
}

static bool is_less(const bool *has, uint64_t a, uint64_t b)
{
    if (has[MOD_S32])
        return (int32_t)a < (int32_t)b;
    return has[MOD_S64] ? (int64_t)a < (int64_t)b : a < b;
}

/* `sources` are the operands after the address. */
static uint64_t updated(const struct step *step, uint64_t old, const uint64_t *sources)
{
    const bool *has = step->has;

    if (has[MOD_POPC])
        return old + 1;
    if (has[MOD_CAS] || has[MOD_CAST])
        return old == sources[0] ? sources[1] : old;
    if (has[MOD_ADD])
        return sum(step, old, sources[0]);
    if (has[MOD_MIN] || has[MOD_MAX])
        return is_less(has, old, sources[0]) == has[MOD_MIN] ? old : sources[0];
    if (has[MOD_INC])
        return old >= sources[0] ? 0 : old + 1;
    if (has[MOD_DEC])
        return old == 0 || old > sources[0] ? sources[0] : old - 1;
    if (has[MOD_EXCH])
        return sources[0];
    return has[MOD_AND] ? old & sources[0] : has[MOD_OR] ? old | sources[0] : old ^ sources[0];
}

static uint64_t update(const struct step *step, void *place, const uint64_t *sources)
{
    uint64_t wide = 0;
    uint32_t narrow = 0;

    if (step->instruction.access_bytes == 8) {
        while (!__atomic_compare_exchange_n((uint64_t *)place, &wide, updated(step, wide, sources),
                                            false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            continue;
        return wide;
    }
    while (!__atomic_compare_exchange_n((uint32_t *)place, &narrow,
                                        (uint32_t)updated(step, narrow, sources), false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    return narrow;
}

/* Before the address come no results, a register, or a predicate and a register. */
static void atomic(struct warp *warp)
{
    const struct step *step = warp->step;
    size_t address = 0;

    while (step->instruction.operands[address].kind != RTFIT_SASS_ADDRESS)
        address++;
    count_access(warp, address, warp->enabled);
    EACH_LANE (lane, warp->enabled) {
        uint64_t *v = warp->values[lane];
        void *place = locate(warp, address, lane, step->instruction.access_bytes);
        uint64_t old = update(step, place, &v[address + 1]);

        if (address > 0)
            v[address - 1] = step->has[MOD_CAST] ? old == v[address + 1] : old;
        if (address > 1)
            v[0] = true;
    }
}

const struct operation atomic_operations[] = {
    {"ATOM", MODIFIERS, .run = atomic, QUEUE_GLOBAL},
    {"ATOMG", MODIFIERS, .run = atomic, QUEUE_GLOBAL},
    {"ATOMS", MODIFIERS, .run = atomic, QUEUE_SHARED},
    {"RED", MODIFIERS, .run = atomic, QUEUE_GLOBAL},
    {"REDG", MODIFIERS, .run = atomic, QUEUE_GLOBAL},
    {0},
};
