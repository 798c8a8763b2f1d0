/* Groups the steps that can run into blocks, and orders those for the solver. */
#include "gpu/check/code.h"

struct search {
    struct code *code;
    uint32_t *stack;
    uint32_t depth;
    /* An upper bound on the blocks, and on their edges. */
    uint32_t edge_count;
};

/* `forked` is for a step that is not the only way on from the one before. */
static void reach(struct search *search, uint32_t index, bool forked)
{
    if (index == NO_STEP)
        return;
    struct step *step = &search->code->steps[index];

    if (step->entries == 0)
        search->stack[search->depth++] = index;
    search->edge_count += forked ? 1 : 2U * (step->entries > 0);
    step->entries = forked || step->entries > 0 ? 2 : 1;
}

static bool ends_block(const struct step *step)
{
    return step->call != CALL_NONE || (step->next == NO_STEP) == (step->target == NO_STEP) ||
           step->shape->flow == RTFIT_SASS_FLOW_INDIRECT_BRANCH ||
           step->shape->flow == RTFIT_SASS_FLOW_RETURN;
}

static void reach_from(struct search *search, uint32_t root)
{
    struct code *code = search->code;

    reach(search, root, true);
    while (search->depth > 0) {
        uint32_t index = search->stack[--search->depth];
        const struct step *step = &code->steps[index];
        const struct rtfit_cubin_jump_table *table = code_jump_table(code, index);

        reach(search, step->target, ends_block(step));
        reach(search, step->next, ends_block(step));
        for (size_t i = 0; table && i < table->target_count; i++)
            reach(search, code_step_at(code, table->targets[i]), true);
    }
}

static void add_successor(struct code *code, struct block *block, uint32_t index)
{
    if (index != NO_STEP)
        code->successors[block->successors_end++] = code->steps[index].block;
}

static void fill_block(struct code *code, uint32_t index)
{
    uint32_t number = code->steps[index].block;
    struct block *block = &code->blocks[number];
    uint32_t edges = number > 0 ? block[-1].successors_end : 0;

    *block = (struct block){code->order_count, 0, edges, edges, number};
    for (;;) {
        const struct step *step = &code->steps[index];
        uint32_t following = step->next != NO_STEP ? step->next : step->target;

        code->order[code->order_count++] = index;
        if (ends_block(step) || code->steps[following].block != NO_BLOCK)
            break;
        index = following;
    }
    const struct rtfit_cubin_jump_table *table = code_jump_table(code, index);

    block->end = code->order_count;
    add_successor(code, block, code->steps[index].target);
    add_successor(code, block, code->steps[index].next);
    for (size_t i = 0; table && i < table->target_count; i++)
        add_successor(code, block, code_step_at(code, table->targets[i]));
}

static uint32_t routine_of(struct block *blocks, uint32_t number)
{
    while (blocks[number].routine != number) {
        blocks[number].routine = blocks[blocks[number].routine].routine;
        number = blocks[number].routine;
    }
    return number;
}

static void find_routines(struct code *code)
{
    struct block *blocks = code->blocks;

    for (uint32_t i = 0; i < code->block_count; i++) {
        bool calls = code->steps[code->order[blocks[i].end - 1]].call == CALL_INSIDE;

        for (uint32_t edge = blocks[i].successors_begin + calls; edge < blocks[i].successors_end;
             edge++)
            blocks[routine_of(blocks, code->successors[edge])].routine = routine_of(blocks, i);
    }
    for (uint32_t i = 0; i < code->block_count; i++)
        blocks[i].routine = routine_of(blocks, i);
}

uint32_t code_routine_of(const struct code *code, uint32_t last)
{
    uint32_t number = 0;

    while (code->order[code->blocks[number].end - 1] != last)
        number++;
    return code->blocks[number].routine;
}

/* Reverse postorder. `progress` counts each block's visits, one more than its edges so far. */
static void find_schedule(struct code *code, uint32_t *stack, uint32_t *progress)
{
    uint32_t unscheduled = code->block_count;

    for (uint32_t root = 0; root < code->block_count; root++) {
        uint32_t depth = 0;

        if (progress[root] == 0) {
            progress[root] = 1;
            stack[depth++] = root;
        }
        while (depth > 0) {
            uint32_t number = stack[depth - 1];
            uint32_t edge = code->blocks[number].successors_begin + progress[number]++ - 1;

            if (edge == code->blocks[number].successors_end) {
                code->schedule[--unscheduled] = stack[--depth];
            } else if (progress[code->successors[edge]] == 0) {
                progress[code->successors[edge]] = 1;
                stack[depth++] = code->successors[edge];
            }
        }
    }
}

bool code_find_blocks(struct code *code, struct arena *arena)
{
    struct search search = {code, arena_take(arena, code->count * sizeof(uint32_t))};

    if (!search.stack)
        return false;
    reach_from(&search, code_step_at(code, 0));
    for (size_t i = 0; i < code->function->subroutine_count; i++)
        reach_from(&search, code_step_at(code, code->function->subroutines[i].offset));
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->steps[i].entries > 1)
            code->steps[i].block = code->block_count++;
    }
    uint32_t *progress = arena_take_zeroed(arena, code->block_count, sizeof(uint32_t));

    code->blocks = arena_take(arena, code->block_count * sizeof(struct block));
    code->schedule = arena_take(arena, code->block_count * sizeof(uint32_t));
    code->order = arena_take(arena, code->count * sizeof(uint32_t));
    code->successors =
        arena_take(arena, ((size_t)search.edge_count + code->block_count) * sizeof(uint32_t));
    if (!progress || !code->blocks || !code->schedule || !code->order || !code->successors)
        return false;
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->steps[i].block != NO_BLOCK)
            fill_block(code, i);
    }
    find_routines(code);
    find_schedule(code, search.stack, progress);
    return true;
}
