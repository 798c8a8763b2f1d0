/* Changes to a program that lower its peak. Each is confirmed by a replay of that change alone. */
#ifndef MEMORY_ADVICE_H
#define MEMORY_ADVICE_H

#include "memory/replay.h"

enum advice_kind {
    /* One allocation for a site's small buffers. */
    ADVICE_MERGE,
    /* A slightly smaller size for a site's buffers of one size. */
    ADVICE_RESIZE,
    /* One allocation for all buffers. */
    ADVICE_ARENA,
};

struct advice {
    enum advice_kind kind;
    /* The recording's id, or 0. */
    uint64_t site;
    /* Left NULL for the caller to fill. advice_release frees it. */
    char *stack;
    uint64_t buffers;
    /* The size that is too large, or the most that a merged buffer has. */
    uint64_t from_bytes;
    /* The size to ask for instead, or that of the one allocation. */
    uint64_t to_bytes;
    /* How many of those there are: one for each process, device and kind of memory. */
    uint64_t arenas;
    /* The peak after the change, and what that saves. Both take the model's margin into account. */
    uint64_t reserved_bytes;
    uint64_t saving_bytes;
};

/* The largest saving first. Zero is empty. */
struct advice_list {
    struct advice *items;
    size_t count;
    size_t capacity;
};

/* `peaks` are replay_worst's for this workload and model, and are not undetermined. */
bool advise(const struct memory_workload *workload, const struct allocator_model *model,
            const struct replay_peaks *peaks, uint64_t alignment_bytes, struct advice_list *list,
            struct rtfit_error *error);
void advice_release(struct advice_list *list);

#endif
