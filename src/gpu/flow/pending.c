/*
 * The reads and writes of asynchronous instructions that may still be under way, solved forwards.
 *
 * An access is over once its scoreboard has been waited for. Some have no scoreboard, because the
 * compiler knows which queues keep their order. For registers, none of that is assumed: they are
 * over only when the program itself relies on it, by overwriting the register or using the result.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/flow/liveness.h"

#define SLOT_COUNT (RTFIT_SASS_NO_SCOREBOARD + 1)
#define ALL_SCOREBOARDS 0x3fU

/* By scoreboard. Only the slots with a bit in `used` hold anything. */
struct pending {
    struct effects slots[SLOT_COUNT];
    unsigned used;
};

struct solver {
    struct rtfit_liveness *liveness;
    /* For each block, the state before it and whether that has grown since it was walked. */
    struct pending *before;
    bool *stale;
    /* The state at any return. */
    struct pending returned;
};

static bool merge(struct pending *into, const struct pending *from)
{
    bool grew = false;

    for (unsigned rest = from->used; rest; rest &= rest - 1) {
        int slot = __builtin_ctz(rest);

        grew |= set_grow(&into->slots[slot].reads, &from->slots[slot].reads);
        grew |= set_grow(&into->slots[slot].writes, &from->slots[slot].writes);
    }
    into->used |= from->used;
    return grew;
}

/* `DEPBAR.LE SB0, 2` lets two accesses stay open, and which two is not known. */
static unsigned drained_by_depbar(const struct rtfit_sass_instruction *instruction)
{
    unsigned drained = 0;

    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind == RTFIT_SASS_SCOREBOARD_SET)
            drained |= (unsigned)operand->value;
        if (operand->kind == RTFIT_SASS_SCOREBOARD && i + 1 < instruction->operand_count &&
            operand[1].value == 0)
            drained |= 1U << operand->selector;
    }
    return drained && strcmp(rtfit_sass_opcode(instruction), "DEPBAR") == 0 ? drained : 0;
}

static void release(struct pending *pending, unsigned scoreboards)
{
    scoreboards &= pending->used & ALL_SCOREBOARDS;
    for (unsigned rest = scoreboards; rest; rest &= rest - 1)
        pending->slots[__builtin_ctz(rest)] = (struct effects){0};
    pending->used &= ~scoreboards;
}

static bool is_asynchronous(const struct rtfit_sass_instruction *instruction)
{
    return (instruction->properties & RTFIT_SASS_ASYNCHRONOUS) ||
           instruction->control.read_scoreboard != RTFIT_SASS_NO_SCOREBOARD ||
           instruction->control.write_scoreboard != RTFIT_SASS_NO_SCOREBOARD;
}

/* A write that is itself asynchronous lands after the older accesses, so it stands for them. */
static void settle(struct pending *pending, const struct effects *effects, bool asynchronous)
{
    for (unsigned rest = pending->used; rest; rest &= rest - 1) {
        struct effects *slot = &pending->slots[__builtin_ctz(rest)];

        set_remove(&slot->reads, &effects->writes);
        set_remove(&slot->writes, &effects->writes);
        if (!asynchronous)
            set_remove(&slot->writes, &effects->reads);
    }
}

/* The instruction's guard as a set, which is empty where it has none. */
static struct rtfit_sass_registers guard_of(const struct rtfit_sass_instruction *instruction)
{
    uint8_t bit = (uint8_t)(instruction->guard < RTFIT_SASS_PT ? 1U << instruction->guard : 0U);

    if (instruction->properties & RTFIT_SASS_UNIFORM)
        return (struct rtfit_sass_registers){.uniform_predicates = bit};
    return (struct rtfit_sass_registers){.predicates = bit};
}

