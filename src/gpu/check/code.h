/*
 * A function's code as the rules see it: a step for each instruction, and the paths between them.
 *
 * This is not rtfit/flow.h, on purpose. The rewriter rests on that, and a fault there must not
 * blind the checker too. These blocks also run on through jumps, so a detour costs no block.
 */
#ifndef GPU_CHECK_CODE_H
#define GPU_CHECK_CODE_H

#include <rtfit/cubin.h>

#include "gpu/check/shape.h"

#define STEP_BYTES RTFIT_SASS_INSTRUCTION_BYTES
#define NO_STEP UINT32_MAX
/* The origin of the steps of a tool's functions. */
#define TOOL_STEP (UINT32_MAX - 1)
#define NO_BLOCK UINT32_MAX

enum call_kind {
    CALL_NONE,
    /* `target` is the callee, and `next` where it returns. */
    CALL_INSIDE,
    /* To another function, or through a register. */
    CALL_OUTSIDE,
};

struct step {
    const struct shape *shape;
    /* The steps that may follow, or NO_STEP. A jump table has more. */
    uint32_t next;
    uint32_t target;
    /* The original's step that this is, or that is due next where it is inserted. */
    uint32_t origin;
    /* The block that it starts, or NO_BLOCK. */
    uint32_t block;
    struct rtfit_sass_control control;
    uint8_t call;
    bool inserted;
    bool relocated;
    /* How many paths lead to it, up to 2. */
    uint8_t entries;
};

struct block {
    /* Its stretch of the code's `order`, and of its `successors`. */
    uint32_t begin;
    uint32_t end;
    uint32_t successors_begin;
    uint32_t successors_end;
    /* The same for all blocks that are joined other than by a call or a return. */
    uint32_t routine;
};

struct code {
    const struct rtfit_cubin_function *function;
    struct step *steps;
    uint32_t count;
    /* All that any instruction reads, and writes. */
    struct places reads;
    struct places writes;

    /* From code_find_blocks. Only what can run is in them. */
    struct block *blocks;
    uint32_t block_count;
    /* The blocks, each after those that lead to it wherever no loop prevents that. */
    uint32_t *schedule;
    uint32_t *order;
    uint32_t order_count;
    uint32_t *successors;
};

/* Both are false where memory has run out. */
bool code_read(struct code *code, const struct rtfit_cubin_function *function,
               struct shapes *shapes, struct arena *arena);
bool code_find_blocks(struct code *code, struct arena *arena);

/* What the cubin says about a step, or NULL. */
const struct rtfit_cubin_jump_table *code_find_jump_table(const struct code *code, uint32_t index);
const struct rtfit_cubin_relocation *code_relocation(const struct code *code, uint32_t index);

/*
 * On sm_87 every function starts by resetting the warp's barriers, unless UR2 says that this has
 * been done. This is true of the branch that skips it.
 */
bool code_skips_setup(const struct code *code, uint32_t index);

/* For a step that ends a block. */
uint32_t code_routine_of(const struct code *code, uint32_t last);

/* As code_find_jump_table, but quick for the many steps that are no indirect branch. */
static inline const struct rtfit_cubin_jump_table *code_jump_table(const struct code *code,
                                                                   uint32_t index)
{
    bool has_one = code->steps[index].shape->flow == RTFIT_SASS_FLOW_INDIRECT_BRANCH;

    return has_one ? code_find_jump_table(code, index) : NULL;
}

/* The step at an offset, or NO_STEP. */
static inline uint32_t code_step_at(const struct code *code, int64_t offset)
{
    bool inside = offset >= 0 && offset / STEP_BYTES < code->count && offset % STEP_BYTES == 0;

    return inside ? (uint32_t)(offset / STEP_BYTES) : NO_STEP;
}

/* Only for a shape that has a target. */
static inline int64_t code_target_offset(const struct code *code, uint32_t index)
{
    return (int64_t)index * STEP_BYTES + code->steps[index].shape->value;
}

static inline bool shape_is_jump(const struct shape *shape)
{
    return shape->flow == RTFIT_SASS_FLOW_BRANCH && !shape->conditional;
}

/* It changes nothing but where the warp is and how long it has waited. */
static inline bool shape_is_idle(const struct shape *shape)
{
    return shape_is_jump(shape) || shape->role == ROLE_IDLE;
}

static inline bool shapes_are_alike(const struct shape *one, const struct shape *other)
{
    return one->likeness[0] == other->likeness[0] && one->likeness[1] == other->likeness[1];
}

/* Whether the instruction after it in memory can run next. */
static inline bool shape_goes_on(const struct shape *shape)
{
    const unsigned leaving = 1U << RTFIT_SASS_FLOW_BRANCH | 1U << RTFIT_SASS_FLOW_INDIRECT_BRANCH |
                             1U << RTFIT_SASS_FLOW_RETURN | 1U << RTFIT_SASS_FLOW_EXIT;

    return shape->conditional || !(leaving >> shape->flow & 1);
}

#endif
