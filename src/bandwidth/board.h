/* A board file: what prediction needs to know of the hardware (docs/predict.md). */
#ifndef BANDWIDTH_BOARD_H
#define BANDWIDTH_BOARD_H

#include "bandwidth/budget.h"

#define BOARD_FORMAT_VERSION 1

/* Zero is a board that says nothing. */
struct board {
    /* 0 where it is not given. */
    uint64_t line_bytes;
    uint64_t contention_latency_ns;
    bool has_overhead;
    struct overhead overhead;
};

bool board_load(const char *path, struct board *board, struct rtfit_error *error);

#endif
