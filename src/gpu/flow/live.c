/*
 * Live registers, solved backwards in two rounds. The first ignores returns, and so finds
 * what each subroutine itself needs, which is all that a call adds to its caller's. The second lets
 * each return need whatever its callers need afterwards. So what lives across one call does not
 * seem to live at every other, and no calling convention is assumed of a subroutine.
 *
 * A routine is the function's own code, which is routine 0, or a subroutine.
 */
#include <stdlib.h>

#include "gpu/flow/liveness.h"

#define STACK_POINTER 1

struct summary {
    /* What is live before the block is `needs`, and of what is live after it, `passes`. */
    struct rtfit_sass_registers needs;
    struct rtfit_sass_registers passes;
    struct rtfit_sass_registers before;
    /* `before` as the first round left it. */
    struct rtfit_sass_registers needed_by_call;
    size_t routine;
    bool starts_routine;
};

struct solver {
    const struct rtfit_liveness *liveness;
    const struct rtfit_flow *flow;
    /* For each block. */
    struct summary *summaries;
    /* For each routine, what is live once it has returned. */
    struct rtfit_sass_registers *after_return;
    bool second_round;
};

/* The ABI's callee-saved registers, which a debugger expects to find intact in a caller's frame. */
static const struct rtfit_sass_registers callee_saved = {
    .general = {0xf0f0f0f0ffff0006, 0xf0f0f0f0f0f0f0f0, 0xf0f0f0f0f0f0f0f0, 0x70f0f0f0f0f0f0f0},
};

/* R0 is scratch in the ABI, but NVIDIA's own analysis has every call read it. */
static const struct rtfit_sass_registers read_by_calls = {.general = {1}};

/* A callee in other code may read anything. What one in this code reads comes along its edge. */
static bool calls_other_code(const struct rtfit_flow *flow,
                             const struct rtfit_sass_instruction *instruction)
{
    return is_call(instruction) &&
           flow_call_of(flow, instruction->offset)->kind != RTFIT_FLOW_CALL_INSIDE;
}

/*
 * The threads that fail a guard keep the old value. NVIDIA's own analysis does not count on a write
 * to the predicate file (R2P) either.
 */
static bool ends_lives(const struct rtfit_sass_instruction *instruction)
{
    return !rtfit_sass_is_conditional(instruction) &&
           (instruction->operand_count == 0 ||
            (instruction->operands[0].kind != RTFIT_SASS_PREDICATE_FILE &&
             instruction->operands[0].kind != RTFIT_SASS_UNIFORM_PREDICATE_FILE));
}

/* Turns what is live after an instruction into what is live before it. */
static void step_back(const struct rtfit_liveness *liveness, size_t index,
                      struct rtfit_sass_registers *live)
{
    const struct rtfit_sass_instruction *instruction = &liveness->flow->instructions[index];

    if (ends_lives(instruction))
        set_remove(live, &liveness->effects[index].writes);
    set_add(live, &liveness->effects[index].reads);
    if (calls_other_code(liveness->flow, instruction))
        set_add(live, &liveness->existing);
    /* A trap handler may use the stack at any time. */
    set_add_general(live, STACK_POINTER);
}

static void summarise(struct solver *solver)
{
    const struct rtfit_cubin_function *function = solver->flow->info.function;
    size_t routine = 0;

    for (size_t i = 0; i < solver->flow->blocks.count; i++) {
        const struct rtfit_flow_block *block = &solver->flow->blocks.items[i];
        struct summary *summary = &solver->summaries[i];

        while (routine < function->subroutine_count &&
               function->subroutines[routine].offset <= block->offset)
            routine++;
        summary->routine = routine;
        summary->starts_routine = i == 0 || solver->summaries[i - 1].routine != routine;
        summary->passes = set_of_everything();
        for (size_t j = block_end(block); j-- > block_begin(block);) {
            step_back(solver->liveness, j, &summary->needs);
            step_back(solver->liveness, j, &summary->passes);
        }
    }
}

/* A call to the middle of a routine is how the compiler writes some long branches. */
static bool is_true_call(const struct solver *solver, const struct rtfit_flow_edge *edge)
{
    return edge->kind == RTFIT_FLOW_EDGE_CALL && solver->summaries[edge->to].starts_routine;
}

