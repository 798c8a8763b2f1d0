/* Sequences that a probe never sees, made in another way than its own, and a model's peak on them.
 */
#ifndef PROBE_HELD_OUT_H
#define PROBE_HELD_OUT_H

#include "memory/infer/trial.h"
#include "memory/model.h"

struct held_out {
    uint64_t seed;
    size_t call_count;
    /* Requests are of up to this size, or on and beside the `edges`, which end with 0. */
    uint64_t largest_bytes;
    const uint64_t *edges;
    /* Blocks are freed to keep their sum under this. */
    uint64_t live_limit_bytes;
};

struct peak_pair {
    uint64_t real_bytes;
    /* The highest of the model's variants, without its margin. */
    uint64_t predicted_bytes;
};

/* Runs a sequence on the real allocator and on the model. Any error fails the test. */
struct peak_pair held_out_peaks(const struct held_out *sequence, const struct closed_box *box,
                                const struct allocator_model *model);

#endif
