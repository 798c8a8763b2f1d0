#include "target/trace/host_timeline.h"

#include <stdlib.h>
#include <string.h>

struct host_edge {
    uint64_t time_ns;
    bool begins;
    struct page_counts counts;
};

static bool add_edge(struct host_timeline *timeline, uint64_t time_ns, bool begins,
                     const struct page_counts *counts, struct rtfit_error *error)
{
    struct host_edge edge = {time_ns, begins, *counts};

    return ARRAY_PUSH(&timeline->edges, edge, error);
}

bool host_timeline_add(struct host_timeline *timeline, uint64_t from_ns, uint64_t to_ns,
                       const struct page_counts *counts, struct rtfit_error *error)
{
    return add_edge(timeline, from_ns, true, counts, error) &&
           add_edge(timeline, max_u64(from_ns, to_ns), false, counts, error);
}

bool host_timeline_bequeath(struct host_timeline *timeline, uint64_t from_ns, uint64_t bytes,
                            struct rtfit_error *error)
{
    struct page_counts counts = {.bytes[PAGES_HEAP] = bytes};

    timeline->bequeathed.bytes[PAGES_HEAP] += bytes;
    timeline->bequeathed_ns = max_u64(timeline->bequeathed_ns, from_ns);
    return bytes == 0 || add_edge(timeline, from_ns, true, &counts, error);
}

void host_timeline_see_dma_bufs(struct host_timeline *timeline, uint64_t open_bytes)
{
    timeline->open_bytes = open_bytes;
    timeline->peak_open_bytes = max_u64(timeline->peak_open_bytes, open_bytes);
}

bool host_timeline_census(struct host_timeline *timeline, uint64_t time_ns,
                          const struct page_counts *common, struct rtfit_error *error)
{
    struct page_counts larger = timeline->common;

    larger.bytes[PAGES_DMA_BUF] +=
        excess_u64(timeline->peak_open_bytes, timeline->census_open_bytes);
    for (size_t i = 0; i < PAGE_CLASS_COUNT; i++)
        larger.bytes[i] = max_u64(larger.bytes[i], common->bytes[i]);
    if (!host_timeline_add(timeline, timeline->census_ns, time_ns, &larger, error) ||
        !add_edge(timeline, max_u64(time_ns, timeline->bequeathed_ns), false, &timeline->bequeathed,
                  error))
        return false;
    timeline->common = *common;
    timeline->census_ns = time_ns;
    timeline->census_open_bytes = timeline->open_bytes;
    timeline->peak_open_bytes = timeline->open_bytes;
    timeline->bequeathed = (struct page_counts){0};
    return true;
}

static int compare_edges(const void *left, const void *right)
{
    const struct host_edge *a = left;
    const struct host_edge *b = right;

    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static bool write_row(uint64_t time_ns, const uint64_t *bytes, struct recording *recording,
                      struct rtfit_error *error)
{
    struct host_memory row = {
        .time_ns = time_ns,
        .heap_bytes = bytes[PAGES_HEAP],
        .stack_bytes = bytes[PAGES_STACK],
        .library_bytes = bytes[PAGES_LIBRARY],
        .shared_bytes = bytes[PAGES_SHARED],
        .dma_buf_bytes = bytes[PAGES_DMA_BUF],
        .other_bytes = bytes[PAGES_OTHER],
        .traced_bytes = bytes[PAGES_TRACED],
    };

    return recording_add_host_memory(recording, &row, error);
}

bool host_timeline_write(struct host_timeline *timeline, uint64_t end_ns,
                         struct recording *recording, struct rtfit_error *error)
{
    struct page_counts total = {0};
    struct page_counts written = {0};

    if (!host_timeline_census(timeline, end_ns, &(struct page_counts){0}, error))
        return false;
    struct host_edge *edges = timeline->edges.items;

    qsort(edges, timeline->edges.count, sizeof(*edges), compare_edges);
    /* The last edge only brings the total back to nothing. */
    for (size_t at = 0; at + 1 < timeline->edges.count; at++) {
        /* Among edges of one time a total may pass below zero, and it comes back. */
        for (size_t i = 0; i < PAGE_CLASS_COUNT; i++)
            total.bytes[i] +=
                edges[at].begins ? edges[at].counts.bytes[i] : -edges[at].counts.bytes[i];
        if (edges[at + 1].time_ns == edges[at].time_ns ||
            memcmp(&total, &written, sizeof(total)) == 0)
            continue;
        if (!write_row(edges[at].time_ns, total.bytes, recording, error))
            return false;
        written = total;
    }
    return true;
}

void host_timeline_free(struct host_timeline *timeline)
{
    free(timeline->edges.items);
}
