/*
 * Memory over time, in a fixed number of columns however many calls there are. A column has the
 * most of any moment in it, so a buffer that lives for one call still shows.
 */
#ifndef MEMORY_TIMELINE_H
#define MEMORY_TIMELINE_H

#include "memory/footprint.h"

struct memory_column {
    /* Of the run that the footprint explains. Reserved is without the model's margin. */
    uint64_t requested_bytes;
    uint64_t reserved_bytes;
    /* Of whichever run had most. */
    uint64_t host_bytes;
};

struct memory_timeline {
    /* The trace has no times, so its length and its columns are counted in calls. */
    bool by_call;
    uint64_t length;
    uint64_t column_width;
    /* A figure is NOT_RECORDED where nothing is known of it. The owner frees them. */
    struct memory_column *columns;
    size_t column_count;
};

/* Each figure, to the larger of those that are recorded. */
void memory_column_raise(struct memory_column *column, struct memory_column to);

/* The footprint explains a run. Free the columns whether or not this succeeds. */
bool memory_timeline_make(const struct footprint *footprint, size_t max_columns,
                          struct memory_timeline *timeline, struct rtfit_error *error);

#endif
