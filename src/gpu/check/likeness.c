#include "gpu/check/likeness.h"

/* Enough for a probe that saves and restores every register. */
#define LONGEST_PROBE 2048
#define FURTHEST_RETURN_ADDRESS 64

static bool looks_like(const struct shape *shape, const struct shape *was)
{
    return shape == was || (shapes_are_alike(shape, was) &&
                            (shape->guard == was->guard || shape->guard == GUARD_NEVER));
}

static bool loads_offset(const struct code *code, uint32_t index, int64_t offset)
{
    const struct rtfit_cubin_relocation *relocation = code_relocation(code, index);
    const struct shape *shape = code->steps[index].shape;

    if (relocation)
        return relocation->function == code->function &&
               relocation->function_offset + (uint32_t)relocation->addend == offset;
    if (shape->role == ROLE_LOAD_PC)
        return shape->has_target && code_target_offset(code, index) == offset;
    return shape->transfer.kind == TRANSFER_LITERAL && shape->value == offset;
}

bool sets_return_address(const struct code *code, uint32_t index)
{
    unsigned flow = code->steps[index].shape->flow;

    if (flow != RTFIT_SASS_FLOW_CALL && flow != RTFIT_SASS_FLOW_INDIRECT_CALL)
        return false;
    for (uint32_t i = index; i-- > 0 && index - i < FURTHEST_RETURN_ADDRESS;) {
        if (!code->steps[i].inserted)
            return false;
        if (loads_offset(code, i, ((int64_t)index + 1) * STEP_BYTES))
            return true;
    }
    return false;
}

static bool restores(const struct shape *shape)
{
    unsigned kind = shape->transfer.kind;

    return kind == TRANSFER_MOVE || kind == TRANSFER_POP || kind == TRANSFER_UNPACK;
}

static bool saves(const struct shape *shape)
{
    unsigned kind = shape->transfer.kind;

    return kind == TRANSFER_MOVE || kind == TRANSFER_PUSH || kind == TRANSFER_PACK;
}

/* Whether the inserted code before it has computed one of its sources. */
static bool uses_inserted_value(const struct code *code, uint32_t index)
{
    struct places sources = code->steps[index].shape->reads;

    places_take(&sources, PLACE_STACK_POINTER);
    for (uint32_t i = index; i-- > 0 && code->steps[i].inserted;) {
        const struct shape *shape = code->steps[i].shape;

        if (places_meet(&shape->writes, &sources) && !restores(shape))
            return true;
        places_remove(&sources, &shape->writes);
    }
    return false;
}

/* Whether a likelier one follows it, before the original's next step does. */
static bool has_later_twin(const struct code *code, uint32_t index, const struct shape *was,
                           const struct shape *following)
{
    bool doubted = uses_inserted_value(code, index);

    for (uint32_t i = index + 1; i < code->count && i - index < LONGEST_PROBE; i++) {
        const struct shape *shape = code->steps[i].shape;
        bool is_following = following && looks_like(shape, following);

        if (looks_like(shape, was) && (doubted || !is_following))
            return true;
        if (is_following || shape->flow == RTFIT_SASS_FLOW_RETURN ||
            (shape_is_jump(shape) && !doubted))
            return false;
        if (!doubted && (places_meet(&shape->writes, &was->reads) ||
                         (saves(shape) && places_meet(&shape->reads, &was->writes))))
            return false;
    }
    return false;
}

static bool keeps_scheduling(const struct step *step, const struct step *was)
{
    return looks_like(step->shape, was->shape) &&
           step->control.stall_cycles >= was->control.stall_cycles &&
           !(was->control.wait_mask & ~step->control.wait_mask) &&
           (was->control.read_scoreboard == RTFIT_SASS_NO_SCOREBOARD ||
            was->control.read_scoreboard == step->control.read_scoreboard);
}

/* Stores to the stack look alike in a probe and in a function's start. */
static const struct step *first_telling_step(const struct code *original, uint32_t index)
{
    const struct step *step = &original->steps[skip_idle_steps(original, index)];

    while (step->shape->transfer.kind == TRANSFER_PUSH && step->next != NO_STEP)
        step = &original->steps[step->next];
    return step;
}

/* Whether it opens a frame that closes again with nothing of the original's in it. */
static bool opens_inserted_frame(const struct code *code, uint32_t index,
                                 const struct step *following)
{
    const struct shape *opening = code->steps[index].shape;

    for (uint32_t i = index + 1; i < code->count && i - index < LONGEST_PROBE; i++) {
        const struct shape *shape = code->steps[i].shape;

        if (shape->transfer.kind == TRANSFER_MOVE_STACK)
            return opening->value < 0 && shape->value == -opening->value;
        if (keeps_scheduling(&code->steps[i], following))
            return false;
    }
    return false;
}

/* A probe at a kernel's start loads the stack pointer for itself, and the kernel does so once. */
static bool is_repeated(const struct code *code, uint32_t index)
{
    for (uint32_t i = index + 1; i < code->count && i - index < LONGEST_PROBE; i++) {
        if (code->steps[i].shape == code->steps[index].shape)
            return true;
    }
    return false;
}

bool is_original(const struct code *code, uint32_t index, const struct code *original,
                 uint32_t origin)
{
    if (origin >= original->count)
        return false;
    const struct step *was = &original->steps[origin];

    if (!looks_like(code->steps[index].shape, was->shape) || shape_is_idle(was->shape))
        return false;
    if (was->shape->flow == RTFIT_SASS_FLOW_CALL)
        return !sets_return_address(code, index);
    if (was->next == NO_STEP || index + 1 == code->count)
        return true;
    if (was->shape->transfer.kind == TRANSFER_START_STACK)
        return !is_repeated(code, index);
    if (was->shape->transfer.kind == TRANSFER_MOVE_STACK)
        return !opens_inserted_frame(code, index, first_telling_step(original, was->next));
    /* By far the commonest case: nothing is inserted after it. */
    if (code->steps[index + 1].shape == was[1].shape &&
        !(index > 0 && code->steps[index - 1].inserted))
        return true;
    return !has_later_twin(code, index, was->shape,
                           original->steps[skip_idle_steps(original, was->next)].shape);
}
