/*
 * The clobber rule: no instruction of the original reads what inserted code has left in a register.
 *
 * It follows values forwards, and so needs no list of live registers, which is what the rewriter
 * rests on.
 */
#include <string.h>

#include "gpu/check/solver.h"
#include "gpu/check/values.h"

struct context {
    struct checker *checker;
    const struct code *code;
    const struct code *original;
    /* What code outside the function may read, and what other threads of the warp may. */
    struct places outside;
    struct places warp;
    /* The original's steps before this run before the warp can diverge. */
    uint32_t setup_end;
    /* For each routine: a call in this code leads to it. */
    bool *called;
};

/* The inserted step that overwrote it, if the path here has no fork, and else NO_STEP. */
static uint32_t find_culprit(const struct code *code, const struct block *block, uint32_t position,
                             unsigned place)
{
    while (position-- > block->begin) {
        const struct step *step = &code->steps[code->order[position]];

        if (step->inserted && places_has(&step->shape->writes, place))
            return code->order[position];
    }
    return NO_STEP;
}

static void report_clobber(const struct context *context, const struct block *block,
                           uint32_t position, unsigned place, const char *user)
{
    const struct code *code = context->code;
    uint32_t culprit = find_culprit(code, block, position, place);

    if (culprit == NO_STEP)
        REPORT_STEP(context->checker, CLOBBER, code, code->order[position],
                    "%s %s, which inserted code has overwritten", user, place_name(place).text);
    else
        REPORT_STEP(context->checker, CLOBBER, code, code->order[position],
                    "%s %s, which the inserted instruction at 0x%04x has overwritten", user,
                    place_name(place).text, culprit * STEP_BYTES);
}

static bool leaves_function(const struct context *context, const struct block *block,
                            const struct step *step)
{
    const struct code *code = context->code;

    if (step->shape->flow != RTFIT_SASS_FLOW_RETURN)
        return step->call == CALL_OUTSIDE;
    return !context->called[block->routine] ||
           (block->routine == code->blocks[0].routine && !code->function->is_kernel);
}

static void check_original(const struct context *context, const struct values *values,
                           const struct block *block, uint32_t position)
{
    const struct step *step = &context->code->steps[context->code->order[position]];
    struct places all_lost = values->inherited;
    const struct places *lost = &all_lost;

    places_add(&all_lost, &values->lost);
    if (values->stack_offset != 0 || places_has(lost, PLACE_STACK_POINTER))
        report_clobber(context, block, position, PLACE_STACK_POINTER, "runs with a stack pointer,");
    if (places_meet(lost, &step->shape->reads))
        report_clobber(context, block, position, places_next_common(lost, &step->shape->reads, 0),
                       "reads");
    if (step->origin >= context->setup_end && places_meet(lost, &context->warp))
        report_clobber(context, block, position, places_next_common(lost, &context->warp, 0),
                       "from here on any thread of the warp may read");
    if (leaves_function(context, block, step) && places_meet(lost, &context->outside))
        report_clobber(context, block, position, places_next_common(lost, &context->outside, 0),
                       "leads to code that may read");
}

static const char *stack_fault(const struct values *values, const struct shape *shape)
{
    int64_t start = values->stack_offset + shape->value;
    int64_t bytes = (int64_t)shape->transfer.count * 4;

    if (values->stack == STACK_UNSET || places_has(&values->lost, PLACE_STACK_POINTER))
        return "stores through R1, which does not hold the stack pointer here";
    if (start >= 0 || (start + bytes > 0 && shape->transfer.from != RTFIT_SASS_RZ))
        return "stores into the program's own stack frame";
    return NULL;
}

static bool holds_programs_value(const struct context *context, const struct values *values,
                                 unsigned place)
{
    return places_has(&context->original->reads, place) && !places_has(&values->lost, place) &&
           !places_has(&values->inherited, place);
}

static void check_inserted(const struct context *context, const struct values *values,
                           uint32_t index)
{
    const struct step *step = &context->code->steps[index];
    const struct shape *shape = step->shape;
    const char *fault = NULL;

    /* A tool's function may align its stack, and then has to put the pointer back itself. */
    if (step->origin == TOOL_STEP && places_has(&values->lost, PLACE_STACK_POINTER))
        return;
    if (shape->transfer.kind == TRANSFER_PUSH)
        fault = stack_fault(values, shape);
    else if (shape->store_base < RTFIT_SASS_RZ && step->origin != TOOL_STEP &&
             holds_programs_value(context, values, shape->store_base))
        fault = "is inserted, and stores through a pointer of the program's";
    else if (step->call != CALL_NONE && values->stack == STACK_UNSET)
        fault = "is inserted before the kernel has a stack pointer";
    if (fault)
        REPORT_STEP(context->checker, CLOBBER, context->code, index, "%s", fault);
}

