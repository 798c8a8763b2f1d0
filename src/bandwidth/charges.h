/* What a gate charges for a command: the most that was recorded for its name and size. */
#ifndef BANDWIDTH_CHARGES_H
#define BANDWIDTH_CHARGES_H

#include "bandwidth/workload.h"

/* Gates store these. */
struct charge {
    uint64_t name_hash;
    uint64_t size;
    uint64_t bytes;
};

/* Sorted by name and size, with no two alike. Zero is empty; free items. */
struct charges {
    struct charge *items;
    size_t count;
    size_t capacity;
};

/* Adds the commands of every run, and fails where none was recorded. */
bool charges_add_workload(struct charges *charges, const struct workload *workload,
                          struct rtfit_error *error);

/* The charge of the largest single command: what passes a gate at the device's full speed. */
uint64_t charges_largest(const struct charge *charges, size_t count);

/*
 * Whether this command was recorded. If not, `bytes` is the largest charge of all, or where that
 * is more, a charge of the same name grown in proportion to the size.
 */
bool charges_find(const struct charge *charges, size_t count, uint64_t name_hash, uint64_t size,
                  uint64_t *bytes);

#endif
