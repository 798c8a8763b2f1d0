/* The few changes that promise most, and so are worth a replay each. */
#ifndef MEMORY_ADVICE_CANDIDATES_H
#define MEMORY_ADVICE_CANDIDATES_H

#include "memory/replay.h"

/* A buffer above this is not merged. */
#define SMALL_BUFFER_BYTES (UINT64_C(256) << 10)

/* Buffers of one site. */
struct candidate {
    /* The workload's index. */
    uint32_t site;
    /* To be merged, the largest's size. To be resized, the size of each, and the new one. */
    uint64_t bytes;
    uint64_t new_bytes;
    uint64_t count;
    uint64_t live;
    uint64_t most_live;
    uint64_t promise;
};

struct candidate_list {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

/* Both lists start empty. The caller frees their items whether or not this succeeds. */
bool find_candidates(const struct memory_workload *workload, const struct allocator_model *model,
                     const struct replay_peaks *peaks, struct candidate_list *merges,
                     struct candidate_list *resizes, struct rtfit_error *error);

#endif