static struct rtfit_sass_registers live_after(const struct solver *solver,
                                              const struct rtfit_flow_block *block)
{
    struct rtfit_sass_registers after = {0};

    if (block->escapes)
        return set_of_everything();
    if (block_last(solver->flow, block)->flow == RTFIT_SASS_FLOW_RETURN)
        after = solver->after_return[solver->summaries[block->index].routine];
    for (size_t i = 0; i < block->successor_count; i++) {
        const struct rtfit_flow_edge *edge = &block->successors[i];
        const struct summary *next = &solver->summaries[edge->to];
        bool own_needs = solver->second_round && is_true_call(solver, edge);

        set_add(&after, own_needs ? &next->needed_by_call : &next->before);
        if (edge->kind == RTFIT_FLOW_EDGE_CALL)
            set_add(&after, &read_by_calls);
    }
    return after;
}

/* A routine returns to the block after a call to it, or wherever one that jumped into it does. */
static bool update_returns(struct solver *solver, const struct rtfit_flow_block *block)
{
    const struct summary *summary = &solver->summaries[block->index];
    bool grew = false;

    for (size_t i = 0; i < block->successor_count; i++) {
        const struct rtfit_flow_edge *edge = &block->successors[i];
        struct rtfit_sass_registers *after =
            &solver->after_return[solver->summaries[edge->to].routine];

        if (edge->kind == RTFIT_FLOW_EDGE_CALL && block->index + 1 < solver->flow->blocks.count)
            grew |= set_grow(after, &solver->summaries[block->index + 1].before);
        if (!is_true_call(solver, edge) && block->reachable)
            grew |= set_grow(after, &solver->after_return[summary->routine]);
    }
    return grew;
}

static void solve(struct solver *solver)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = solver->flow->blocks.count; i-- > 0;) {
            const struct rtfit_flow_block *block = &solver->flow->blocks.items[i];
            struct summary *summary = &solver->summaries[i];
            struct rtfit_sass_registers before = live_after(solver, block);

            set_keep(&before, &summary->passes);
            set_add(&before, &summary->needs);
            grew |= set_grow(&summary->before, &before);
            if (solver->second_round)
                grew |= update_returns(solver, block);
        }
    }
}

static bool all_calls_are_inside(const struct rtfit_flow *flow)
{
    for (size_t i = 0; i < flow->calls.count; i++) {
        if (flow->calls.items[i].kind != RTFIT_FLOW_CALL_INSIDE)
            return false;
    }
    return true;
}

static bool is_called(const struct rtfit_flow_block *block)
{
    for (size_t i = 0; i < block->predecessor_count; i++) {
        if (block->predecessors[i].kind == RTFIT_FLOW_EDGE_CALL)
            return true;
    }
    return false;
}

/* Anything may be live after a return to a caller that the graph does not show. */
static void begin_second_round(struct solver *solver)
{
    bool callers_known = solver->flow->info.complete && all_calls_are_inside(solver->flow);

    solver->second_round = true;
    for (size_t i = 0; i < solver->flow->blocks.count; i++) {
        struct summary *summary = &solver->summaries[i];
        struct rtfit_sass_registers *after = &solver->after_return[summary->routine];

        summary->needed_by_call = summary->before;
        if (!summary->starts_routine)
            continue;
        *after = solver->liveness->existing;
        if (i > 0 && callers_known && is_called(&solver->flow->blocks.items[i]))
            set_keep(after, &callee_saved);
    }
}

static void fill_points(const struct solver *solver, const struct rtfit_flow_block *block,
                        struct rtfit_liveness_point *points)
{
    struct rtfit_sass_registers live = live_after(solver, block);

    set_add_general(&live, STACK_POINTER);
    for (size_t i = block_end(block); i-- > block_begin(block);) {
        points[i].live_after = live;
        step_back(solver->liveness, i, &live);
        points[i].live_before = live;
    }
}

bool liveness_find_live(struct rtfit_liveness *liveness, struct rtfit_error *error)
{
    const struct rtfit_flow *flow = liveness->flow;
    struct solver solver = {
        .liveness = liveness,
        .flow = flow,
        .summaries = calloc(flow->blocks.count + 1, sizeof(struct summary)),
        .after_return =
            calloc(flow->info.function->subroutine_count + 1, sizeof(struct rtfit_sass_registers)),
    };
    bool ok = solver.summaries && solver.after_return;

    if (ok) {
        summarise(&solver);
        solve(&solver);
        begin_second_round(&solver);
        solve(&solver);
    }
    for (size_t i = 0; ok && i < flow->blocks.count; i++)
        fill_points(&solver, &flow->blocks.items[i], liveness->points);
    free(solver.summaries);
    free(solver.after_return);
    return ok || FAIL_NO_MEMORY(error);
}
