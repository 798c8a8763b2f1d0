/*
 * A GPU tool: a shared library that defines `rtfit_gpu_tool` and links with -lrtfit-gpu.
 * docs/gpu-tool-api.md is a tutorial.
 *
 * No two callbacks of a process run at once, so a tool needs no lock. Call the functions here only
 * from a callback. Driver calls that a callback makes are passed on unseen. What a callback is
 * given lives until it returns, and every structure here may gain members at its end.
 */
#ifndef RTFIT_GPU_TOOL_H
#define RTFIT_GPU_TOOL_H

#include <stdio.h>

#include <rtfit/gpu_rewrite.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTFIT_DRIVER_CALL_ARGUMENTS 18

struct rtfit_driver_call {
    /* Without the suffixes of its forms: "cuMemAlloc" for cuMemAlloc_v2. */
    const char *name;
    /* Its integers and pointers, in order. Cast each to its type: the other bits are undefined. */
    uint64_t arguments[RTFIT_DRIVER_CALL_ARGUMENTS];
    /* The CUresult, on exit. */
    unsigned result;
};

/* A kernel, or a function that it may call, as it was patched. */
struct rtfit_launch_code {
    /* Of the original. */
    const struct rtfit_flow *flow;
    const struct rtfit_probe *probes;
    size_t probe_count;
    /* This launch's, at its end. counters[0] is the one whose number is `first_counter`. */
    const uint64_t *counters;
    size_t counter_count;
    uint32_t first_counter;
};

/* One run of a kernel. Each kernel node of a graph is one, whenever the graph is launched. */
struct rtfit_launch {
    /* From 0: among all the launches of the process, and among those of kernels of this name. */
    uint64_t number;
    uint64_t kernel_number;
    /* The program's call that it came from, from 0. The nodes of a graph share one. */
    uint64_t call_number;
    /* As the linker has it, and as C++ spells it. Both live as long as the process. */
    const char *name;
    const char *demangled_name;
    /* NULL where it is filtered out, or its code could not be read. */
    const struct rtfit_cubin_function *kernel;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_shared_bytes;
    bool cooperative;
    bool in_graph;
    /* The CUcontext, the CUstream and the program's CUfunction or CUkernel. */
    void *context;
    void *stream;
    void *function;
    /* For launch_begin: a pointer to each parameter. NULL where the program passed one buffer. */
    void *const *parameters;

    /* For launch_begin to set: whether to run the patched code, and RTFIT_VALUE_LAUNCH. */
    bool instrumented;
    uint64_t value;
    /* The tool's own. */
    void *user;

    /* From the first record on: the kernel, then its callees. None unless it is instrumented. */
    const struct rtfit_launch_code *const *code;
    size_t code_count;
    /* At its end: the records that found the channel full. */
    uint64_t lost_records;
};

/* One warp's pass through a trace probe. */
struct rtfit_trace {
    const struct rtfit_launch_code *code;
    const struct rtfit_probe *probe;
    const struct rtfit_sass_instruction *instruction;
    const struct rtfit_record *record;
    /* Within its block. */
    uint32_t warp;
    /* `words` for each thread of the record's mask, lowest lane first. */
    const uint32_t *values;
    uint32_t words;
};

/* An allocation that the program made through the driver. It lives as long as the process. */
struct rtfit_buffer {
    /* From 1, in the order of allocation. */
    uint64_t number;
    uint64_t address;
    uint64_t bytes;
    /* The stack that allocated it: a frame a line, innermost first. */
    const char *call_site;
};

/* What `--option NAME=VALUE` sets, before any callback runs. Its size never changes. */
struct rtfit_tool_option {
    const char *name;
    /* Holds the default. */
    const char **value;
    /* The values allowed, as "inline|call", or NULL for any. */
    const char *choices;
    const char *help;
};

/* Set `size` to its sizeof. Every member but `instrument` may be zero. */
struct rtfit_tool {
    size_t size;
    const char *summary;
    /* Ended by one with no name. */
    const struct rtfit_tool_option *options;
    /* The fatbin or cubin with its device functions, relative to the tool's own file. */
    const char *device_code;
    /* `instrument` depends on more than the code and the options, so it must always be called. */
    bool uncached;

    /* Called for each function that is rewritten, and not for one that comes from the cache. */
    void (*instrument)(struct rtfit_patch *patch, void *user);
    void *user;

    /* At the process's first driver call, and as it exits. A failed start turns the tool off. */
    bool (*start)(struct rtfit_error *error);
    void (*end)(void);
    /* When a CUcontext is made or first launches, and once it has gone. */
    void (*context_start)(void *context);
    void (*context_end)(void *context);
    void (*driver_call_entry)(const struct rtfit_driver_call *call);
    void (*driver_call_exit)(const struct rtfit_driver_call *call);
    /* For every launch. `instrumented` holds what the filters and the sampling chose. */
    void (*launch_begin)(struct rtfit_launch *launch);
    /* For each record, on another thread, while the kernel runs. */
    void (*trace)(const struct rtfit_launch *launch, const struct rtfit_trace *trace);
    /*
     * For every launch. `instrumented` says that the patched code ran. It has then ended, this is
     * another thread, and if it took long, later launches may have begun and ended before it.
     */
    void (*launch_end)(const struct rtfit_launch *launch);
};

RTFIT_API extern const struct rtfit_tool rtfit_gpu_tool;

/* Where results go. It is flushed after each launch. */
RTFIT_API FILE *rtfit_tool_output(void);
/* Whether the user asked for JSON: then write one object a line. */
RTFIT_API bool rtfit_tool_wants_json(void);
/* Puts a sentence in the run's summary, once. */
RTFIT_API void rtfit_tool_warn(const char *message);

/* The live allocation that holds a device address, or NULL. */
RTFIT_API const struct rtfit_buffer *rtfit_tool_find_buffer(uint64_t address);

/*
 * The generic addresses at which shared and local memory begin, in the current context. Call it
 * from launch_begin. The first call in a context runs a small kernel.
 */
RTFIT_API bool rtfit_tool_find_windows(uint64_t *shared_base, uint64_t *local_base,
                                       struct rtfit_error *error);

/*
 * As rtfit_patch_call, with a `const struct rtfit_sender *` before the values, through which the
 * function can send records (rtfit/gpu_sender.h). It takes the site's tag for itself, and no other
 * call may have a tag with the highest bit set.
 */
RTFIT_API void rtfit_patch_call_sender(struct rtfit_patch *patch, struct rtfit_site site,
                                       const char *function, const struct rtfit_value *values,
                                       size_t value_count);

#ifdef __cplusplus
}
#endif

#endif
