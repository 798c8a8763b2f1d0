/*
 * A PyTorch memory snapshot, for the torch_*.c files. It has the allocator's final state and the
 * calls that led there, but not the state before those calls: that is found by undoing them.
 */
#ifndef IMPORT_TORCH_H
#define IMPORT_TORCH_H

#include "base/map.h"
#include "import/pickle.h"
#include "recording/memory.h"

#define TORCH_MAX_DEVICES 256

enum torch_action {
    TORCH_IGNORED,
    TORCH_ALLOC,
    TORCH_FREE,
    TORCH_SEGMENT_ALLOC,
    TORCH_SEGMENT_FREE,
    TORCH_OUT_OF_MEMORY,
};

/* A segment, a block in use, or a call. */
struct torch_item {
    enum torch_action action;
    uint32_t device;
    uint64_t address;
    /* As requested. */
    uint64_t bytes;
    /* What a block really spans, or 0 where the snapshot does not say. */
    uint64_t block_bytes;
    uint64_t stream;
    /* 0 where the snapshot has no times. */
    uint64_t time_us;
    /* A call's place in its device's trace. */
    uint64_t sequence;
    const struct pickle_value *frames;
};

struct torch_items {
    struct torch_item *items;
    size_t count;
    size_t capacity;
};

struct torch_snapshot {
    struct torch_items segments;
    struct torch_items blocks;
    /* Of all devices, in the order in which they happened. */
    struct torch_items calls;
    /* These follow other rules than the allocator's plain ones. */
    bool has_expandable_segments;
    bool has_private_pools;
    bool has_settings;
};

/* Release the snapshot whether or not this succeeds. It points into the pickle. */
bool torch_snapshot_read(const struct pickle *pickle, struct torch_snapshot *snapshot,
                         struct rtfit_error *error);
/* Makes the segments and blocks those from before the first call, the highest address first. */
bool torch_snapshot_rewind(struct torch_snapshot *snapshot, struct rtfit_error *error);
void torch_snapshot_release(struct torch_snapshot *snapshot);

/* Start it as {pickle, recording}, and free known.entries. */
struct torch_sites {
    const struct pickle *pickle;
    struct recording *recording;
    struct map known;
};

/* The recording's site for a list of frames, or 0 where it has none. */
bool torch_site(struct torch_sites *sites, const struct pickle_value *frames, uint64_t *site,
                struct rtfit_error *error);

#endif
