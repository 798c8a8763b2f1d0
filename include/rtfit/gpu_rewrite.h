/*
 * Rewrites a cubin for sm_80 to sm_90 as a tool asks, checks the result, and binds it to memory.
 *
 * A rewrite holds no address, so it can be stored and used again. Binding a copy of its image
 * writes in where the counters and the channel are. Any number of rewrites may run at once.
 */
#ifndef RTFIT_GPU_REWRITE_H
#define RTFIT_GPU_REWRITE_H

#include <rtfit/gpu_patch.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rtfit_rewrite;

/* Set `size` to its sizeof, and what you do not need to zero. */
struct rtfit_rewrite_options {
    size_t size;
    /* Called once for each selected kernel, and each function that one of them may run. */
    void (*instrument)(struct rtfit_patch *patch, void *user);
    /* NULL selects every kernel. */
    bool (*select)(const struct rtfit_cubin_function *kernel, void *user);
    void *user;
    /*
     * The tool's device functions: nvcc -cubin -Xptxas -astoolspatch --keep-device-functions, or
     * for more than 24 registers nvcc -cubin -rdc=true.
     */
    const struct rtfit_cubin *device_code;
    /* Spill rather than take fresh registers, so that as many blocks stay resident as before. */
    bool keep_occupancy;
};

enum rtfit_rewrite_state {
    RTFIT_REWRITE_NOT_SELECTED = 0,
    /* Every request was met, also where there were none. */
    RTFIT_REWRITE_PATCHED = 1,
    RTFIT_REWRITE_REFUSED = 2,
};

/* What became of a function. */
struct rtfit_rewrite_outcome {
    enum rtfit_rewrite_state state;
    /* Its own part of the rewrite's probes and counters. Those of its callees are theirs. */
    uint32_t first_probe;
    uint32_t probe_count;
    uint32_t first_counter;
    uint32_t counter_count;
    /* Why it was refused, or "". */
    char reason[236];
};

enum rtfit_probe_kind {
    RTFIT_PROBE_COUNT = 0,
    RTFIT_PROBE_SUM = 1,
    RTFIT_PROBE_TRACE = 2,
    RTFIT_PROBE_CALL = 3,
};

/* One request of the tool's. Those of a refused function are listed too, and never run. */
struct rtfit_probe {
    enum rtfit_probe_kind kind;
    /* The index of the function in the cubin. */
    uint32_t function;
    struct rtfit_site site;
    /* For a count, and for a sum the first of its four. */
    uint32_t counter;
    uint32_t weight;
};

/* A place in the image that binding fills in. Only rtfit_rewrite_bind knows what the members say.
 */
struct rtfit_rewrite_slot {
    uint64_t at;
    uint32_t kind;
    uint32_t addend;
};

/* No array holds a pointer, so they can be stored as they are. It may gain members. */
struct rtfit_rewrite_info {
    /* A cubin with the same functions in the same order. It must be bound before it runs. */
    const void *image;
    size_t image_bytes;
    /* One for each function. */
    const struct rtfit_rewrite_outcome *outcomes;
    size_t outcome_count;
    const struct rtfit_probe *probes;
    size_t probe_count;
    const struct rtfit_rewrite_slot *slots;
    size_t slot_count;
    size_t counter_count;
};

/* Device addresses, each a multiple of 8. Set `size` to its sizeof, and the unused to zero. */
struct rtfit_rewrite_binding {
    size_t size;
    /* `counter_count` 64-bit counters, which start at zero. */
    uint64_t counters;
    /* A struct rtfit_device_control, for traces and for the launch's value. */
    uint64_t control;
    /* A struct rtfit_ring_header. The whole ring must lie within one aligned 4 GiB. */
    uint64_t ring;
    /* A power of two, at least twice RTFIT_RECORD_MAX_BYTES. */
    uint32_t ring_capacity;
    /* What records call probes[0]: at least 1, so that several images can share a ring. */
    uint32_t first_probe_number;
    /*
     * Optional, for an image that is loaded beside its original. Where this gives the address of a
     * __device__ variable and not 0, the image uses that in place of a copy of its own.
     */
    uint64_t (*find_variable)(const char *name, void *user);
    void *user;
};

/*
 * A refusal is no failure. It fails for an architecture that cannot be rewritten, a cubin that is
 * not linked, device code for another architecture, and lack of memory.
 */
RTFIT_API bool rtfit_rewrite_open(const struct rtfit_cubin *cubin,
                                  const struct rtfit_rewrite_options *options,
                                  struct rtfit_rewrite **rewrite, struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_rewrite_close(struct rtfit_rewrite *rewrite);

/* It lives until the rewrite is closed, and needs neither cubin. */
RTFIT_API const struct rtfit_rewrite_info *rtfit_rewrite_info(const struct rtfit_rewrite *rewrite);

/* Fills `image`, which has `image_bytes`. Fails where the binding lacks what the code needs. */
RTFIT_API bool rtfit_rewrite_bind(const struct rtfit_rewrite_info *info,
                                  const struct rtfit_rewrite_binding *binding, void *image,
                                  struct rtfit_error *error);

/* The size of a whole record, with its values and padding. */
RTFIT_API size_t rtfit_record_bytes(const struct rtfit_record *record);

#ifdef __cplusplus
}
#endif

#endif
