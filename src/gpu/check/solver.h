/*
 * Carries a state forwards along every path of some code, until no block's state grows. States
 * only ever get worse, so a rule may report whatever it meets on the way.
 *
 * A subroutine is solved once for all its callers, and `leave` sorts out what is whose.
 */
#ifndef GPU_CHECK_SOLVER_H
#define GPU_CHECK_SOLVER_H

#include "gpu/check/checker.h"

/* A state is a structure that ends in a list, of which only the part in use is stored. */
struct analysis {
    size_t largest_bytes;
    size_t (*bytes)(const void *state);
    /* Returns whether `into`, which has room for the largest, has changed. */
    bool (*merge)(void *context, void *into, const void *from);
    void (*walk)(void *context, void *state, const struct block *block);
    /* From the state at a call to that at the callee's start, and to that after its return. */
    void (*enter)(void *context, void *state, uint32_t call);
    void (*leave)(void *context, void *state, const void *at_return, uint32_t call);
};

/* The states are those at the function's entry, and at each subroutine that nothing here calls. */
void solve(struct checker *checker, const struct code *code, const struct analysis *analysis,
           void *context, const void *at_entry, const void *at_subroutine);

#endif
