/*
 * Walks a rewritten function beside its original, along every path, and finds which step is which.
 *
 * Each step is either the original's that is due, or inserted. Jumps and NOPs are never paired, so
 * the code may be laid out in any way. A wrong guess cannot let bad code pass: the other rules
 * judge the code under whatever pairing this finds, and are right for any.
 */
#include <stdlib.h>

#include "gpu/check/likeness.h"
#include "gpu/check/pending.h"

/* Where a walk is, and what it still owes for the original's jumps and NOPs that it skipped. */
struct cursor {
    uint32_t index;
    uint32_t origin;
    /* The step that led here. */
    uint32_t from;
    uint32_t owed_cycles;
    uint8_t owed_waits;
    /* How far inserted code has moved the stack pointer. Until it is back, all is inserted. */
    int64_t stack_offset;
    /* Where the two ways of an inserted branch meet. Between the two, all is inserted. */
    uint32_t fork;
    uint32_t join;
};

struct pairing {
    struct checker *checker;
    struct code *code;
    const struct code *original;
    ARRAY_OF(struct cursor) waiting;
    /* For each step of the original. */
    bool *paired;
    bool failed;
};

static uint32_t after_idle(const struct step *step)
{
    return shape_is_jump(step->shape) ? step->target : step->next;
}

/* It stops at a jump to itself, which is how the compiler ends a function. */
static void skip_idle(const struct code *original, struct cursor *cursor)
{
    for (uint32_t hops = 0; cursor->origin < original->count && hops < original->count; hops++) {
        const struct step *step = &original->steps[cursor->origin];

        if (!shape_is_idle(step->shape) || after_idle(step) == NO_STEP ||
            after_idle(step) == cursor->origin)
            return;
        cursor->owed_cycles += step->control.stall_cycles;
        cursor->owed_waits |= step->control.wait_mask;
        cursor->origin = after_idle(step);
    }
}

uint32_t skip_idle_steps(const struct code *code, uint32_t index)
{
    struct cursor cursor = {.origin = index};

    skip_idle(code, &cursor);
    return cursor.origin;
}

static void postpone(struct pairing *pairing, struct cursor cursor)
{
    struct rtfit_error error;

    if (cursor.origin != NO_STEP && !ARRAY_PUSH(&pairing->waiting, cursor, &error))
        pairing->checker->out_of_memory = true;
}

/* Return addresses, jump tables and pointers to subroutines hold offsets in the original. */
static uint32_t same_offset(const struct pairing *pairing, uint32_t origin)
{
    return origin < pairing->code->count ? origin : NO_STEP;
}

static void postpone_table(struct pairing *pairing, const struct cursor *cursor)
{
    const struct rtfit_cubin_jump_table *was = code_jump_table(pairing->original, cursor->origin);
    const struct rtfit_cubin_jump_table *now = code_jump_table(pairing->code, cursor->index);

    for (size_t i = 0; was && i < was->target_count; i++) {
        uint32_t origin = code_step_at(pairing->original, was->targets[i]);

        postpone(pairing, (struct cursor){same_offset(pairing, origin), origin, cursor->index});
        if (now && i < now->target_count)
            postpone(pairing, (struct cursor){code_step_at(pairing->code, now->targets[i]), origin,
                                              cursor->index});
    }
    if (was && now && was->target_count != now->target_count)
        REPORT_STEP(pairing->checker, METADATA, pairing->code, cursor->index,
                    "its jump table lists %u targets, and the original's %u", now->target_count,
                    was->target_count);
}

static void settle_debts(const struct pairing *pairing, const struct cursor *cursor)
{
    unsigned waits =
        cursor->owed_waits & ~(unsigned)pairing->code->steps[cursor->index].control.wait_mask;

    if (waits)
        REPORT_STEP(pairing->checker, SCOREBOARD, pairing->code, cursor->index,
                    "the original waits for scoreboard %d on the way here, and this code does not",
                    __builtin_ctz(waits));
    if (cursor->owed_cycles > 0)
        REPORT_STEP(pairing->checker, STALL, pairing->code, cursor->index,
                    "the original stalls for %u more on the way here", cursor->owed_cycles);
}

