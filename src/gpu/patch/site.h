/* A gap between two instructions, and the registers that code inserted there may use. */
#ifndef GPU_PATCH_SITE_H
#define GPU_PATCH_SITE_H

#include "gpu/patch/instructions.h"
#include "gpu/patch/patch.h"

#define MAX_SCRATCH_PAIRS 4
#define MAX_SCRATCH_SINGLES 4
#define MAX_SCRATCH_PREDICATES 3

struct site {
    struct rtfit_patch *patch;
    struct assembler *code;
    /* The instruction beside it. */
    size_t index;
    enum rtfit_side side;
    /* What the thread may read again, with all that the site's probes read. */
    struct rtfit_sass_registers live;
    /* What the thread may read again, with all that the instruction names. */
    struct rtfit_sass_registers used;
    /* What asynchronous instructions may yet write, and that with what they may yet read. */
    struct rtfit_sass_registers arriving;
    struct rtfit_sass_registers pending;
    bool settled;
    bool drained;
};

struct scratch_wanted {
    unsigned pairs;
    unsigned singles;
    unsigned predicates;
    /* A copy of the program's predicates, in one more register. */
    bool predicate_copy;
};

struct scratch {
    unsigned pairs[MAX_SCRATCH_PAIRS];
    unsigned singles[MAX_SCRATCH_SINGLES];
    unsigned predicates[MAX_SCRATCH_PREDICATES];
    /* RZ where there is none. */
    unsigned predicate_copy;
    unsigned borrowed_predicates;
    unsigned spilled[2 * MAX_SCRATCH_PAIRS + MAX_SCRATCH_SINGLES];
    unsigned spilled_count;
    uint32_t frame_bytes;
};

/* All that a function with this count may use, but for the stack pointer. */
struct rtfit_sass_registers usable_registers(uint32_t count);

/* `requests` are all those of the site. */
void site_open(struct site *site, struct rtfit_patch *patch, size_t index, enum rtfit_side side,
               const struct request *requests, size_t count);

/* Lets every result of fixed latency land, and what the next instruction itself waits for. */
void site_settle(struct site *site);
/* Also waits for every asynchronous read and write, but for those of a warpgroup's product. */
void site_drain(struct site *site);
/* Waits for as much as the request's values need. */
void site_prepare(struct site *site, const struct request *request);

/* Moves the stack pointer down, and up again. A callee may take `callee_bytes` more. */
void site_push_frame(struct site *site, uint32_t bytes, uint32_t callee_bytes);
void site_pop_frame(struct site *site, uint32_t bytes);

/* Takes dead registers, then fresh ones, then spills any that are not in `keep`. May refuse. */
bool scratch_take(struct scratch *scratch, struct site *site, struct scratch_wanted wanted,
                  const struct rtfit_sass_registers *keep);
void scratch_release(const struct scratch *scratch, struct site *site);

static inline uint32_t frame_aligned(uint32_t bytes)
{
    return (bytes + 15) & ~UINT32_C(15);
}

#endif
