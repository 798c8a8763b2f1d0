/*
 * Results of fixed latency. The figures are the least that the compiler leaves between a producer
 * and a consumer of each kind, so code that leaves less is wrong, and code that leaves more may be.
 */
#include <inttypes.h>

#include "machine.h"

enum {
    REGISTER_CYCLES = 4,
    GUARD_CYCLES = 12,
    /* From ULDC, UMOV and VOTEU, and from uniform arithmetic to an instruction of the threads. */
    UNIFORM_MOVE_CYCLES = 1,
    UNIFORM_TO_THREAD_CYCLES = 6,
    /* IMAD.WIDE writes its lower half early, and reads its upper half late. */
    WIDE_CYCLES = 2,
};

static bool is_uniform(const struct step *step)
{
    return step->instruction.properties & RTFIT_SASS_UNIFORM;
}

static unsigned cycles_needed(const struct step *producer, const struct step *consumer,
                              unsigned slot)
{
    const struct rtfit_sass_instruction *instruction = &consumer->instruction;

    if (slot >= FIRST_UNIFORM_PRODUCER && slot < FIRST_PREDICATE_PRODUCER) {
        if (producer->instruction.properties & RTFIT_SASS_ASYNCHRONOUS)
            return UNIFORM_TO_THREAD_CYCLES;
        if (!is_uniform(producer) || producer->instruction.operand_count == 2)
            return UNIFORM_MOVE_CYCLES;
        return is_uniform(consumer) ? REGISTER_CYCLES : UNIFORM_TO_THREAD_CYCLES;
    }
    if (!is_uniform(consumer) && slot == FIRST_PREDICATE_PRODUCER + (unsigned)instruction->guard)
        return GUARD_CYCLES;
    return producer->has[MOD_WIDE] || consumer->has[MOD_WIDE] ? WIDE_CYCLES : REGISTER_CYCLES;
}

static void check_slot(struct warp *warp, unsigned slot)
{
    const struct producer *producer = &warp->producers[slot];
    uint64_t elapsed = warp->cycle - producer->cycle;

    if (!producer->step || elapsed >= GUARD_CYCLES)
        return;
    unsigned needed = cycles_needed(producer->step, warp->step, slot);

    if (elapsed < needed &&
        (producer->lanes & (needed == GUARD_CYCLES ? warp->active : warp->enabled)))
        fault(warp, "it issues %" PRIu64 " cycles after the %s at /*%04" PRIx64 "*/, and needs %u",
              elapsed, producer->step->mnemonic, producer->step->instruction.offset, needed);
}

static void note_slot(struct warp *warp, unsigned slot)
{
    bool warp_wide = (slot >= FIRST_UNIFORM_PRODUCER && slot < FIRST_PREDICATE_PRODUCER) ||
                     slot >= FIRST_UNIFORM_PREDICATE_PRODUCER;

    warp->producers[slot] =
        (struct producer){warp->step, warp->cycle, warp_wide ? UINT32_MAX : warp->enabled};
}

static void each_slot(struct warp *warp, const struct rtfit_sass_registers *set,
                      void (*visit)(struct warp *, unsigned))
{
    const uint64_t words[] = {
        set->general[0], set->general[1], set->general[2],
        set->general[3], set->uniform,    set->predicates | (uint64_t)set->uniform_predicates << 8,
    };

    for (unsigned word = 0; word < COUNT_OF(words); word++) {
        for (uint64_t rest = words[word]; rest; rest &= rest - 1)
            visit(warp, 64 * word + (unsigned)__builtin_ctzll(rest));
    }
}

void latency_check(struct warp *warp)
{
    each_slot(warp, &warp->step->reads, check_slot);
}

void latency_note(struct warp *warp)
{
    if (warp->step->queue == QUEUE_NONE && warp->enabled)
        each_slot(warp, &warp->step->writes, note_slot);
}
