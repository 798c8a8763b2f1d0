#include "target/trace/host_history.h"

bool host_history_begin(struct host_history *history, const struct host_reading *reading,
                        bool forked, struct rtfit_error *error)
{
    /* A program that is first seen late may already have had its peak. */
    const struct host_reading nothing = {.time_ns = excess_u64(reading->time_ns, 1)};

    if (forked) {
        history->baseline.usage = reading->usage;
        history->baseline.usage.page_table_bytes = 0;
    }
    return (forked || host_history_read(history, &nothing, error)) &&
           host_history_read(history, reading, error);
}

bool host_history_read(struct host_history *history, const struct host_reading *reading,
                       struct rtfit_error *error)
{
    return ARRAY_PUSH(&history->readings, *reading, error);
}

static struct trace_usage larger_usage(const struct trace_usage *a, const struct trace_usage *b)
{
    return (struct trace_usage){
        .anonymous_bytes = max_u64(a->anonymous_bytes, b->anonymous_bytes),
        .file_bytes = max_u64(a->file_bytes, b->file_bytes),
        .shared_bytes = max_u64(a->shared_bytes, b->shared_bytes),
        .page_table_bytes = max_u64(a->page_table_bytes, b->page_table_bytes),
    };
}

/* Takes what it can of *credit off `bytes`. */
static uint64_t spend(uint64_t bytes, uint64_t *credit)
{
    uint64_t spent = min_u64(bytes, *credit);

    *credit -= spent;
    return bytes - spent;
}

/* What the next census settles, for the readings before it. */
struct hindsight {
    /* The census counts these among the tree's common pages, back to the census before. */
    struct trace_usage common;
    /* Traced allocations that were still not resident then. */
    uint64_t untouched_bytes;
};

/* Memory that the process has given back since the baseline. */
static void subtract_shrinkage(struct page_counts *counts, const struct host_baseline *baseline,
                               uint64_t anonymous_bytes)
{
    uint64_t shrunk = excess_u64(baseline->usage.anonymous_bytes, anonymous_bytes);
    uint64_t *heap = &counts->bytes[PAGES_HEAP];

    counts->bytes[PAGES_TRACED] = spend(counts->bytes[PAGES_TRACED], &shrunk);
    /* A page in common with a parent or child stays with the other. */
    *heap -= min_u64(shrunk, excess_u64(*heap, baseline->inherited_bytes));
}

static struct page_counts most_between(const struct host_baseline *baseline,
                                       const struct host_reading *from,
                                       const struct host_reading *to, const struct hindsight *next)
{
    const struct trace_usage *base = &baseline->usage;
    struct trace_usage most = larger_usage(&from->usage, &to->usage);
    struct trace_usage common = larger_usage(base, &next->common);
    struct page_counts counts = baseline->own;
    uint64_t unseen_peak = to->usage.peak_bytes > from->usage.peak_bytes
                               ? excess_u64(to->usage.peak_bytes, usage_resident_bytes(&most))
                               : 0;
    /* Writing to an inherited page copies it, and leaves the resident size as it was. */
    uint64_t copied = excess_u64(min_u64(to->faulted_bytes, most.anonymous_bytes),
                                 excess_u64(counts.bytes[PAGES_HEAP] + counts.bytes[PAGES_STACK],
                                            baseline->inherited_bytes));
    uint64_t grown = max_u64(excess_u64(most.anonymous_bytes, base->anonymous_bytes), copied);
    /* Growth is put down to new traced allocations first, which are counted as events. */
    uint64_t credit =
        excess_u64(to->peak_backed_bytes, baseline->traced_bytes + next->untouched_bytes);
    uint64_t shared = spend(excess_u64(most.shared_bytes, base->shared_bytes), &credit);
    uint64_t credit_before = credit;

    subtract_shrinkage(&counts, baseline, most.anonymous_bytes);
    counts.bytes[PAGES_HEAP] += spend(grown + unseen_peak, &credit);
    counts.bytes[PAGES_TRACED] += credit_before - credit;
    counts.bytes[PAGES_SHARED] +=
        min_u64(shared, excess_u64(most.shared_bytes, common.shared_bytes));
    counts.bytes[PAGES_LIBRARY] += excess_u64(most.file_bytes, common.file_bytes);
    counts.bytes[PAGES_OTHER] += excess_u64(most.page_table_bytes, base->page_table_bytes);
    return counts;
}

static bool settle(struct host_history *history, const struct hindsight *next,
                   struct host_timeline *timeline, struct rtfit_error *error)
{
    const struct host_reading *readings = history->readings.items;

    for (size_t i = 1; i < history->readings.count; i++) {
        struct page_counts counts =
            most_between(&history->baseline, &readings[i - 1], &readings[i], next);

        if (!host_timeline_add(timeline, readings[i - 1].time_ns, readings[i].time_ns, &counts,
                               error))
            return false;
    }
    history->readings.count = 0;
    return true;
}

bool host_history_census(struct host_history *history, const struct host_reading *reading,
                         const struct host_baseline *counted, struct host_timeline *timeline,
                         struct rtfit_error *error)
{
    struct hindsight next = {counted->usage, counted->untouched_bytes};

    if (!host_history_read(history, reading, error) || !settle(history, &next, timeline, error))
        return false;
    history->baseline = *counted;
    return host_history_read(history, reading, error);
}

bool host_history_end(struct host_history *history, uint64_t time_ns, bool has_heir,
                      struct host_timeline *timeline, struct rtfit_error *error)
{
    const struct hindsight none = {0};
    bool ok = true;

    if (history->readings.count > 0) {
        struct host_reading last = history->readings.items[history->readings.count - 1];

        last.time_ns = max_u64(time_ns, last.time_ns + 1);
        uint64_t left_bytes =
            has_heir ? most_between(&history->baseline, &last, &last, &none).bytes[PAGES_HEAP]
                     : history->baseline.inherited_bytes;

        ok = host_history_read(history, &last, error) && settle(history, &none, timeline, error) &&
             host_timeline_bequeath(timeline, last.time_ns, left_bytes, error);
    }
    free(history->readings.items);
    *history = (struct host_history){0};
    return ok;
}
