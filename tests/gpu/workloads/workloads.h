/* The kernels of kernels/, each with its launch and a CPU reference. */
#ifndef WORKLOADS_WORKLOADS_H
#define WORKLOADS_WORKLOADS_H

#include <stddef.h>
#include <stdint.h>

/* Enough for the real GPU's vector addition. */
#define BUFFER_WORDS 50000

union buffer {
    uint32_t words[BUFFER_WORDS];
    float reals[BUFFER_WORDS];
    uint8_t bytes[4 * BUFFER_WORDS];
    int16_t shorts[2 * BUFFER_WORDS];
    uint64_t longs[BUFFER_WORDS / 2];
    double doubles[BUFFER_WORDS / 2];
};

/* Reals are small whole numbers, so that sums are exact in any order. */
enum input {
    INPUT_WORDS,
    INPUT_REALS,
};

struct problem {
    union buffer a, b, out;
    unsigned n;
    unsigned threads;
};

struct workload {
    const char *kernel;
    /* Fills in `out`, which starts as zeros. The kernel's must then be the same, bit for bit. */
    void (*reference)(struct problem *p);
    enum input input;
    unsigned n;
    unsigned grid[2];
    unsigned block[2];
    unsigned shared_bytes;
};

/* Each ends with an empty row. */
extern const struct workload numeric_workloads[], memory_workloads[], control_workloads[],
    cooperative_workloads[];

#endif
