/* Where the pages of a process's traced allocations lie in its own address space. */
#ifndef TARGET_TRACE_BACKING_MAP_H
#define TARGET_TRACE_BACKING_MAP_H

#include "base/map.h"
#include "target/trace/census.h"
#include "target/trace/channel.h"

/* Zero is empty. */
struct backing_map {
    ARRAY_OF(struct backing) backings;
    /* From an allocation's api and address to its place in `backings`. */
    struct map index;
    /* The size of those that are known to be ordinary memory: now, and the most since cleared. */
    uint64_t in_heap_bytes;
    uint64_t peak_in_heap_bytes;
};

/* Takes a TRACE_MADE, a TRACE_BACKED or a TRACE_UNBACKED. */
bool backing_map_apply(struct backing_map *map, const struct trace_record *record,
                       struct rtfit_error *error);
bool backing_map_remove(struct backing_map *map, struct map_key allocation,
                        struct rtfit_error *error);

/*
 * Adds to `traced`, by class, the pages of these sorted mappings that certainly are allocations'.
 * Sets *untouched_bytes to the rest of the allocations that lie in them.
 */
bool backing_map_count(const struct backing_map *map, const struct host_mapping *mappings,
                       size_t count, struct page_counts *traced, uint64_t *untouched_bytes,
                       struct rtfit_error *error);

/* Leaves it empty. */
void backing_map_free(struct backing_map *map);

#endif
