/* Branches, calls and barriers. Most have a second predicate as their first operand. */
#include "machine.h"

static const struct rtfit_sass_operand *operand_at(const struct warp *warp, size_t index)
{
    return &warp->step->instruction.operands[index];
}

static unsigned first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

/* Those of `lanes` whose operand has the same value as that of the first of them. */
static uint32_t lanes_like_first(const struct warp *warp, uint32_t lanes, size_t operand)
{
    uint32_t alike = 0;

    EACH_LANE (lane, lanes) {
        if (warp->values[lane][operand] == warp->values[first_lane(lanes)][operand])
            alike |= 1U << lane;
    }
    return alike;
}

static uint64_t function_start(const struct warp *warp)
{
    return warp->pc - warp->step->instruction.offset;
}

static void branch(struct warp *warp)
{
    const struct step *step = warp->step;
    size_t last = step->instruction.operand_count - 1U;
    uint32_t lanes = lanes_where(warp, 0), expected = warp->alive;

    if (last == 2) {
        uint32_t mask = (uint32_t)warp->values[first_lane(warp->enabled)][1];

        expected &= operand_has(step, 1, RTFIT_SASS_INVERTED) ? ~mask : mask;
    }
    if (lanes && step->has[MOD_ANY])
        lanes = warp->active;
    bool converged = lanes == expected;

    if (!lanes || (step->has[MOD_DIV] && converged) || (step->has[MOD_CONV] && !converged))
        return;
    splits_part(warp, lanes)->pc = function_start(warp) + (uint64_t)operand_at(warp, last)->value;
    /* A GPU may run either side first, so warps differ. */
    if (lanes != warp->active && (warp->index + warp->block->position[0]) % 2) {
        struct split staying = warp->splits[0];

        warp->splits[0] = warp->splits[1];
        warp->splits[1] = staying;
    }
}

/* BRX, CALL and RET: to the sum of a register pair, a literal, and the function's start. */
static void jump(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;
    const struct rtfit_sass_operand *last = operand_at(warp, instruction->operand_count - 1U);
    bool indirect = operand_at(warp, 1)->kind <= RTFIT_SASS_UNIFORM_REGISTER;
    uint64_t base = warp->step->has[MOD_ABS] ? 0 : function_start(warp);

    if (last->kind != RTFIT_SASS_REGISTER)
        base += (uint64_t)last->value;
    for (uint32_t rest = lanes_where(warp, 0); rest;) {
        uint32_t lanes = lanes_like_first(warp, rest, 1);

        splits_part(warp, lanes)->pc = base + (indirect ? warp->values[first_lane(lanes)][1] : 0);
        rest &= ~lanes;
    }
}

static void leave(struct warp *warp)
{
    splits_exit(warp, lanes_where(warp, 0));
}

static void trap(struct warp *warp)
{
    fault(warp, "the kernel traps");
}

static void load_pc(struct warp *warp)
{
    bool has_target = warp->step->instruction.operand_count > 1;

    EACH_LANE (lane, warp->enabled)
        warp->values[lane][0] =
            has_target ? function_start(warp) + warp->values[lane][1] : warp->pc;
}

static void open_barrier(struct warp *warp)
{
    unsigned number = operand_at(warp, 1)->number;
    uint32_t lanes = lanes_where(warp, 0);

    EACH_LANE (lane, lanes) {
        if (warp->barriers[number][lane] & warp->alive & ~lanes)
            fault(warp, "B%u is in use: other threads are to meet these at it", number);
        warp->barriers[number][lane] = lanes;
    }
}

static void wait_for(struct warp *warp, uint32_t lanes, enum wait wait, unsigned barrier,
                     uint32_t awaited)
{
    struct split *split = splits_part(warp, lanes);

    *split = (struct split){lanes, split->pc, wait, barrier, awaited};
}

/* Parts the threads by the mask that each has as that operand, and makes them wait for it. */
static void wait_for_masks(struct warp *warp, enum wait wait, unsigned barrier, size_t operand)
{
    for (uint32_t rest = lanes_where(warp, 0); rest;) {
        uint32_t lanes = lanes_like_first(warp, rest, operand);
        uint32_t awaited = (uint32_t)warp->values[first_lane(lanes)][operand];

        if (lanes & ~awaited)
            fault(warp, "threads wait for %08x, which they are not part of", awaited);
        wait_for(warp, lanes, wait, barrier, awaited);
        rest &= ~lanes;
    }
    splits_release(warp);
}

static void meet_at_barrier(struct warp *warp)
{
    unsigned number = operand_at(warp, 1)->number;

    EACH_LANE (lane, warp->enabled)
        warp->values[lane][1] = warp->barriers[number][lane] & warp->alive;
    for (size_t i = 0; i < warp->split_count; i++) {
        if (warp->splits[i].wait == WAIT_CONVERGENCE)
            warp->splits[i].awaited &= warp->alive;
    }
    wait_for_masks(warp, WAIT_CONVERGENCE, number, 1);
}

