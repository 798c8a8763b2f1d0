/* Traces of global accesses from three sources, in one form that can be compared across runs. */
#ifndef WORKLOADS_ACCESSES_H
#define WORKLOADS_ACCESSES_H

#include <stdint.h>

#include "base/array.h"

/* Where a run had its three buffers. Addresses are kept as offsets into them. */
struct buffers {
    uint64_t starts[3];
};

struct access {
    char kernel[32];
    unsigned block[3];
    unsigned warp;
    uint32_t mask;
    unsigned offset;
    uint64_t addresses[32];
    /* Its place in the source, which keeps accesses in order. */
    size_t sequence;
};

struct trace {
    ARRAY_OF(struct access) accesses;
    /* Only from a .traceg file. */
    size_t warps;
    size_t instructions;
};

/* From what gpu-workloads printed. */
struct buffers buffers_in(const char *output);

struct trace read_executor_trace(const char *path, const struct buffers *buffers);
struct trace read_tool_trace(const char *path, const struct buffers *buffers);
/* Accel-Sim's format, for vector_add. */
struct trace read_traceg(const char *path, const struct buffers *buffers);

/*
 * Each warp must make the same accesses, and those of one mask in the same order. The sides of a
 * branch may take turns differently. Frees both.
 */
void assert_same_trace(struct trace *got, struct trace *expected);

#endif
