/* How a request becomes a block, found from the steps in what requests cost. */
#ifndef MEMORY_INFER_ROUNDING_H
#define MEMORY_INFER_ROUNDING_H

#include <stdbool.h>
#include <stdint.h>

/* block = max(request + header, min_block), rounded up to the granularity, + padding. */
struct rounding {
    uint64_t granularity_bytes;
    uint64_t header_bytes;
    uint64_t padding_bytes;
    uint64_t min_block_bytes;
};

enum rounding_evidence {
    /* The costs follow no such rule. */
    ROUNDING_NONE,
    /* Every size costs the same, which is then given as the granularity. */
    ROUNDING_FLAT,
    ROUNDING_STEPPED,
};

struct cost_curve {
    uint64_t (*cost)(void *context, uint64_t bytes);
    void *context;
    uint64_t low_bytes;
    uint64_t high_bytes;
};

/* `rounding` comes in as a guess, or zeroed. The header found is less than the granularity. */
enum rounding_evidence rounding_infer(const struct cost_curve *curve, struct rounding *rounding);

/* Moves whole granules of padding into the header, which changes no block. */
void rounding_prefer_header(struct rounding *rounding);

uint64_t rounding_block(const struct rounding *rounding, uint64_t request_bytes);
/* The largest request whose block is no larger than this, or 0. */
uint64_t rounding_request_within(const struct rounding *rounding, uint64_t block_bytes);

#endif
