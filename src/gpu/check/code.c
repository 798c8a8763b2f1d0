/* Reads a function's instructions into steps. */
#include "gpu/check/code.h"

#include <stdlib.h>

#include "gpu/binary/bytes.h"
#include "gpu/sass/form.h"

static int compare_with_relocation(const void *index, const void *relocation)
{
    uint32_t other = ((const struct rtfit_cubin_relocation *)relocation)->offset / STEP_BYTES;

    return (*(const uint32_t *)index > other) - (*(const uint32_t *)index < other);
}

const struct rtfit_cubin_relocation *code_relocation(const struct code *code, uint32_t index)
{
    if (!code->steps[index].relocated)
        return NULL;
    return bsearch(&index, code->function->relocations, code->function->relocation_count,
                   sizeof(struct rtfit_cubin_relocation), compare_with_relocation);
}

const struct rtfit_cubin_jump_table *code_find_jump_table(const struct code *code, uint32_t index)
{
    for (size_t i = 0; i < code->function->jump_table_count; i++) {
        if (code->function->jump_tables[i].offset == index * STEP_BYTES)
            return &code->function->jump_tables[i];
    }
    return NULL;
}

bool code_skips_setup(const struct code *code, uint32_t index)
{
    const unsigned flag = PLACE_UNIFORM + 2;
    const struct step *step = &code->steps[index];

    if (index == 0 || step->target == NO_STEP || step->target <= index)
        return false;
    const struct shape *last = code->steps[step->target - 1].shape;

    return places_has(&step[-1].shape->reads, flag) && last->transfer.kind == TRANSFER_LITERAL &&
           last->transfer.to == flag && last->value == 1;
}

static struct rtfit_sass_control control_of(uint64_t high_bits)
{
    return (struct rtfit_sass_control){
        .stall_cycles = high_bits >> (STALL_AT - 64) & 0xf,
        .yield = high_bits >> (YIELD_AT - 64) & 1,
        .write_scoreboard = high_bits >> (WRITE_SCOREBOARD_AT - 64) & 7,
        .read_scoreboard = high_bits >> (READ_SCOREBOARD_AT - 64) & 7,
        .wait_mask = high_bits >> (WAIT_MASK_AT - 64) & 0x3f,
        .reuse = high_bits >> (REUSE_AT - 64) & 0xf,
    };
}

static bool read_step(struct code *code, uint32_t index, struct shapes *shapes)
{
    const uint8_t *bytes = code->function->code + (size_t)index * STEP_BYTES;
    uint64_t high_bits = load_u64(bytes + sizeof(uint64_t));
    const struct shape *shape = shapes_find(shapes, load_u64(bytes), high_bits);

    if (!shape)
        return false;
    code->steps[index] = (struct step){
        .shape = shape,
        .next = shape_goes_on(shape) && index + 1 < code->count ? index + 1 : NO_STEP,
        .target = NO_STEP,
        .origin = NO_STEP,
        .block = NO_BLOCK,
        .control = control_of(high_bits),
    };
    places_add(&code->reads, &shape->reads);
    places_add(&code->writes, &shape->writes);
    return true;
}

/* The compiler also writes some branches as calls. Those are conditional and go to no symbol. */
static bool returns_after(const struct code *code, const struct step *call)
{
    for (size_t i = 0; i < code->function->subroutine_count; i++) {
        if (code->function->subroutines[i].offset == call->target * STEP_BYTES)
            return true;
    }
    return call->target == 0 || !call->shape->conditional;
}

static void link_call(struct code *code, uint32_t index)
{
    const struct rtfit_cubin_relocation *relocation = code_relocation(code, index);
    struct step *step = &code->steps[index];

    if (relocation && relocation->function == code->function)
        step->target =
            code_step_at(code, relocation->function_offset + (uint32_t)relocation->addend);
    else if (!relocation && step->shape->has_target)
        step->target = code_step_at(code, code_target_offset(code, index));

    if (step->target == NO_STEP)
        step->call = CALL_OUTSIDE;
    else if (relocation || returns_after(code, step))
        step->call = CALL_INSIDE;
}

static void link(struct code *code, uint32_t index)
{
    struct step *step = &code->steps[index];

    if (step->shape->flow == RTFIT_SASS_FLOW_BRANCH)
        step->target = code_step_at(code, code_target_offset(code, index));
    else if (step->shape->flow == RTFIT_SASS_FLOW_CALL)
        link_call(code, index);
    else if (step->shape->flow == RTFIT_SASS_FLOW_INDIRECT_CALL)
        step->call = CALL_OUTSIDE;
}

bool code_read(struct code *code, const struct rtfit_cubin_function *function,
               struct shapes *shapes, struct arena *arena)
{
    *code = (struct code){.function = function, .count = function->code_bytes / STEP_BYTES};
    code->steps = arena_take(arena, code->count * sizeof(*code->steps));
    if (!code->steps)
        return false;
    for (uint32_t i = 0; i < code->count; i++) {
        if (!read_step(code, i, shapes))
            return false;
    }
    for (size_t i = 0; i < function->relocation_count; i++)
        code->steps[function->relocations[i].offset / STEP_BYTES].relocated = true;
    for (uint32_t i = 0; i < code->count; i++)
        link(code, i);
    return true;
}
