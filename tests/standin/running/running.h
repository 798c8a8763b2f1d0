/*
 * The half of the stand-in driver that loads and runs kernels. One thread does the work of every
 * stream, in the order that it was queued, while the program goes on. Beside standin.h's settings:
 *
 *   STANDIN_CUDA_COUNTS    a file that gains a line of JSON for each launch
 *   STANDIN_CUDA_ACCESSES  a file that gains a line for each warp's access to global memory
 *   STANDIN_CUDA_PTXAS     the assembler for PTX, unless it is the ptxas on PATH
 */
#ifndef STANDIN_RUNNING_H
#define STANDIN_RUNNING_H

#include "base/array.h"
#include "gpu/executor/executor.h"
#include "standin/standin.h"

#define EXPORTED __attribute__((visibility("default")))

/* Every stream is in order with every other here, so the per-thread forms are the same calls. */
EXPORTED __typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;
EXPORTED __typeof__(cuLaunchCooperativeKernel) cuLaunchCooperativeKernel_ptsz;
EXPORTED __typeof__(cuLaunchKernelEx) cuLaunchKernelEx_ptsz;
EXPORTED __typeof__(cuGraphLaunch) cuGraphLaunch_ptsz;

/* Zeroed, or a copy. A stand-in that runs out of memory aborts. */
void *must_allocate(size_t bytes);
void *must_copy(const void *bytes, size_t size);
/* Says why on stderr, which a driver would not, and returns `result`. */
CUresult refuse(CUresult result, const char *format, ...) PRINTF_LIKE(2);

/* contents.c. Device memory is only found from its own context, or from NULL. */
bool contents_find(uint64_t address, CUcontext context, struct extent *extent);

struct image {
    void *bytes;
    size_t size;
};

/* images.c: the cubin for this device, from a cubin, a fatbin or PTX. Free its bytes. */
CUresult image_for_device(const void *source, struct image *cubin);
CUresult image_from_file(const char *path, struct image *cubin);

/* A launch takes either kind of handle, and tells them apart by this first member. */
enum handle_kind {
    HANDLE_FUNCTION = 0x66756e63,
    HANDLE_KERNEL = 0x6b65726e,
};

struct cuda_function {
    enum handle_kind kind;
    CUmodule module;
    const struct rtfit_cubin_function *code;
    int dynamic_shared_limit;
    /* What the deprecated calls have set for its next launch. */
    unsigned block[3];
    uint8_t parameters[64];
};

struct cuda_module {
    CUcontext context;
    struct program *program;
    struct cuda_function *functions;
    ARRAY_OF(CUdeviceptr) allocations;
};

/* modules.c. Each load that a program asks for is counted, so that one can be rejected. */
CUresult count_load(void);
CUresult module_create(CUmodule *module, const struct image *cubin);
/* libraries.c: the function in the current context that either kind of handle stands for. */
CUresult resolve_function(CUfunction handle, CUfunction *function);

/* One piece of a stream's work. Its `data` is a launch's parameters, or a copy's source. */
struct work {
    CUgraphNodeType type;
    CUcontext context;
    void *data;
    size_t data_bytes;
    struct launch launch;
    /* A copy or a fill: `bytes` to `to`, from `from` or else `data`, which a fill repeats. */
    uint8_t *to;
    const uint8_t *from;
    size_t bytes;
    CUhostFn function;
    void *argument;
};

/* worker.c. Takes the work's data, and returns a ticket to wait with. */
uint64_t worker_submit(const struct work *work);
bool worker_reached(uint64_t ticket);
/* After a kernel has faulted, this fails for good. */
CUresult worker_wait(uint64_t ticket);
/* For the executor: memory as the running kernel sees it. */
bool worker_find_memory(uint64_t address, struct extent *extent);

/* streams.c: queues the work, or adds it to the graph that the stream is capturing. */
CUresult stream_submit(CUstream stream, const struct work *work);
/* NULL unless it is capturing. */
CUgraph stream_capture(CUstream stream);

/* launches.c: checks a launch as the driver does, and copies its arguments. */
CUresult launch_prepare(const CUDA_KERNEL_NODE_PARAMS *request, struct work *work);
int function_thread_limit(CUfunction function);

/* graphs.c. Takes the work's data. `request` is NULL for anything but a launch. */
CUgraphNode graph_append(CUgraph graph, const struct work *work,
                         const CUDA_KERNEL_NODE_PARAMS *request);

#endif