static void break_from_barrier(struct warp *warp)
{
    unsigned number = operand_at(warp, 1)->number;
    uint32_t lanes = lanes_where(warp, 0);

    for (unsigned lane = 0; lane < LANES; lane++)
        warp->barriers[number][lane] &= lanes >> lane & 1 ? 0 : ~lanes;
    for (size_t i = 0; i < warp->split_count; i++) {
        if (warp->splits[i].wait == WAIT_CONVERGENCE && warp->splits[i].barrier == number)
            warp->splits[i].awaited &= ~lanes;
    }
    splits_release(warp);
}

static void meet_in_warp(struct warp *warp)
{
    EACH_LANE (lane, warp->step->has[MOD_ALL] ? warp->enabled : 0)
        warp->values[lane][1] = UINT32_MAX;
    wait_for_masks(warp, WAIT_WARP, 0, 1);
}

/* The only keyword is MACTIVE, the mask of the running threads. */
static void move_barrier(struct warp *warp)
{
    const struct rtfit_sass_operand *to = operand_at(warp, 0), *from = operand_at(warp, 1);

    if (to->kind == RTFIT_SASS_KEYWORD)
        fault(warp, "the executor does not know how to set the active mask");
    EACH_LANE (lane, warp->enabled) {
        uint64_t *v = warp->values[lane];

        v[0] = from->kind == RTFIT_SASS_KEYWORD ? warp->active : v[1];
        if (from->kind == RTFIT_SASS_BARRIER)
            v[0] = warp->barriers[from->number][lane];
        if (warp->step->has[MOD_CLEAR])
            warp->barriers[from->number][lane] = 0;
        if (to->kind == RTFIT_SASS_BARRIER)
            warp->barriers[to->number][lane] = (uint32_t)v[0];
    }
}

static void meet_in_block(struct warp *warp)
{
    const struct step *step = warp->step;
    const uint64_t *v = warp->values[first_lane(warp->enabled)];
    size_t count = step->instruction.operand_count;
    unsigned number = v[0] % BLOCK_BARRIERS;
    struct block_barrier *barrier = &warp->block->barriers[number];

    barrier->arrived += (uint32_t)__builtin_popcount(warp->enabled);
    barrier->expected = count - step->has[MOD_RED] > 1 ? (uint32_t)v[1] : 0;
    if (step->has[MOD_RED]) {
        barrier->reduction = step;
        barrier->votes += (uint32_t)__builtin_popcount(lanes_where(warp, count - 1));
    }
    if (!step->has[MOD_ARV])
        wait_for(warp, warp->enabled, WAIT_BLOCK, number, 0);
    block_release(warp->block, warp->machine->warps_per_block);
}

static void read_barrier_result(struct warp *warp)
{
    EACH_LANE (lane, warp->enabled)
        warp->values[lane][0] = warp->values[lane][1] = warp->barrier_result;
}

static void wait_for_scoreboards(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;

    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct rtfit_sass_operand *operand = &instruction->operands[i];

        if (operand->kind == RTFIT_SASS_SCOREBOARD)
            timing_wait(warp, operand->selector, (unsigned)operand[1].value);
        EACH_LANE (bit, operand->kind == RTFIT_SASS_SCOREBOARD_SET ? (uint32_t)operand->value : 0)
            timing_wait(warp, bit, 0);
    }
}

const struct operation control_operations[] = {
    {"BRA", "DIV CONV U ANY", .run = branch},
    {"BRX", "", .run = jump},
    {"BRXU", "", .run = jump},
    {"CALL", "REL ABS NOINC", .run = jump},
    {"RET", "REL ABS NODEC", .run = jump},
    {"EXIT", "", .run = leave},
    {"BPT", "TRAP", .run = trap},
    {"LEPC", "", .run = load_pc},
    {"BSSY", "", .run = open_barrier},
    {"BSYNC", "", .run = meet_at_barrier},
    {"BREAK", "", .run = break_from_barrier},
    {"BMOV", "32 CLEAR", .run = move_barrier, QUEUE_OTHER},
    {"WARPSYNC", "ALL EXCLUSIVE COLLECTIVE", .run = meet_in_warp},
    {"ENDCOLLECTIVE", ""},
    {"BAR", "SYNC ARV RED POPC AND OR DEFER_BLOCKING", .run = meet_in_block, QUEUE_SHARED},
    {"B2R", "RESULT", .run = read_barrier_result, QUEUE_OTHER},
    {"DEPBAR", "LE", .run = wait_for_scoreboards},
    {"YIELD", "", .run = splits_yield},
    {"NANOSLEEP", "", .run = splits_yield},
    {"NOP", ""},
    {0},
};
