/* What each instruction of the original must keep when it moves, and what no inserted one may do.
 */
#include "gpu/check/likeness.h"

struct move {
    struct checker *checker;
    const struct code *code;
    const struct code *original;
    uint32_t index;
    const struct step *now;
    const struct step *was;
};

/* Scoreboards also order memory, which no analysis of registers sees. */
static void check_control(const struct move *move)
{
    const struct rtfit_sass_control *now = &move->now->control;
    const struct rtfit_sass_control *was = &move->was->control;
    unsigned dropped = was->wait_mask & ~(unsigned)now->wait_mask;

    if (dropped)
        REPORT_STEP(move->checker, SCOREBOARD, move->code, move->index,
                    "no longer waits for scoreboard %d", __builtin_ctz(dropped));
    if ((was->write_scoreboard != RTFIT_SASS_NO_SCOREBOARD &&
         was->write_scoreboard != now->write_scoreboard) ||
        (was->read_scoreboard != RTFIT_SASS_NO_SCOREBOARD &&
         was->read_scoreboard != now->read_scoreboard))
        REPORT_STEP(move->checker, SCOREBOARD, move->code, move->index,
                    "no longer sets the scoreboards that it did in the original");
    if (now->stall_cycles != 0 && (now->stall_cycles < was->stall_cycles || was->stall_cycles == 0))
        REPORT_STEP(move->checker, STALL, move->code, move->index,
                    "stalls for %u, and for %u in the original", now->stall_cycles,
                    was->stall_cycles);
    if (now->yield && (now->reuse & ~(was->yield ? was->reuse : 0)))
        REPORT_STEP(move->checker, REUSE, move->code, move->index,
                    "has a reuse flag that it did not have in the original");
}

static void check_relocation(const struct move *move)
{
    const struct rtfit_cubin_relocation *now = code_relocation(move->code, move->index);
    const struct rtfit_cubin_relocation *was = code_relocation(move->original, move->now->origin);

    if (!was)
        REPORT_STEP(move->checker, RELOCATION, move->code, move->index,
                    "has a relocation against %s, and had none in the original", now->symbol);
    else if (!now)
        REPORT_STEP(move->checker, RELOCATION, move->code, move->index,
                    "has lost its relocation against %s", was->symbol);
    else if (!relocations_are_alike(now, was))
        REPORT_STEP(move->checker, RELOCATION, move->code, move->index,
                    "its relocation is not the original's, of type %#x against %s%+lld", was->type,
                    was->symbol, (long long)was->addend);
}

/* Where threads meet again moves with the code. The pairing has followed branches and calls. */
static void check_meeting_point(const struct move *move, int64_t now, int64_t was)
{
    uint32_t index = code_step_at(move->code, now);
    uint32_t origin = skip_idle_steps(move->original, code_step_at(move->original, was));
    bool reached = false;

    if (index != NO_STEP && move->code->steps[index].origin == origin)
        return;
    for (uint32_t i = 0; i < move->code->count; i++)
        reached |= move->code->steps[i].origin == origin;
    if (reached)
        REPORT_STEP(move->checker, BRANCH, move->code, move->index,
                    "its target is not where the original's, 0x%04llx, now is", (long long)was);
}

static void check_target(const struct move *move)
{
    int64_t now = code_target_offset(move->code, move->index);
    int64_t was = code_target_offset(move->original, move->now->origin);
    unsigned flow = move->now->shape->flow;

    if (flow == RTFIT_SASS_FLOW_DIVERGE || flow == RTFIT_SASS_FLOW_COLLECTIVE)
        check_meeting_point(move, now, was);
    else if (move->was->target == NO_STEP && !move->was->relocated && now != was)
        REPORT_STEP(move->checker, BRANCH, move->code, move->index,
                    "counts from 0x%04llx, and from 0x%04llx in the original", (long long)now,
                    (long long)was);
}

static void check_collective(const struct move *move)
{
    const struct code *code = move->code;

    for (uint32_t i = move->index + 1; i < code->count; i++) {
        const struct step *was = move->was + (i - move->index);

        if (was == move->original->steps + move->original->count)
            return;
        if (!shapes_are_alike(code->steps[i].shape, was->shape)) {
            REPORT_STEP(move->checker, ORIGINAL, code, i, "is inserted in a collective region");
            return;
        }
        if (was->shape->role == ROLE_END_COLLECTIVE)
            return;
    }
}

static void check_moved(const struct move *move)
{
    const struct shape *shape = move->now->shape;

    if (shape->guard != move->was->shape->guard) {
        if (!move->checker->options.allow_changes)
            REPORT_STEP(move->checker, ORIGINAL, move->code, move->index,
                        "is switched off, and changes to the program were not allowed");
        return;
    }
    check_control(move);
    if (move->now->relocated || move->was->relocated)
        check_relocation(move);
    if (shape->has_target)
        check_target(move);
    else if (shape->role == ROLE_LOAD_PC && move->index != move->now->origin)
        REPORT_STEP(move->checker, BRANCH, move->code, move->index,
                    "reads its own address, and has moved from 0x%04x",
                    move->now->origin * STEP_BYTES);
    if (shape->flow == RTFIT_SASS_FLOW_COLLECTIVE)
        check_collective(move);
}

static const char *forbidden_effect(const struct step *step)
{
    const struct shape *shape = step->shape;
    bool stores = shape->properties & RTFIT_SASS_STORES;

    if (shape->guard == GUARD_NEVER)
        return NULL;
    if (shape->flow == RTFIT_SASS_FLOW_EXIT)
        return "ends threads";
    if (shape->role == ROLE_SET_REGISTER_LIMIT)
        return "changes the register count";
    if (shape->role == ROLE_BLOCK_BARRIER)
        return "takes part in the program's barriers";
    if (step->origin == TOOL_STEP)
        return NULL;
    if (shape->flow == RTFIT_SASS_FLOW_RETURN || shape->flow == RTFIT_SASS_FLOW_INDIRECT_BRANCH)
        return "leaves the program's path";
    if (stores && shape->space == RTFIT_SASS_SPACE_SHARED)
        return "writes to the program's shared memory";
    if (stores && shape->space == RTFIT_SASS_SPACE_LOCAL && shape->transfer.kind != TRANSFER_PUSH)
        return "writes to local memory other than through R1";
    return NULL;
}

static void check_inserted(const struct move *move)
{
    const char *effect = forbidden_effect(move->now);

    if (effect)
        REPORT_STEP(move->checker, ORIGINAL, move->code, move->index, "is inserted, and %s",
                    effect);
    if (move->now->call != CALL_NONE && move->now->origin != TOOL_STEP &&
        !sets_return_address(move->code, move->index))
        REPORT_STEP(move->checker, BRANCH, move->code, move->index,
                    "is inserted, and nothing sets its return address to 0x%04x",
                    (move->index + 1) * STEP_BYTES);
    if (move->now->shape->flow == RTFIT_SASS_FLOW_RETURN && move->now->shape->has_target &&
        code_target_offset(move->code, move->index) != 0)
        REPORT_STEP(move->checker, BRANCH, move->code, move->index,
                    "does not count its return address from the start of the function");
}

void check_moves(struct checker *checker, const struct code *code, const struct code *original)
{
    struct move move = {checker, code, original};

    for (move.index = 0; move.index < code->count; move.index++) {
        move.now = &code->steps[move.index];
        if (move.now->inserted) {
            check_inserted(&move);
        } else if (move.now->origin != NO_STEP) {
            move.was = &original->steps[move.now->origin];
            check_moved(&move);
        }
    }
}
