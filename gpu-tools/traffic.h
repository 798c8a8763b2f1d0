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
    /* The stack and spilled registers. */
    struct amounts local;
    /* Of instructions that reached more than one buffer. */
    struct amounts mixed;
    struct uncounted uncounted[MOST_UNCOUNTED];
    size_t uncounted_count;
};

/*
 * traffic_probes.c. A sum's tag is the number of instructions from its own on among which others
 * may share it. A trace has an address, and for a bulk access then its size.
 */
extern const struct rtfit_tool_option traffic_options[];
void traffic_instrument(struct rtfit_patch *patch, void *user);
/* Whether the same threads of two local accesses of one run share sectors, given the same base. */
bool groups_alike(const struct rtfit_sass_instruction *first,
                  const struct rtfit_sass_instruction *later);

void traffic_print(const struct rtfit_launch *launch, const struct traffic *traffic, FILE *out);

#endif
