/*
 * The control flow of one function of a cubin: its basic blocks, the edges between them, its calls
 * and its convergence barriers. The subroutines that were copied into its code are part of it.
 *
 * Every pointer that a flow gives out lives until it is closed. The structures that its functions
 * return by pointer may gain members at their end; those that come in arrays never change.
 */
#ifndef RTFIT_FLOW_H
#define RTFIT_FLOW_H

#include <rtfit/cubin.h>
#include <rtfit/sass.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rtfit_flow;

enum rtfit_flow_edge_kind {
    /* To the block that follows, which after a call is reached when the callee returns. */
    RTFIT_FLOW_EDGE_NEXT = 0,
    RTFIT_FLOW_EDGE_BRANCH = 1,
    RTFIT_FLOW_EDGE_JUMP_TABLE = 2,
    /* To a callee in the same code. No edge leads back from it. */
    RTFIT_FLOW_EDGE_CALL = 3,
};

/* Between two blocks, by their indexes. */
struct rtfit_flow_edge {
    uint32_t from;
    uint32_t to;
    enum rtfit_flow_edge_kind kind;
};

/* It is entered only at its start. An indirect call or a trap does not end it. */
struct rtfit_flow_block {
    size_t index;
    uint32_t offset;
    uint32_t bytes;
    /* From the start or from a subroutine. The padding after the last instruction is not. */
    bool reachable;
    /* It may go on to a place that no edge shows, other than by a call or a return. */
    bool escapes;
    const struct rtfit_flow_edge *successors;
    size_t successor_count;
    const struct rtfit_flow_edge *predecessors;
    size_t predecessor_count;
};

enum rtfit_flow_call_kind {
    /* To `target` in the same code: a subroutine, or the function itself. */
    RTFIT_FLOW_CALL_INSIDE = 0,
    /* To `target` in another function of the cubin. */
    RTFIT_FLOW_CALL_FUNCTION = 1,
    /* To code that the linker or the driver supplies, such as vprintf. */
    RTFIT_FLOW_CALL_EXTERNAL = 2,
    /* Through a register. */
    RTFIT_FLOW_CALL_INDIRECT = 3,
};

struct rtfit_flow_call {
    uint32_t offset;
    enum rtfit_flow_call_kind kind;
    /* The callee's symbol, and the function whose code holds it. Each is NULL where unknown. */
    const char *name;
    const struct rtfit_cubin_function *function;
    uint32_t target;
};

/* The threads that pass the BSSY at `offset` together go on together from `rejoin`. */
struct rtfit_flow_barrier {
    uint32_t offset;
    uint32_t rejoin;
    /* 0 for B0. */
    uint32_t number;
};

struct rtfit_flow_info {
    const struct rtfit_cubin_function *function;
    /*
     * False where a block that can run escapes: it has an unknown instruction, or a branch whose
     * targets are not known. Then any instruction may be entered from there.
     */
    bool complete;
    size_t block_count;
    /* Each of these is sorted by offset. */
    const struct rtfit_sass_instruction *instructions;
    size_t instruction_count;
    const struct rtfit_flow_call *calls;
    size_t call_count;
    const struct rtfit_flow_barrier *barriers;
    size_t barrier_count;
};

/* Fails for an architecture that cannot be decoded. The cubin must outlive the flow. */
RTFIT_API bool rtfit_flow_open(const struct rtfit_cubin_function *function,
                               struct rtfit_flow **flow, struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_flow_close(struct rtfit_flow *flow);

RTFIT_API const struct rtfit_flow_info *rtfit_flow_info(const struct rtfit_flow *flow);

/* Blocks cover the code in order. Both lookups give NULL past its end. */
RTFIT_API const struct rtfit_flow_block *rtfit_flow_block_at(const struct rtfit_flow *flow,
                                                             size_t index);
RTFIT_API const struct rtfit_flow_block *rtfit_flow_find_block(const struct rtfit_flow *flow,
                                                               uint32_t offset);

/*
 * The other functions of the cubin that may run when this one does: its callees, theirs, and,
 * where any of them calls through a register, all whose address is taken. Free the array.
 */
RTFIT_API bool rtfit_related_functions(const struct rtfit_cubin_function *function,
                                       const struct rtfit_cubin_function ***related, size_t *count,
                                       struct rtfit_error *error);

#ifdef __cplusplus
}
#endif

#endif