static void begin(struct pending *pending, const struct rtfit_sass_instruction *instruction,
                  const struct effects *effects)
{
    unsigned write_slot = instruction->control.write_scoreboard;
    unsigned read_slot = instruction->control.read_scoreboard;
    struct rtfit_sass_registers guard = guard_of(instruction);
    struct rtfit_sass_registers reads = effects->reads;

    /* The guard is tested at issue, and the sources are read before the results are written. */
    set_remove(&reads, &guard);
    if (read_slot == RTFIT_SASS_NO_SCOREBOARD)
        read_slot = write_slot;
    set_add(&pending->slots[read_slot].reads, &reads);
    set_add(&pending->slots[write_slot].writes, &effects->writes);
    pending->used |= 1U << read_slot | 1U << write_slot;
    /* One unit makes every access to a barrier, in order, so a later one cannot overtake this. */
    pending->slots[RTFIT_SASS_NO_SCOREBOARD].reads.barriers = 0;
    pending->slots[RTFIT_SASS_NO_SCOREBOARD].writes.barriers = 0;
}

static void step(struct pending *pending, const struct rtfit_sass_instruction *instruction,
                 const struct effects *effects)
{
    bool asynchronous = is_asynchronous(instruction);

    release(pending, instruction->control.wait_mask);
    if (!rtfit_sass_is_conditional(instruction)) {
        release(pending, drained_by_depbar(instruction));
        settle(pending, effects, asynchronous);
    }
    if (asynchronous)
        begin(pending, instruction, effects);
}

static void note(struct rtfit_liveness_point *point, const struct pending *pending)
{
    for (unsigned rest = pending->used; rest; rest &= rest - 1) {
        const struct effects *slot = &pending->slots[__builtin_ctz(rest)];

        set_add(&point->pending_reads, &slot->reads);
        set_add(&point->pending_writes, &slot->writes);
    }
}

static void mark_callers_stale(struct solver *solver)
{
    const struct rtfit_flow *flow = solver->liveness->flow;

    for (size_t i = 0; i < flow->calls.count; i++)
        solver->stale[flow->block_of[flow->calls.items[i].offset / INSTRUCTION_BYTES]] = true;
}

/* States only grow, so noting them on every walk leaves those of the last. */
static void walk(struct solver *solver, const struct rtfit_flow_block *block)
{
    struct rtfit_liveness *liveness = solver->liveness;
    const struct rtfit_flow *flow = liveness->flow;
    struct pending pending = solver->before[block->index];

    for (size_t i = block_begin(block); i < block_end(block); i++) {
        note(&liveness->points[i], &pending);
        step(&pending, &flow->instructions[i], &liveness->effects[i]);
        if (is_call(&flow->instructions[i]))
            merge(&pending, &solver->returned);
    }
    for (size_t i = 0; i < block->successor_count; i++) {
        if (merge(&solver->before[block->successors[i].to], &pending))
            solver->stale[block->successors[i].to] = true;
    }
    if (block_last(flow, block)->flow == RTFIT_SASS_FLOW_RETURN &&
        merge(&solver->returned, &pending))
        mark_callers_stale(solver);
}

static void solve(struct solver *solver)
{
    const struct rtfit_flow *flow = solver->liveness->flow;

    for (size_t i = 0; i < flow->blocks.count; i++)
        solver->stale[i] = true;
    for (bool walked = true; walked;) {
        walked = false;
        for (size_t i = 0; i < flow->blocks.count; i++) {
            if (!solver->stale[i] || !flow->blocks.items[i].reachable)
                continue;
            solver->stale[i] = false;
            walk(solver, &flow->blocks.items[i]);
            walked = true;
        }
    }
}

static void assume_all_pending(struct rtfit_liveness *liveness)
{
    for (size_t i = 0; i < liveness->flow->info.instruction_count; i++) {
        liveness->points[i].pending_reads = set_of_everything();
        liveness->points[i].pending_writes = set_of_everything();
    }
}

bool liveness_find_pending(struct rtfit_liveness *liveness, struct rtfit_error *error)
{
    size_t count = liveness->flow->blocks.count + 1;

    if (!liveness->flow->info.complete) {
        assume_all_pending(liveness);
        return true;
    }
    struct solver solver = {
        .liveness = liveness,
        .before = calloc(count, sizeof(struct pending)),
        .stale = calloc(count, sizeof(bool)),
    };
    bool ok = solver.before && solver.stale;

    if (ok)
        solve(&solver);
    free(solver.before);
    free(solver.stale);
    return ok || FAIL_NO_MEMORY(error);
}
