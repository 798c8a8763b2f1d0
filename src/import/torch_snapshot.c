/*
 * PyTorch's memory snapshot as a run: what was in place, then the calls. The segments that the
 * calls added are not events. They only give the observed figure, which a replay can be held to.
 */
#include "import/allocation_file.h"
#include "import/importer.h"
#include "import/torch.h"

#include <stdlib.h>

#include "base/clock.h"

#define BLOCK_MULTIPLE 512
#define SMALL_SEGMENT_BYTES (UINT64_C(2) << 20)
/* In a large segment, a remainder up to this stays part of its block. */
#define UNSPLIT_BYTES (UINT64_C(1) << 20)

struct writer {
    const struct torch_snapshot *snapshot;
    struct torch_sites sites;
    uint64_t time_ns;
    uint64_t reserved_bytes[TORCH_MAX_DEVICES];
};

static bool emit(struct writer *writer, enum allocation_action action,
                 const struct torch_item *item, struct rtfit_error *error)
{
    struct allocation_event event = {
        .time_ns = writer->time_ns,
        .action = action,
        .api = API_PYTORCH,
        .kind = MEMORY_DEVICE,
        .device = item->device,
        .stream = item->stream,
        .address = item->address,
        .bytes = item->bytes,
        .observed_reserved_bytes = writer->reserved_bytes[item->device],
    };
    bool has_site = action == ALLOCATION_MADE || action == ALLOCATION_FOUND;

    return (!has_site || torch_site(&writer->sites, item->frames, &event.site, error)) &&
           recording_add_allocation(writer->sites.recording, &event, error);
}

static uint64_t reserved_after(uint64_t bytes, const struct torch_item *call)
{
    if (call->action == TORCH_SEGMENT_ALLOC)
        return min_u64(bytes + call->bytes, INT64_MAX);
    return call->action == TORCH_SEGMENT_FREE ? excess_u64(bytes, call->bytes) : bytes;
}

/* Expandable segments grow and shrink in parts, so their start is the end less every change. */
static void count_initial_bytes(struct writer *writer)
{
    const struct torch_snapshot *snapshot = writer->snapshot;

    for (size_t i = 0; i < snapshot->segments.count; i++) {
        uint64_t *bytes = &writer->reserved_bytes[snapshot->segments.items[i].device];

        *bytes = reserved_after(*bytes, &snapshot->segments.items[i]);
    }
    for (size_t i = snapshot->calls.count; i > 0; i--) {
        struct torch_item undone = snapshot->calls.items[i - 1];
        uint64_t *bytes = &writer->reserved_bytes[undone.device];

        if (undone.action == TORCH_SEGMENT_ALLOC || undone.action == TORCH_SEGMENT_FREE)
            undone.action =
                undone.action == TORCH_SEGMENT_FREE ? TORCH_SEGMENT_ALLOC : TORCH_SEGMENT_FREE;
        *bytes = reserved_after(*bytes, &undone);
    }
}

/* Where the block ends, given that the next one begins at `limit`. */
static uint64_t end_of(const struct torch_item *block, const struct torch_item *segment,
                       uint64_t limit)
{
    uint64_t end = block->address + divide_up(block->bytes, BLOCK_MULTIPLE) * BLOCK_MULTIPLE;

    if (block->block_bytes > 0)
        return block->address + block->block_bytes;
    return segment->bytes > SMALL_SEGMENT_BYTES && excess_u64(limit, end) <= UNSPLIT_BYTES ? limit
                                                                                           : end;
}

/* `next_block` moves past the blocks that are in the segment. */
static bool emit_segment(struct writer *writer, const struct torch_item *segment,
                         size_t *next_block, struct rtfit_error *error)
{
    const struct torch_items *blocks = &writer->snapshot->blocks;
    uint64_t limit = segment->address + segment->bytes;

    if (!emit(writer, ALLOCATION_POOL_FOUND, segment, error))
        return false;
    for (; *next_block < blocks->count; ++*next_block) {
        struct torch_item block = blocks->items[*next_block];

        if (block.device != segment->device || block.address < segment->address ||
            block.address + block.bytes > limit)
            break;
        struct torch_item hole = {.device = segment->device,
                                  .address = end_of(&block, segment, limit),
                                  .stream = segment->stream};

        hole.bytes = excess_u64(limit, hole.address);
        block.stream = segment->stream;
        if ((hole.bytes > 0 && !emit(writer, ALLOCATION_HOLE_FOUND, &hole, error)) ||
            !emit(writer, ALLOCATION_FOUND, &block, error))
            return false;
        limit = block.address;
    }
    return true;
}

