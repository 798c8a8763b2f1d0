/* Sizes that lie just past a point at which an allocator's cost jumps. */
#ifndef MEMORY_BOUNDARY_H
#define MEMORY_BOUNDARY_H

#include "memory/model.h"

struct boundary {
    /* The largest size below the jump, or 0 where none is near. */
    uint64_t bytes;
    /* A guess at what `count` such buffers would save, good for choosing which to replay. */
    uint64_t promise_bytes;
};

/* Looks up to a sixteenth below `bytes`. The model has no unknown policy. */
bool boundary_below(const struct allocator_model *model, uint64_t bytes, uint64_t count,
                    struct boundary *boundary, struct rtfit_error *error);

#endif
