/* What a call to a device function keeps on the stack, and the code that saves and restores it. */
#ifndef GPU_PATCH_FRAME_H
#define GPU_PATCH_FRAME_H

#include "gpu/patch/site.h"
#include "gpu/patch/values.h"

/* Once they are saved, these carry values to and from the frame. */
#define CARRIER_PAIR 4
#define CARRIER_PREDICATE 0

#define BARRIER_COUNT 16

/* Places count bytes from the lowered stack pointer. */
struct frame {
    struct rtfit_sass_registers saved;
    struct rtfit_sass_registers restored;
    /* The predicates are saved whole, or not at all. */
    bool has_predicates;
    uint32_t predicates_at;
    uint32_t uniform_predicates_at;
    uint32_t register_at[RZ + 1];
    uint32_t uniform_at[RTFIT_SASS_URZ];
    uint32_t barrier_at[BARRIER_COUNT];
    /* The threads that make the call. */
    uint32_t mask_at;
    uint32_t bytes;
};

/*
 * Finds what must be saved around code that overwrites `clobbered`, and places it from `start` on.
 * Where the request passes the thread's state, that starts with the predicates.
 */
void frame_plan(struct frame *frame, const struct site *site, const struct request *request,
                const struct rtfit_sass_registers *clobbered, uint32_t start);
void frame_save(const struct frame *frame, struct assembler *code);
void frame_restore(const struct frame *frame, struct assembler *code);

#endif
