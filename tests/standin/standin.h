/*
 * A stand-in libcuda.so.1 for tests: the driver's memory calls on an allocator that the environment
 * configures. It runs no kernels. Each setting is STANDIN_CUDA_ and its name in capitals, as a
 * plain number. With STANDIN_CUDA_LOG set, cuInit and each look-up say on stderr who called them.
 */
#ifndef STANDIN_STANDIN_H
#define STANDIN_STANDIN_H

#include <stdbool.h>

#pragma GCC visibility push(default)
#include "target/api/cuda.h"
#pragma GCC visibility pop

#define DEVICE_COUNT 2

struct settings {
    /* Small requests share pools of this size, first fit. Larger ones round up to it. 2 MiB. */
    uint64_t pool_bytes;
    /* 512. */
    uint64_t granule_bytes;
    /* Each device's. 16 GiB. */
    uint64_t total_bytes;
    /* 32 MiB. */
    uint64_t context_bytes;
    /* 3 MiB. */
    uint64_t module_bytes;
    /* 1: pinned memory comes out of the device's, as on a Jetson. */
    uint64_t integrated;
    /* 1: it claims to load kernels lazily. */
    uint64_t lazy;
    /* 13000. */
    uint64_t version;
    uint64_t log;
};

extern struct settings settings;

struct cuda_context {
    CUdevice device;
    bool active;
    unsigned retained;
    /* Its own cost, with its modules and limits. */
    uint64_t held_bytes;
};

/* The calling thread's, or NULL. */
CUcontext current_context(void);
void log_call(const char *name, int version, const void *caller);

/* Device and stream-ordered memory cannot be touched. Managed memory is taken at once. */
enum heap {
    HEAP_DEVICE,
    HEAP_PINNED,
    HEAP_MANAGED,
    HEAP_ORDERED
};

/* Any thread may call these. */
CUresult allocator_take(enum heap heap, CUcontext context, uint64_t bytes, uint64_t *address);
CUresult allocator_give_back(uint64_t address);
/* Frees all but the stream-ordered memory that the context allocated. */
void allocator_drop_context(CUcontext context);
/* Stream-ordered pools stay when they are empty, until this is called. */
void allocator_trim(uint64_t kept_bytes);
uint64_t allocator_ordered_bytes(void);
/* Memory that is in no pool. False where the device has too little. */
bool allocator_charge(CUdevice device, int64_t bytes);
uint64_t allocator_used_bytes(CUdevice device);

#endif
