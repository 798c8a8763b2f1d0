/* From the pickle's dicts to segments, blocks and calls. */
#include "import/torch.h"

#include <stdlib.h>

/* 256 TiB. An address is below 2^63, so adding a size to one cannot overflow. */
#define MAX_BYTES (INT64_C(1) << 48)

struct reader {
    const struct pickle *pickle;
    struct torch_snapshot *snapshot;
    /* A real item is a value of its own. This stops a small file that repeats one list at length.
     */
    size_t items_left;
};

static const struct {
    const char *name;
    enum torch_action action;
} actions[] = {
    {"alloc", TORCH_ALLOC},
    {"free_requested", TORCH_IGNORED},
    {"free_completed", TORCH_FREE},
    {"free", TORCH_FREE},
    {"segment_alloc", TORCH_SEGMENT_ALLOC},
    {"segment_map", TORCH_SEGMENT_ALLOC},
    {"segment_free", TORCH_SEGMENT_FREE},
    {"segment_unmap", TORCH_SEGMENT_FREE},
    {"oom", TORCH_OUT_OF_MEMORY},
    {"snapshot", TORCH_IGNORED},
    {"annotate", TORCH_IGNORED},
};

static const struct pickle_value *get(const struct reader *reader, const struct pickle_value *dict,
                                      const char *key)
{
    return pickle_get(reader->pickle, dict, key);
}

static bool is_nonzero(const struct pickle_value *value)
{
    return value && value->kind == PICKLE_INTEGER && value->integer != 0;
}

static bool read_number(const struct reader *reader, const struct pickle_value *dict,
                        const char *key, int64_t most, uint64_t *number, struct rtfit_error *error)
{
    const struct pickle_value *value = get(reader, dict, key);

    if (!value || value->kind != PICKLE_INTEGER || value->integer < 0 || value->integer > most)
        return FAIL(error, "'%s' is %s", key, value ? "not a number in range" : "missing");
    *number = (uint64_t)value->integer;
    return true;
}

/* For the keys that older versions of PyTorch do not write. */
static bool read_optional(const struct reader *reader, const struct pickle_value *dict,
                          const char *key, int64_t most, uint64_t *number,
                          struct rtfit_error *error)
{
    return !get(reader, dict, key) || read_number(reader, dict, key, most, number, error);
}

static bool read_list(const struct pickle_value *value, const char *name, struct rtfit_error *error)
{
    return (value && value->kind == PICKLE_LIST) || FAIL(error, "%s is not a list", name);
}

static bool spend_item(struct reader *reader, struct rtfit_error *error)
{
    return reader->items_left-- > 0 || FAIL(error, "the same entries are repeated over and over");
}

static bool read_blocks(struct reader *reader, const struct pickle_value *list,
                        const struct torch_item *segment, struct rtfit_error *error)
{
    uint64_t offset = 0;

    for (size_t i = 0; i < pickle_length(list); i++) {
        const struct pickle_value *dict = pickle_item(reader->pickle, list, i);
        struct torch_item block = {TORCH_ALLOC, segment->device, segment->address + offset,
                                   .stream = segment->stream,
                                   .frames = get(reader, dict, "frames")};

        if (!spend_item(reader, error) ||
            !read_number(reader, dict, "size", MAX_BYTES, &block.block_bytes, error))
            return false;
        block.bytes = block.block_bytes;
        offset += block.block_bytes;
        if (offset > segment->bytes)
            return FAIL(error, "its blocks are larger than it is");
        if (pickle_equals(get(reader, dict, "state"), "inactive"))
            continue;
        if (!read_optional(reader, dict, "requested_size", (int64_t)block.block_bytes, &block.bytes,
                           error) ||
            !ARRAY_PUSH(&reader->snapshot->blocks, block, error))
            return false;
    }
    return true;
}

static bool read_segment(struct reader *reader, const struct pickle_value *dict,
                         struct rtfit_error *error)
{
    struct torch_snapshot *snapshot = reader->snapshot;
    const struct pickle_value *pool = get(reader, dict, "segment_pool_id");
    const struct pickle_value *blocks = get(reader, dict, "blocks");
    struct torch_item segment = {TORCH_SEGMENT_ALLOC};
    uint64_t device = 0;

    if (!spend_item(reader, error) ||
        !read_number(reader, dict, "address", INT64_MAX, &segment.address, error) ||
        !read_number(reader, dict, "total_size", MAX_BYTES, &segment.bytes, error) ||
        !read_optional(reader, dict, "stream", INT64_MAX, &segment.stream, error) ||
        !read_optional(reader, dict, "device", TORCH_MAX_DEVICES - 1, &device, error))
        return false;
    segment.device = (uint32_t)device;
    snapshot->has_expandable_segments |= is_nonzero(get(reader, dict, "is_expandable"));
    snapshot->has_private_pools |= is_nonzero(pickle_item(reader->pickle, pool, 0)) ||
                                   is_nonzero(pickle_item(reader->pickle, pool, 1));
    return read_list(blocks, "'blocks'", error) && read_blocks(reader, blocks, &segment, error) &&
           ARRAY_PUSH(&snapshot->segments, segment, error);
}

