#include "target/trace/backing_map.h"

struct backing {
    struct map_key allocation;
    uint64_t allocation_bytes;
    /* Both 0 while the place is unknown. */
    uint64_t start;
    uint64_t bytes;
    bool in_heap;
};

static void place(struct backing_map *map, struct backing *backing, uint64_t start, uint64_t bytes)
{
    map->in_heap_bytes -= backing->in_heap ? backing->bytes : 0;
    backing->start = start;
    backing->bytes = min_u64(bytes, backing->allocation_bytes);
    map->in_heap_bytes += backing->in_heap ? backing->bytes : 0;
    map->peak_in_heap_bytes = max_u64(map->peak_in_heap_bytes, map->in_heap_bytes);
}

static bool add(struct backing_map *map, const struct trace_record *made, struct rtfit_error *error)
{
    struct backing backing = {
        {made->api, made->address}, made->bytes, .in_heap = made->flags & TRACE_IN_HEAP};

    /* Registered memory and the heap are counted as host memory and nowhere else. */
    if (made->kind == MEMORY_REGISTERED || made->kind == MEMORY_HEAP ||
        made->bytes < TRACE_SMALLEST_BACKING || (!made->flags && made->api != API_VULKAN))
        return true;
    if (made->flags & TRACE_ADDRESSABLE)
        place(map, &backing, made->address, made->bytes);
    return ARRAY_PUSH(&map->backings, backing, error) &&
           map_put(&map->index, backing.allocation, map->backings.count - 1, error);
}

/* Buffers of one size may be taken for each other, which leaves the total as it is. */
static struct backing *find_waiting(const struct backing_map *map, uint64_t bytes)
{
    for (size_t i = 0; i < map->backings.count; i++) {
        struct backing *backing = &map->backings.items[i];

        if (backing->in_heap && !backing->start &&
            bytes - backing->allocation_bytes < TRACE_SMALLEST_BACKING)
            return backing;
    }
    return NULL;
}

static struct backing *find(const struct backing_map *map, struct map_key allocation)
{
    size_t index = map_get(&map->index, allocation);

    return index == MAP_ABSENT ? NULL : &map->backings.items[index];
}

bool backing_map_apply(struct backing_map *map, const struct trace_record *record,
                       struct rtfit_error *error)
{
    if (record->type == TRACE_MADE)
        return add(map, record, error);
    struct backing *backing = record->owner
                                  ? find(map, (struct map_key){record->api, record->owner})
                                  : find_waiting(map, record->bytes);

    /* Pages in the heap stay where they are, whether or not the program maps them. */
    if (!backing || (backing->in_heap && backing->start))
        return true;
    place(map, backing, 0, 0);
    backing->in_heap = record->flags & TRACE_IN_HEAP;
    if (record->type == TRACE_BACKED)
        place(map, backing, record->address, record->bytes);
    return true;
}

bool backing_map_remove(struct backing_map *map, struct map_key allocation,
                        struct rtfit_error *error)
{
    size_t index = map_take(&map->index, allocation);

    if (index == MAP_ABSENT)
        return true;
    struct backing *backing = &map->backings.items[index];

    place(map, backing, 0, 0);
    *backing = map->backings.items[--map->backings.count];
    return index == map->backings.count || map_put(&map->index, backing->allocation, index, error);
}

static size_t first_ending_after(const struct host_mapping *mappings, size_t count,
                                 uint64_t address)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (mappings[middle].end <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* smaps does not say which of a mapping's pages are resident, so the rest is taken to be first. */
static uint64_t certainly_traced_bytes(const struct host_mapping *mapping, uint64_t covered_bytes)
{
    uint64_t rest_bytes = excess_u64(mapping->end - mapping->start, covered_bytes);

    return scale_u64(excess_u64(mapping->resident_bytes, rest_bytes), mapping->counted_bytes,
                     max_u64(mapping->resident_bytes, 1));
}

bool backing_map_count(const struct backing_map *map, const struct host_mapping *mappings,
                       size_t count, struct page_counts *traced, uint64_t *untouched_bytes,
                       struct rtfit_error *error)
{
    uint64_t *covered_bytes = calloc(count + 1, sizeof(*covered_bytes));

    if (!covered_bytes)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < map->backings.count; i++) {
        uint64_t start = map->backings.items[i].start;
        uint64_t end = start + map->backings.items[i].bytes;

        for (size_t at = first_ending_after(mappings, count, start);
             at < count && mappings[at].start < end; at++)
            covered_bytes[at] +=
                min_u64(end, mappings[at].end) - max_u64(start, mappings[at].start);
    }
    *untouched_bytes = 0;
    for (size_t at = 0; at < count; at++) {
        if (covered_bytes[at] == 0 || mappings[at].class >= PAGE_CLASS_COUNT)
            continue;
        uint64_t bytes = certainly_traced_bytes(&mappings[at], covered_bytes[at]);

        traced->bytes[mappings[at].class] += bytes;
        *untouched_bytes += excess_u64(covered_bytes[at], bytes);
    }
    *untouched_bytes = min_u64(*untouched_bytes, map->in_heap_bytes);
    free(covered_bytes);
    return true;
}

void backing_map_free(struct backing_map *map)
{
    free(map->backings.items);
    free(map->index.entries);
    *map = (struct backing_map){0};
}
