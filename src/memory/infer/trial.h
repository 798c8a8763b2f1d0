/*
 * A trial is a list of calls made to a fresh allocator, and what each gave back. It is all that
 * inference ever sees of an allocator. Making one allocates nothing, since malloc may be the
 * subject, and it holds no pointers, so two processes can share it.
 */
#ifndef MEMORY_INFER_TRIAL_H
#define MEMORY_INFER_TRIAL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct trial_call {
    /* What to allocate, or 0 to free what call number `frees` allocated. */
    uint64_t bytes;
    uint64_t frees;

    uint64_t address;
    /* Whatever else the allocator needs to free the block. */
    uint64_t handle;
    /* After the call. */
    uint64_t reserved_bytes;
};

enum trial_ending {
    TRIAL_UNFINISHED,
    TRIAL_FINISHED,
    /* An allocation failed. A smaller trial may succeed. */
    TRIAL_REFUSED,
    TRIAL_OVER_CAP,
    TRIAL_BROKEN,
};

struct trial {
    /* The most that may be reserved on top of `initial_bytes`. */
    uint64_t cap_bytes;
    /* Unless 0, the trial finishes once this many calls have raised what is reserved. */
    uint64_t growth_limit;
    uint64_t call_count;

    /* Reserved before the first call. */
    uint64_t initial_bytes;
    /* How many calls have succeeded. Another process may watch it rise. */
    _Atomic uint64_t calls_made;
    enum trial_ending ending;
};

struct allocator_calls {
    /* Fills the call's address, and its handle where there is one. */
    bool (*allocate)(struct trial_call *call, struct rtfit_error *error);
    bool (*release)(const struct trial_call *allocation, struct rtfit_error *error);
    bool (*read_reserved)(uint64_t *bytes, struct rtfit_error *error);
};

/* Sets the trial's ending. False, with the reason, unless that is TRIAL_FINISHED. */
bool trial_make(struct trial *trial, struct trial_call *calls,
                const struct allocator_calls *allocator, struct rtfit_error *error);

/* An allocator that can be started afresh any number of times. */
struct closed_box {
    /* Starts it afresh and does what trial_make does. */
    bool (*run)(void *context, struct trial *trial, struct trial_call *calls,
                struct rtfit_error *error);
    void *context;
};

#endif