static struct cursor pass_original(struct pairing *pairing, const struct cursor *cursor)
{
    struct step *step = &pairing->code->steps[cursor->index];
    const struct step *was = &pairing->original->steps[cursor->origin];
    bool removed = step->shape->guard != was->shape->guard;

    settle_debts(pairing, cursor);
    pairing->paired[cursor->origin] = true;
    /* A scoreboard that was added does not make a result of fixed latency late. */
    if (!step_is_asynchronous(was)) {
        step->control.write_scoreboard = RTFIT_SASS_NO_SCOREBOARD;
        step->control.read_scoreboard = RTFIT_SASS_NO_SCOREBOARD;
    }
    if (removed) {
        step->target = NO_STEP;
        step->call = CALL_NONE;
        return (struct cursor){step->next, cursor->origin + 1, cursor->index};
    }
    postpone(pairing, (struct cursor){step->target, was->target, cursor->index});
    postpone_table(pairing, cursor);
    if (step->target != NO_STEP && was->target != NO_STEP)
        step->call = was->call;
    if (was->call != CALL_NONE) {
        if (step->shape->conditional)
            postpone(pairing, (struct cursor){step->next, was->next, cursor->index});
        step->next = same_offset(pairing, was->next);
    }
    return (struct cursor){step->next, was->next, cursor->index};
}

/* The end of an `if`, or of its `else`. 0 for a step that is no conditional branch forwards. */
static uint32_t join_of(const struct code *code, uint32_t index)
{
    const struct step *step = &code->steps[index];

    if (step->next == NO_STEP || step->target == NO_STEP || step->target <= index)
        return 0;
    const struct step *last = &code->steps[step->target - 1];
    bool has_else =
        shape_is_jump(last->shape) && last->target != NO_STEP && last->target > step->target;

    return has_else ? last->target : step->target;
}

static struct cursor pass_inserted(struct pairing *pairing, struct cursor cursor)
{
    struct step *step = &pairing->code->steps[cursor.index];
    unsigned stall = step->control.stall_cycles;

    step->inserted = true;
    cursor.owed_cycles -= stall < cursor.owed_cycles ? stall : cursor.owed_cycles;
    cursor.owed_waits &= (uint8_t)~step->control.wait_mask;
    if (step->shape->transfer.kind == TRANSFER_MOVE_STACK)
        cursor.stack_offset += step->shape->value;
    /* The kernel has done it by the time that it calls a tool's function. */
    if (cursor.origin == TOOL_STEP && code_skips_setup(pairing->code, cursor.index))
        step->next = NO_STEP;
    if (step->call == CALL_NONE && join_of(pairing->code, cursor.index) > cursor.join) {
        cursor.fork = cursor.index;
        cursor.join = join_of(pairing->code, cursor.index);
    }
    cursor.from = cursor.index;
    cursor.index = step->target;
    if (step->target != NO_STEP && sets_return_address(pairing->code, cursor.from))
        step->call = CALL_INSIDE;
    if (step->call == CALL_INSIDE)
        postpone(pairing, (struct cursor){step->target, TOOL_STEP, cursor.from});
    else if (step->target != NO_STEP && step->next != NO_STEP)
        postpone(pairing, cursor);
    if (step->next != NO_STEP)
        cursor.index = step->next;
    if (cursor.index == NO_STEP && cursor.origin == TOOL_STEP)
        cursor.origin = NO_STEP;
    return cursor;
}

