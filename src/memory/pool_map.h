/* What lies where in the pools at one moment of a replay, in a size that does not grow with them.
 */
#ifndef MEMORY_POOL_MAP_H
#define MEMORY_POOL_MAP_H

#include "memory/replay.h"

#define POOL_MAP_CELLS 400
#define POOL_MAP_MAX_ROWS 16
/* With more pools in a row, their edges would hide them. */
#define POOL_MAP_MAX_EDGES 100

/* The pools of one size class in one kind of memory, of all processes, laid end to end. */
struct pool_row {
    /* The workload's index, and model_class_of's. */
    size_t group;
    size_t size_class;
    struct class_usage usage;
    /* The share of each cell that has each content. */
    float cells[POOL_MAP_CELLS][POOL_CONTENTS];
    /* Where the first pools end, as shares of the row. */
    float edges[POOL_MAP_MAX_EDGES];
};

/* Zero is empty. The owner frees the rows. */
struct pool_map {
    /* The largest first. */
    struct pool_row *rows;
    size_t row_count;
    /* Of rows beyond the most that are kept. */
    uint64_t left_out_bytes;
};

bool pool_map_make(const struct replay *replay, struct pool_map *map, struct rtfit_error *error);

#endif
