/* Random sequences of calls, in waves that build up a working set and take it down again. */
#ifndef MEMORY_INFER_WORKLOAD_H
#define MEMORY_INFER_WORKLOAD_H

#include "memory/infer/lab.h"

enum size_pattern {
    /* Every order of size is as likely as any other. */
    SIZES_ANY,
    /* One to four times the smallest, so that holes often tie and blocks often fit exactly. */
    SIZES_MULTIPLES,
    /* A few sizes, again and again. */
    SIZES_FEW,
    /* Rising through the sequence, so that old holes are too small for new blocks. */
    SIZES_RISING,
    /* Rising after one of the highest, and each block followed by a tiny one that stays. */
    SIZES_PINNED,
};

struct workload {
    uint64_t seed;
    enum size_pattern pattern;
    uint64_t low_bytes;
    uint64_t high_bytes;
    /* No wave goes on once its blocks reach this. */
    uint64_t peak_bytes;
    uint64_t call_count;
};

/* Runs it in the lab, up to the cap. */
void workload_run(struct lab *lab, struct workload workload);

#endif