/* The first inserted step on the way to a place is the likeliest fault. */
static void report_lost(struct pairing *pairing, uint32_t index, uint32_t origin)
{
    struct rtfit_sass_instruction instruction;
    char text[RTFIT_SASS_TEXT_BYTES];

    if (pairing->failed)
        return;
    pairing->failed = true;
    if (origin >= pairing->original->count) {
        REPORT_STEP(pairing->checker, BRANCH, pairing->code, index,
                    "leads from a tool's function into the program");
        return;
    }
    rtfit_sass_decode(pairing->checker->shapes.isa,
                      pairing->original->function->code + (size_t)origin * STEP_BYTES,
                      (uint64_t)origin * STEP_BYTES, &instruction);
    rtfit_sass_print(&instruction, text);
    if (shape_is_jump(pairing->code->steps[index].shape) ||
        pairing->code->steps[index].target != NO_STEP)
        REPORT_STEP(pairing->checker, BRANCH, pairing->code, index,
                    "does not lead to the original's '%s' of 0x%04x, which is due", text,
                    origin * STEP_BYTES);
    else
        REPORT_STEP(pairing->checker, ORIGINAL, pairing->code, index,
                    "the original's '%s' of 0x%04x is due here, and is missing or altered", text,
                    origin * STEP_BYTES);
}

static bool is_inside_probe(const struct cursor *cursor)
{
    return cursor->stack_offset != 0 ||
           (cursor->index > cursor->fork && cursor->index < cursor->join);
}

static void walk(struct pairing *pairing, struct cursor cursor)
{
    /* Where the walk last was right. */
    uint32_t suspect = cursor.from;

    while (cursor.origin != NO_STEP) {
        skip_idle(pairing->original, &cursor);
        struct step *steps = pairing->code->steps;

        if (cursor.index == NO_STEP || steps[cursor.index].origin != NO_STEP) {
            if (cursor.index == NO_STEP || steps[cursor.index].origin != cursor.origin)
                report_lost(pairing, suspect != NO_STEP ? suspect : cursor.from, cursor.origin);
            return;
        }
        steps[cursor.index].origin = cursor.origin;
        if (!is_inside_probe(&cursor) &&
            is_original(pairing->code, cursor.index, pairing->original, cursor.origin)) {
            cursor = pass_original(pairing, &cursor);
            suspect = NO_STEP;
            continue;
        }
        if (suspect == NO_STEP)
            suspect = cursor.index;
        cursor = pass_inserted(pairing, cursor);
    }
}

static void walk_from(struct pairing *pairing, uint32_t index, uint32_t origin)
{
    postpone(pairing, (struct cursor){index, origin, 0});
    while (pairing->waiting.count > 0 && !pairing->failed)
        walk(pairing, pairing->waiting.items[--pairing->waiting.count]);
}

static void walk_subroutines(struct pairing *pairing)
{
    const struct rtfit_cubin_function *was = pairing->original->function;
    const struct rtfit_cubin_function *now = pairing->code->function;

    for (size_t i = 0; i < was->subroutine_count; i++) {
        uint32_t origin = code_step_at(pairing->original, was->subroutines[i].offset);

        walk_from(pairing, same_offset(pairing, origin), origin);
        if (i < now->subroutine_count)
            walk_from(pairing, code_step_at(pairing->code, now->subroutines[i].offset), origin);
    }
    for (size_t i = was->subroutine_count; i < now->subroutine_count; i++)
        walk_from(pairing, code_step_at(pairing->code, now->subroutines[i].offset), TOOL_STEP);
}

/* A path that runs in a circle of inserted code meets no contradiction, but never gets there. */
static void find_unpaired(struct pairing *pairing)
{
    for (uint32_t i = 0; i < pairing->code->count; i++) {
        uint32_t origin = pairing->code->steps[i].origin;

        if (origin < pairing->original->count && !pairing->paired[origin] &&
            !shape_is_idle(pairing->original->steps[origin].shape))
            report_lost(pairing, i, origin);
    }
}

bool pair_with_original(struct checker *checker, struct code *code, const struct code *original)
{
    struct pairing pairing = {checker, code, original};

    pairing.paired = checker_take(checker, original->count, sizeof(bool));
    if (!pairing.paired || code->count == 0 || original->count == 0)
        return false;
    walk_from(&pairing, 0, 0);
    walk_subroutines(&pairing);
    find_unpaired(&pairing);
    free(pairing.waiting.items);
    return !pairing.failed && !checker->out_of_memory;
}