/* Code that cannot be seen from here is taken to keep the ABI. */
static void call_unseen_code(struct values *values)
{
    struct places kept = places_kept_by_callee();
    struct places scratch = places_all();

    places_remove(&scratch, &kept);
    values_lose(values, &scratch, 0);
}

static void walk(void *opaque, void *state, const struct block *block)
{
    const struct context *context = opaque;
    uint32_t *deepest = &context->checker->added_stack_bytes[context->code->function->index];
    struct values *values = state;

    for (uint32_t i = block->begin; i < block->end; i++) {
        const struct step *step = &context->code->steps[context->code->order[i]];

        if (!step->inserted) {
            check_original(context, values, block, i);
            /* One that is switched off leaves its results to the tool. */
            values_renew(values, context->original->steps[step->origin].shape);
            continue;
        }
        check_inserted(context, values, context->code->order[i]);
        values_disturb(values, step->shape);
        if (step->call == CALL_OUTSIDE)
            call_unseen_code(values);
    }
    if (values->stack_bytes > *deepest)
        *deepest = values->stack_bytes;
}

static size_t state_bytes(const void *state)
{
    return offsetof(struct values, copies) +
           ((const struct values *)state)->count * sizeof(struct copy);
}

static bool merge(void *context, void *into, const void *from)
{
    (void)context;
    return values_merge(into, from);
}

/* A tool's function is judged as if its caller were the program. */
static void enter(void *opaque, void *state, uint32_t call)
{
    const struct context *context = opaque;
    struct values *values = state;

    if (context->code->steps[call].inserted) {
        memset(values, 0, offsetof(struct values, copies));
        values->stack = STACK_MOVED;
    }
    places_add(&values->inherited, &values->lost);
    values->lost = (struct places){0};
}

static void leave(void *opaque, void *state, const void *at_return, uint32_t call)
{
    const struct context *context = opaque;
    const struct values *callee = at_return;
    struct values *values = state;
    struct places lost = callee->lost;

    if (!context->code->steps[call].inserted) {
        values->lost = places_common(&values->lost, &callee->inherited);
        values->inherited = places_common(&values->inherited, &callee->inherited);
        values_lose(values, &lost, 0);
        return;
    }
    if (callee->stack_offset != 0)
        places_put(&lost, PLACE_STACK_POINTER);
    values_lose(values, &lost, callee->stack_bytes);
}

/* A kernel has its own registers. Any other function shares those of whichever kernel runs it. */
static struct places find_outside(const struct code *original)
{
    const struct rtfit_cubin *cubin = original->function->cubin;
    uint32_t count = original->function->registers;
    struct places outside = {0};

    for (size_t i = 0; !original->function->is_kernel && i < rtfit_cubin_function_count(cubin);
         i++) {
        if (rtfit_cubin_function_at(cubin, i)->registers > count)
            count = rtfit_cubin_function_at(cubin, i)->registers;
    }
    for (unsigned place = 0; place < RTFIT_SASS_RZ; place++) {
        if (place + RESERVED_REGISTERS < count || rtfit_cubin_info(cubin)->relocatable)
            places_put(&outside, place);
    }
    for (unsigned place = PLACE_PREDICATE; place < PLACE_PREDICATE + RTFIT_SASS_PT; place++)
        places_put(&outside, place);
    return outside;
}

/* The setup reads every barrier, only to reset it. */
static struct places find_warp(const struct code *original, uint32_t setup_end)
{
    struct places reads = original->reads;
    struct places warp = places_of_warp();

    if (setup_end > 0) {
        reads = original->steps[0].shape->reads;
        for (uint32_t i = setup_end; i < original->count; i++)
            places_add(&reads, &original->steps[i].shape->reads);
    }
    return places_common(&warp, &reads);
}

void check_clobbers(struct checker *checker, const struct code *code, const struct code *original)
{
    static const struct analysis analysis = {
        sizeof(struct values), state_bytes, merge, walk, enter, leave,
    };
    static const struct values at_launch = {.stack = STACK_UNSET};
    static const struct values at_call = {.stack = STACK_MOVED};
    uint32_t setup_end =
        original->count > 1 && code_skips_setup(original, 1) ? original->steps[1].target : 0;
    struct context context = {
        .checker = checker,
        .code = code,
        .original = original,
        .outside = find_outside(original),
        .warp = find_warp(original, setup_end),
        .setup_end = setup_end,
        .called = checker_take(checker, code->block_count, sizeof(bool)),
    };

    if (!context.called)
        return;
    for (uint32_t i = 0; i < code->block_count; i++) {
        const struct step *last = &code->steps[code->order[code->blocks[i].end - 1]];

        if (last->call == CALL_INSIDE)
            context.called[code->blocks[code->steps[last->target].block].routine] = true;
    }
    solve(checker, code, &analysis, &context, code->function->is_kernel ? &at_launch : &at_call,
          &at_call);
}
