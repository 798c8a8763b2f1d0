/* A tree's host memory over time, as a sum of parts that each last for a span. */
#ifndef TARGET_TRACE_HOST_TIMELINE_H
#define TARGET_TRACE_HOST_TIMELINE_H

#include "base/array.h"
#include "recording/memory.h"
#include "target/trace/smaps.h"

/* Zero is empty. Times are since the run began. */
struct host_timeline {
    ARRAY_OF(struct host_edge) edges;
    /* What the processes had in common at the last census. */
    struct page_counts common;
    uint64_t census_ns;
    /* The dma-bufs that were open: at the latest glance, at that census, and the most since. */
    uint64_t open_bytes;
    uint64_t census_open_bytes;
    uint64_t peak_open_bytes;
    /* What ended processes may have left with others, which the next census will show. */
    struct page_counts bequeathed;
    uint64_t bequeathed_ns;
};

bool host_timeline_add(struct host_timeline *timeline, uint64_t from_ns, uint64_t to_ns,
                       const struct page_counts *counts, struct rtfit_error *error);
/* Counts `bytes` of heap from `from_ns` to the next census. */
bool host_timeline_bequeath(struct host_timeline *timeline, uint64_t from_ns, uint64_t bytes,
                            struct rtfit_error *error);
void host_timeline_see_dma_bufs(struct host_timeline *timeline, uint64_t open_bytes);
/* Between two censuses, each class counts at the larger of its two figures. */
bool host_timeline_census(struct host_timeline *timeline, uint64_t time_ns,
                          const struct page_counts *common, struct rtfit_error *error);

/* Ends what is open at `end_ns`, and writes a row for each change. */
bool host_timeline_write(struct host_timeline *timeline, uint64_t end_ns,
                         struct recording *recording, struct rtfit_error *error);
void host_timeline_free(struct host_timeline *timeline);

#endif
