/* One launch's traffic, as the tool gathers and prints it. */
#ifndef GPU_TOOLS_TRAFFIC_H
#define GPU_TOOLS_TRAFFIC_H

#include "common.h"

/* An atomic is on both sides. */
struct amounts {
    uint64_t read_sectors;
    uint64_t read_bytes;
    uint64_t written_sectors;
    uint64_t written_bytes;
};

struct share {
    const struct rtfit_buffer *buffer;
    struct amounts amounts;
};

/* The warps that ran accesses of one opcode whose addresses are not known. */
struct uncounted {
    const char *opcode;
    uint64_t warps;
};

#define MOST_UNCOUNTED 32

struct traffic {
    struct amounts total;
    struct share *shares;
    size_t share_count;
    /* Outside every allocation, as __device__ variables are. */
    struct amounts elsewhere;
    /* Of instructions that reached more than one buffer. */
    struct amounts mixed;
    struct uncounted uncounted[MOST_UNCOUNTED];
    size_t uncounted_count;
};

void traffic_print(const struct rtfit_launch *launch, const struct traffic *traffic, FILE *out);

#endif
