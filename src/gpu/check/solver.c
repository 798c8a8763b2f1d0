#include "gpu/check/solver.h"

#include <string.h>

struct stored {
    void *state;
    size_t room_bytes;
    bool stale;
};

struct solver {
    struct checker *checker;
    const struct code *code;
    const struct analysis *analysis;
    void *context;
    /* By block, and by routine. */
    struct stored *before;
    struct stored *at_return;
    /* Room for the state of a walk, of a call, and of a merge. */
    void *state;
    void *called;
    void *merged;
};

static void store(struct solver *solver, struct stored *stored, const void *state)
{
    size_t bytes = solver->analysis->bytes(state);

    if (!stored->state || bytes > stored->room_bytes) {
        void *room = arena_take(&solver->checker->arena, stored->state ? 2 * bytes : bytes);

        solver->checker->out_of_memory |= !room;
        if (!room)
            return;
        stored->room_bytes = stored->state ? 2 * bytes : bytes;
        stored->state = room;
    }
    memcpy(stored->state, state, bytes);
    stored->stale = true;
}

static void flow_into(struct solver *solver, struct stored *stored, const void *state)
{
    if (!stored->state) {
        store(solver, stored, state);
        return;
    }
    memcpy(solver->merged, stored->state, solver->analysis->bytes(stored->state));
    if (solver->analysis->merge(solver->context, solver->merged, state))
        store(solver, stored, solver->merged);
}

static struct stored *return_of(const struct solver *solver, uint32_t entry)
{
    return &solver->at_return[solver->code->blocks[solver->code->steps[entry].block].routine];
}

static void flow_through_call(struct solver *solver, uint32_t index)
{
    const struct step *steps = solver->code->steps;
    const struct step *call = &steps[index];
    const void *at_return = return_of(solver, call->target)->state;

    memcpy(solver->called, solver->state, solver->analysis->bytes(solver->state));
    solver->analysis->enter(solver->context, solver->called, index);
    flow_into(solver, &solver->before[steps[call->target].block], solver->called);
    if (call->next == NO_STEP)
        return;
    if (call->shape->conditional)
        flow_into(solver, &solver->before[steps[call->next].block], solver->state);
    if (at_return) {
        solver->analysis->leave(solver->context, solver->state, at_return, index);
        flow_into(solver, &solver->before[steps[call->next].block], solver->state);
    }
}

static void visit(struct solver *solver, uint32_t number)
{
    const struct code *code = solver->code;
    const struct block *block = &code->blocks[number];
    uint32_t last = code->order[block->end - 1];
    struct stored *before = &solver->before[number];

    before->stale = false;
    memcpy(solver->state, before->state, solver->analysis->bytes(before->state));
    solver->analysis->walk(solver->context, solver->state, block);
    if (code->steps[last].call == CALL_INSIDE) {
        flow_through_call(solver, last);
        return;
    }
    if (code->steps[last].shape->flow == RTFIT_SASS_FLOW_RETURN)
        flow_into(solver, &solver->at_return[block->routine], solver->state);
    for (uint32_t edge = block->successors_begin; edge < block->successors_end; edge++)
        flow_into(solver, &solver->before[code->successors[edge]], solver->state);
}

/* Makes the callers of every routine whose returns have changed stale. */
static bool wake_callers(struct solver *solver)
{
    const struct code *code = solver->code;
    bool woken = false;

    for (uint32_t i = 0; i < code->block_count; i++) {
        const struct step *last = &code->steps[code->order[code->blocks[i].end - 1]];

        if (last->call == CALL_INSIDE && solver->before[i].state &&
            return_of(solver, last->target)->stale) {
            solver->before[i].stale = true;
            woken = true;
        }
    }
    for (uint32_t i = 0; i < code->block_count; i++)
        solver->at_return[i].stale = false;
    return woken;
}

static void settle(struct solver *solver)
{
    const struct code *code = solver->code;

    for (bool visited = true; visited || wake_callers(solver);) {
        visited = false;
        for (uint32_t i = 0; i < code->block_count; i++) {
            if (solver->before[code->schedule[i]].stale) {
                visit(solver, code->schedule[i]);
                visited = true;
            }
        }
    }
}

void solve(struct checker *checker, const struct code *code, const struct analysis *analysis,
           void *context, const void *at_entry, const void *at_subroutine)
{
    struct solver solver = {
        .checker = checker,
        .code = code,
        .analysis = analysis,
        .context = context,
        .before = checker_take(checker, code->block_count, sizeof(struct stored)),
        .at_return = checker_take(checker, code->block_count, sizeof(struct stored)),
        .state = arena_take(&checker->arena, analysis->largest_bytes),
        .called = arena_take(&checker->arena, analysis->largest_bytes),
        .merged = arena_take(&checker->arena, analysis->largest_bytes),
    };

    checker->out_of_memory |= !solver.state || !solver.called || !solver.merged;
    if (checker->out_of_memory || code->block_count == 0)
        return;
    store(&solver, &solver.before[0], at_entry);
    settle(&solver);
    for (size_t i = 0; i < code->function->subroutine_count; i++) {
        uint32_t index = code_step_at(code, code->function->subroutines[i].offset);

        if (index != NO_STEP && !solver.before[code->steps[index].block].state) {
            store(&solver, &solver.before[code->steps[index].block], at_subroutine);
            settle(&solver);
        }
    }
}