static bool read_action(const struct pickle_value *name, enum torch_action *action,
                        struct rtfit_error *error)
{
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        *action = actions[i].action;
        if (pickle_equals(name, actions[i].name))
            return true;
    }
    return FAIL(error, "its 'action' is none that this rtfit knows");
}

static bool read_call(struct reader *reader, const struct pickle_value *dict,
                      struct torch_item *call, struct rtfit_error *error)
{
    const struct pickle_value *action = get(reader, dict, "action");

    if (!spend_item(reader, error) || !read_action(action, &call->action, error))
        return false;
    if (call->action == TORCH_IGNORED)
        return true;
    reader->snapshot->has_expandable_segments |=
        pickle_equals(action, "segment_map") || pickle_equals(action, "segment_unmap");
    call->frames = get(reader, dict, "frames");
    return (call->action == TORCH_OUT_OF_MEMORY ||
            read_number(reader, dict, "addr", INT64_MAX, &call->address, error)) &&
           read_number(reader, dict, "size", MAX_BYTES, &call->bytes, error) &&
           read_optional(reader, dict, "stream", INT64_MAX, &call->stream, error) &&
           read_optional(reader, dict, "time_us", INT64_MAX / 1000, &call->time_us, error);
}

/* Times never go back within a trace, so that sorting by them keeps its order. */
static bool read_trace(struct reader *reader, const struct pickle_value *trace, uint32_t device,
                       struct rtfit_error *error)
{
    uint64_t time_us = 0;

    if (!read_list(trace, "a device's trace", error))
        return false;
    for (size_t i = 0; i < pickle_length(trace); i++) {
        struct torch_item call = {.device = device, .sequence = i};

        if (!read_call(reader, pickle_item(reader->pickle, trace, i), &call, error))
            return FAIL_AT(error, "entry %zu of device %u's trace", i, device);
        time_us = max_u64(time_us, call.time_us);
        call.time_us = time_us;
        if (call.action != TORCH_IGNORED && !ARRAY_PUSH(&reader->snapshot->calls, call, error))
            return false;
    }
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct torch_item *a = left;
    const struct torch_item *b = right;

    if (a->time_us != b->time_us)
        return a->time_us < b->time_us ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->device > b->device) - (a->device < b->device);
}

static bool read_traces(struct reader *reader, const struct pickle_value *traces,
                        struct rtfit_error *error)
{
    struct torch_items *calls = &reader->snapshot->calls;

    if (traces && !read_list(traces, "'device_traces'", error))
        return false;
    if (pickle_length(traces) > TORCH_MAX_DEVICES)
        return FAIL(error, "a snapshot can have %d devices at most", TORCH_MAX_DEVICES);
    for (uint32_t device = 0; device < pickle_length(traces); device++) {
        if (!read_trace(reader, pickle_item(reader->pickle, traces, device), device, error))
            return false;
    }
    if (calls->count > 0 && pickle_length(traces) > 1)
        qsort(calls->items, calls->count, sizeof(*calls->items), earliest_first);
    return true;
}

bool torch_snapshot_read(const struct pickle *pickle, struct torch_snapshot *snapshot,
                         struct rtfit_error *error)
{
    struct reader reader = {pickle, snapshot, pickle->values.count};
    const struct pickle_value *segments = get(&reader, pickle->root, "segments");
    const struct pickle_value *settings =
        get(&reader, get(&reader, pickle->root, "allocator_settings"), "PYTORCH_CUDA_ALLOC_CONF");

    *snapshot = (struct torch_snapshot){.has_settings = settings && settings->count > 0};
    if (!segments)
        return FAIL(error, "it is a pickle, but has no 'segments'; write a snapshot with "
                           "torch.cuda.memory._dump_snapshot()");
    if (!read_list(segments, "'segments'", error))
        return false;
    for (size_t i = 0; i < pickle_length(segments); i++) {
        if (!read_segment(&reader, pickle_item(pickle, segments, i), error))
            return FAIL_AT(error, "segment %zu", i);
    }
    return read_traces(&reader, get(&reader, pickle->root, "device_traces"), error);
}

void torch_snapshot_release(struct torch_snapshot *snapshot)
{
    free(snapshot->segments.items);
    free(snapshot->blocks.items);
    free(snapshot->calls.items);
    *snapshot = (struct torch_snapshot){0};
}
