/* The code of each kind of probe, and what the inline ones share. */
#ifndef GPU_PATCH_PROBES_H
#define GPU_PATCH_PROBES_H

#include "gpu/patch/site.h"
#include "gpu/patch/values.h"

struct inline_probe {
    struct site *site;
    struct assembler *code;
    const struct request *request;
    struct scratch scratch;
    /* Its spare predicate is the scratch's first. */
    struct value_reader reader;
    /* A predicate operand. */
    unsigned selected;
};

/* Waits, takes registers and selects the threads. False where it has refused. */
bool inline_probe_begin(struct inline_probe *probe, struct site *site,
                        const struct request *request, struct scratch_wanted wanted);
void inline_probe_end(const struct inline_probe *probe);

/*
 * Gives the predicate operand, made in `predicate`, that holds for the selected thread with the
 * lowest lane in the register `mask`. It leaves `mask`'s lower lanes in `lower`.
 */
unsigned elect_lowest(struct assembler *code, unsigned selected, unsigned mask, unsigned lower,
                      unsigned predicate);

void emit_count(struct site *site, const struct request *request);
void emit_sum(struct site *site, const struct request *request);
void emit_trace(struct site *site, const struct request *request);
void emit_call(struct site *site, const struct request *request);

/* Decides whether the function keeps a tally, which is then started at entry. */
void tally_plan(struct rtfit_patch *patch);
void tally_start(struct rtfit_patch *patch);
/* The site is right before an EXIT. */
void tally_flush(struct site *site);

/* Decides whether the function has resident registers, which are then filled at entry. */
void residents_plan(struct rtfit_patch *patch);
void residents_start(struct rtfit_patch *patch);
/* Loads two of the four words that say whose a record is: those of `half`, which is 0 or 1. */
void identity_load(struct assembler *code, unsigned pair, unsigned half);

#endif
