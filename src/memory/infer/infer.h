/* Infers an allocator's model from its behaviour alone, and tests the model (docs/probe.md). */
#ifndef MEMORY_INFER_INFER_H
#define MEMORY_INFER_INFER_H

#include "memory/infer/self_test.h"

#define INFER_MIN_CAP_BYTES (UINT64_C(8) << 20)
#define INFER_MAX_CAP_BYTES (UINT64_C(1) << 46)

struct inference {
    /* It has no name, subject or source. */
    struct allocator_model model;
    struct test_score score;
    /* The subject's addresses follow no rule that a model can state, so this one is an outline. */
    bool outline;
    /* Lower than was asked for where the subject refused that much. */
    uint64_t cap_bytes;
    uint64_t trial_count;
};

/* No trial goes on once the subject has reserved `cap_bytes` more than it started with. */
bool infer_model(const struct closed_box *box, uint64_t cap_bytes, struct inference *inference,
                 struct rtfit_error *error);

#endif