static bool emit_start(struct writer *writer, struct rtfit_error *error)
{
    const struct torch_snapshot *snapshot = writer->snapshot;
    size_t next_block = 0;

    if (snapshot->has_expandable_segments) {
        for (size_t i = 0; i < snapshot->blocks.count; i++) {
            if (!emit(writer, ALLOCATION_MADE, &snapshot->blocks.items[i], error))
                return false;
        }
        return true;
    }
    for (size_t i = 0; i < snapshot->segments.count; i++) {
        if (!emit_segment(writer, &snapshot->segments.items[i], &next_block, error))
            return false;
    }
    return next_block == snapshot->blocks.count ||
           FAIL(error, "its trace and its segments contradict each other: a block that was live "
                       "before the trace is in no segment, or overlaps another");
}

static bool emit_calls(struct writer *writer, struct rtfit_error *error)
{
    static const enum allocation_action events[] = {
        [TORCH_ALLOC] = ALLOCATION_MADE,
        [TORCH_FREE] = ALLOCATION_FREED,
        [TORCH_SEGMENT_FREE] = ALLOCATION_TRIMMED,
        [TORCH_OUT_OF_MEMORY] = ALLOCATION_REFUSED,
    };
    const struct torch_items *calls = &writer->snapshot->calls;

    for (size_t i = 0; i < calls->count; i++) {
        const struct torch_item *call = &calls->items[i];
        uint64_t *bytes = &writer->reserved_bytes[call->device];

        writer->time_ns = (call->time_us - calls->items[0].time_us) * NS_PER_US;
        *bytes = reserved_after(*bytes, call);
        if (events[call->action] && !emit(writer, events[call->action], call, error))
            return false;
    }
    return true;
}

static bool add_remarks(const struct torch_snapshot *snapshot, struct recording *recording,
                        struct rtfit_error *error)
{
    const struct {
        bool applies;
        struct memory_gap gap;
    } remarks[] = {
        {snapshot->calls.count == 0,
         {NOT_RECORDED, "the snapshot has no trace, so no earlier peak is known; call "
                        "torch.cuda.memory._record_memory_history() first"}},
        {snapshot->calls.count > 0 && snapshot->segments.count > 0,
         {0, "the trace begins in mid-run, and says nothing of an earlier peak"}},
        {snapshot->has_expandable_segments,
         {0, "it uses expandable segments, which no model describes; rely on the recorded figure"}},
        {snapshot->has_private_pools,
         {0, "it has private pools (CUDA graphs), which a replay treats as the common one"}},
        {snapshot->has_settings,
         {0, "it ran with PYTORCH_CUDA_ALLOC_CONF set, which a replay does not follow"}},
    };

    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        if (remarks[i].applies && !recording_add_gap(recording, &remarks[i].gap, error))
            return false;
    }
    return true;
}

static bool write_run(const struct pickle *pickle, struct torch_snapshot *snapshot,
                      struct recording *recording, struct rtfit_error *error)
{
    struct writer writer = {snapshot, {pickle, recording}};

    count_initial_bytes(&writer);
    bool ok = torch_snapshot_rewind(snapshot, error) &&
              allocation_file_begin(recording, API_PYTORCH, error) && emit_start(&writer, error) &&
              emit_calls(&writer, error) && add_remarks(snapshot, recording, error) &&
              allocation_file_commit(recording, error);

    free(writer.sites.known.entries);
    return ok;
}

static bool read_file(struct file_contents *contents, const struct import_options *options,
                      struct recording *recording, struct rtfit_error *error)
{
    struct torch_snapshot snapshot = {0};
    struct pickle pickle;
    bool ok = pickle_load(contents, &pickle, error) &&
              torch_snapshot_read(&pickle, &snapshot, error) &&
              write_run(&pickle, &snapshot, recording, error);

    (void)options;
    torch_snapshot_release(&snapshot);
    pickle_release(&pickle);
    return ok || FAIL_AT(error, "%s", recording_name(recording));
}

const struct importer torch_snapshot_importer = {"a PyTorch memory snapshot", false,
                                                 pickle_recognises, read_file};
