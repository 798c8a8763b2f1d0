#include "inject/gpu-runtime/cache_layout.h"

static bool take(uint64_t count, size_t item_bytes, size_t *left)
{
    if (count > *left / item_bytes)
        return false;
    *left -= count * item_bytes;
    return true;
}

bool cache_lay_out(const struct file_contents *file, struct rtfit_rewrite_info *info)
{
    const struct cache_header *header = (const struct cache_header *)file->bytes;
    size_t left = file->size;

    if (!take(1, sizeof(*header), &left) ||
        !take(header->slot_count, sizeof(*info->slots), &left) ||
        !take(header->outcome_count, sizeof(*info->outcomes), &left) ||
        !take(header->probe_count, sizeof(*info->probes), &left) || left != header->image_bytes)
        return false;
    info->slots = (const void *)(header + 1);
    info->slot_count = header->slot_count;
    info->outcomes = (const void *)(info->slots + info->slot_count);
    info->outcome_count = header->outcome_count;
    info->probes = (const void *)(info->outcomes + info->outcome_count);
    info->probe_count = header->probe_count;
    info->image = info->probes + info->probe_count;
    info->image_bytes = header->image_bytes;
    info->counter_count = header->counter_count;
    return true;
}
