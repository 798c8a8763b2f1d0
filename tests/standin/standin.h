/*
 * A stand-in libcuda.so.1 for tests: the driver's memory calls on an allocator that the environment
 * configures. It is built twice: with inert.c it runs no kernels, and with running/ it runs them on
 * the executor. Each setting is STANDIN_CUDA_ and its name in capitals, as a plain number. With
 * STANDIN_CUDA_LOG set, cuInit and each look-up say on stderr who called them.
 */
#ifndef STANDIN_STANDIN_H
#define STANDIN_STANDIN_H

#include <stdbool.h>

#pragma GCC visibility push(default)
#include "target/api/cuda_launch.h"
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
    /* 87. */
    uint64_t sm;
    /* The number, from 1, of a load that is to fail as an invalid image. */
    uint64_t reject_load;
    /* The same for a launch, which then has too few resources. */
    uint64_t reject_launch;
    /* The chip that it says it is, where that is not `sm`, whose code it runs. */
    uint64_t claimed_sm;
    /* The most warp instructions of one launch. 50 million. */
    uint64_t instruction_limit;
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
/* Counts memory against a context, which may be NULL. */
CUresult context_charge(CUcontext context, int64_t bytes);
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

/* A function that cuGetProcAddress gives to callers of version `since` or later. */
struct entry {
    const char *symbol;
    int since;
    void *function;
};

/* clang-format off */
#define ENTRY(function, version) {#function, version, (void *)(function)}
/* clang-format on */

/* What the two builds do differently. The entries end with an empty one. */
extern const struct entry device_entries[];
void device_note_memory(enum heap heap, uint64_t address, uint64_t bytes);
/* These three first wait for the work that has been queued. */
void device_forget_memory(uint64_t address);
void device_forget_context(CUcontext context);
CUresult device_finish(void);

#endif
