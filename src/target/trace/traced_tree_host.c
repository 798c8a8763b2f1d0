/* The half of traced_tree.h that follows host memory. */
#include "base/text.h"
#include "target/trace/traced_tree.h"

static uint64_t time_of(const struct traced_tree *tree, const struct trace_message *message)
{
    return excess_u64(message->record.time_ns, tree->start_ns);
}

/* /proc is read before the ring, so a reading may be of a program that has since ended. */
static bool is_stale(const struct traced_tree *tree, const struct traced_process *process,
                     const struct trace_message *message)
{
    const struct host_history *history = &process->history;

    if (history->readings.count == 0)
        return process->exited || time_of(tree, message) < process->ended_ns;
    return time_of(tree, message) < history->readings.items[history->readings.count - 1].time_ns;
}

static struct host_reading take_reading(const struct traced_tree *tree,
                                        struct traced_process *process,
                                        const struct trace_message *message,
                                        const struct trace_process *reported)
{
    struct backing_map *backing = &process->ledger.backing;
    struct host_reading reading = {
        .time_ns = time_of(tree, message),
        .usage = reported->usage,
        .peak_backed_bytes = backing->peak_in_heap_bytes,
        .faulted_bytes = process->forked_from ? reported->faulted_bytes : 0,
    };

    backing->peak_in_heap_bytes = backing->in_heap_bytes;
    return reading;
}

bool traced_tree_read_usage(struct traced_tree *tree, struct traced_process *process,
                            const struct trace_message *message, struct rtfit_error *error)
{
    struct host_history *history = &process->history;
    struct trace_process reported;

    memcpy(&reported, message->payload, sizeof(reported));
    if (!tree->samples_host)
        return true;
    if (!process->alive) {
        process->alive = true;
        text_copy(process->coverage.name, PROCESS_NAME_BYTES, reported.name);
    }
    if (reported.usage.peak_bytes == 0)
        return gaps_add(&tree->gaps, error,
                        "%s could not read its own /proc status, so a brief peak of host memory "
                        "may be missing",
                        process->coverage.name);
    struct host_reading reading = take_reading(tree, process, message, &reported);

    if (history->readings.count == 0)
        return host_history_begin(history, &reading, process->forked_from != 0, error);
    reading.time_ns =
        max_u64(reading.time_ns, history->readings.items[history->readings.count - 1].time_ns + 1);
    return host_history_read(history, &reading, error);
}

static bool add_mappings(struct traced_tree *tree, const struct trace_message *message,
                         struct rtfit_error *error)
{
    size_t count = message->record.payload_bytes / sizeof(struct host_mapping);

    if (!ARRAY_RESERVE(&tree->mappings, tree->mappings.count + count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        memcpy(&tree->mappings.items[tree->mappings.count++],
               message->payload + i * sizeof(struct host_mapping), sizeof(struct host_mapping));
    }
    return true;
}

/* Moves `bytes` of a class to the traced column. */
static void move_to_traced(struct page_counts *counts, size_t class, uint64_t bytes)
{
    bytes = min_u64(bytes, counts->bytes[class]);
    counts->bytes[class] -= bytes;
    counts->bytes[PAGES_TRACED] += bytes;
}

static bool count_process(struct traced_tree *tree, struct traced_process *process,
                          const struct trace_message *message, struct rtfit_error *error)
{
    struct page_counts traced = {0};
    struct process_pages pages;

    memcpy(&pages, message->payload, sizeof(pages));
    struct host_baseline counted = {pages.process.usage, pages.own, pages.inherited_bytes};

    if (!backing_map_count(&process->ledger.backing, tree->mappings.items, tree->mappings.count,
                           &traced, &counted.untouched_bytes, error))
        return false;
    for (size_t class = 0; class < PAGES_TRACED; class ++) {
        if (class == PAGES_SHARED || class == PAGES_DMA_BUF)
            tree->traced_common.bytes[class] += traced.bytes[class];
        else
            move_to_traced(&counted.own, class, traced.bytes[class]);
        counted.traced_bytes += traced.bytes[class];
    }
    struct host_reading reading = take_reading(tree, process, message, &pages.process);

    return host_history_census(&process->history, &reading, &counted, &tree->timeline, error);
}

static bool count_common(struct traced_tree *tree, const struct trace_message *message,
                         struct rtfit_error *error)
{
    struct page_counts common;

    memcpy(&common, message->payload, sizeof(common));
    for (size_t class = 0; class < PAGES_TRACED; class ++)
        move_to_traced(&common, class, tree->traced_common.bytes[class]);
    tree->traced_common = (struct page_counts){0};
    return host_timeline_census(&tree->timeline, time_of(tree, message), &common, error);
}

bool traced_tree_follow_host(struct traced_tree *tree, struct traced_process *process,
                             const struct trace_message *message, struct rtfit_error *error)
{
    if (message->record.type == TRACE_HOST_DMA_BUFS) {
        host_timeline_see_dma_bufs(&tree->timeline, message->record.bytes);
        return true;
    }
    if (message->record.type == TRACE_HOST_MAPPINGS)
        return add_mappings(tree, message, error);
    if (message->record.type == TRACE_HOST_TREE)
        return count_common(tree, message, error);
    bool ok = true;

    if (!is_stale(tree, process, message)) {
        ok = message->record.type == TRACE_HOST_USAGE
                 ? traced_tree_read_usage(tree, process, message, error)
                 : count_process(tree, process, message, error);
    }
    tree->mappings.count = 0;
    return ok;
}
