/*
 * What a tool does to one function of a cubin: inspect it, and insert probes and calls.
 *
 * No request fails where it is made. One that cannot be met refuses the function, and with it every
 * kernel that may run it, and the rewrite gives the reason. Requests at one site run in the order
 * that they were made, and everything that they point to is copied.
 */
#ifndef RTFIT_GPU_PATCH_H
#define RTFIT_GPU_PATCH_H

#include <rtfit/flow.h>
#include <rtfit/gpu_device.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One function while it is being instrumented. */
struct rtfit_patch;

enum rtfit_side {
    RTFIT_BEFORE = 0,
    /* Reached by the threads that go on to the next instruction, also on return from a call. */
    RTFIT_AFTER = 1,
};

/* Which of the threads that reach a site an inline probe selects. */
enum rtfit_threads {
    RTFIT_THREADS_ACTIVE = 0,
    /* Those whose guard holds. */
    RTFIT_THREADS_GUARDED = 1,
    /* Those that do access global memory, also through a generic address or a copy. */
    RTFIT_THREADS_GLOBAL = 2,
    /* The same for local memory: the stack and spilled registers. */
    RTFIT_THREADS_LOCAL = 3,
};

struct rtfit_site {
    /* Of the instruction. */
    uint32_t offset;
    enum rtfit_side side;
    /* Calls ignore this: every active thread makes them. */
    enum rtfit_threads threads;
    /* The tool's own, which comes back in struct rtfit_probe. */
    uint32_t tag;
};

/* What is traced, or passed to a device function. Each is read where the probe stands. */
enum rtfit_value_kind {
    /* These have 32 bits. The guard and a predicate are 0 or 1. */
    RTFIT_VALUE_GUARD = 0,
    RTFIT_VALUE_PREDICATE = 1,
    RTFIT_VALUE_UNIFORM_PREDICATE = 2,
    /* Bit n is Pn, or UPn. */
    RTFIT_VALUE_PREDICATES = 3,
    RTFIT_VALUE_UNIFORM_PREDICATES = 4,
    RTFIT_VALUE_REGISTER = 5,
    RTFIT_VALUE_UNIFORM_REGISTER = 6,
    /* `number` itself. */
    RTFIT_VALUE_LITERAL32 = 7,
    /* The word at the byte offset `number` of the constant bank `bank`. */
    RTFIT_VALUE_CONSTANT = 8,

    /* These have 64 bits. */
    RTFIT_VALUE_LITERAL64 = 9,
    /* The control block's `launch_value`. */
    RTFIT_VALUE_LAUNCH = 10,
    /* What operands[number] addresses, in its own space: see rtfit_address_operand. */
    RTFIT_VALUE_ADDRESS = 11,
    /* The address of the counter `number`. */
    RTFIT_VALUE_COUNTER = 12,
    /* For calls only: the address of a struct rtfit_thread_state. */
    RTFIT_VALUE_THREAD_STATE = 13,
    /* For calls only: stands where the function has `...`, which is given the values after it. */
    RTFIT_VALUE_VARIADIC = 14,
};

struct rtfit_value {
    enum rtfit_value_kind kind;
    uint32_t bank;
    /* Which register, predicate, operand or counter, or a literal. */
    uint64_t number;
};

enum rtfit_count_unit {
    /* Once for each time that a warp arrives with any selected thread. */
    RTFIT_COUNT_WARPS = 0,
    RTFIT_COUNT_THREADS = 1,
};

/* The function, its instructions and its blocks. It lives until the tool's callback returns. */
RTFIT_API const struct rtfit_flow *rtfit_patch_flow(const struct rtfit_patch *patch);

/*
 * How many instructions from `offset` on are executed by the very same threads together. A run ends
 * with its basic block, and wherever threads may meet or leave, so it is the unit to count by.
 */
RTFIT_API uint32_t rtfit_patch_run_length(const struct rtfit_patch *patch, uint32_t offset);

/*
 * Finds the operand that addresses the instruction's `space`. False where there is none, or the
 * hardware computes the address, as for textures and tensor maps.
 */
RTFIT_API bool rtfit_address_operand(const struct rtfit_sass_instruction *instruction,
                                     size_t *operand);

/*
 * Whether the instruction is in a region where nothing may be inserted, such as a collective one.
 * Its probes stand at the region's edge, and one that would read other values there is refused.
 */
RTFIT_API bool rtfit_patch_is_sealed(const struct rtfit_patch *patch, uint32_t offset);

/* Reserves consecutive 64-bit counters, and returns the number of the first. */
RTFIT_API uint32_t rtfit_patch_add_counters(struct rtfit_patch *patch, uint32_t count);

/* Adds `weight` to a counter for each unit. The sum is whole once the kernel has ended. */
RTFIT_API void rtfit_patch_count(struct rtfit_patch *patch, struct rtfit_site site,
                                 enum rtfit_count_unit unit, uint32_t counter, uint32_t weight);

/*
 * Keeps a struct rtfit_access_sums for the instruction's access, in four counters that it adds.
 * In local memory a sector holds the same word of eight threads, and has no lowest or highest.
 */
RTFIT_API void rtfit_patch_sum_accesses(struct rtfit_patch *patch, struct rtfit_site site);

/* Sends a struct rtfit_record with these values, which may be none, to the host. */
RTFIT_API void rtfit_patch_trace(struct rtfit_patch *patch, struct rtfit_site site,
                                 const struct rtfit_value *values, size_t value_count);

/* Calls a function of the tool's device code. The values must match its parameters. */
RTFIT_API void rtfit_patch_call(struct rtfit_patch *patch, struct rtfit_site site,
                                const char *function, const struct rtfit_value *values,
                                size_t value_count);

/* Keeps the instruction from running. Its probes and calls still run. */
RTFIT_API void rtfit_patch_remove(struct rtfit_patch *patch, uint32_t offset);

/* Refuses the function for a reason of the tool's own. */
RTFIT_API void rtfit_patch_refuse(struct rtfit_patch *patch, const char *reason);

#ifdef __cplusplus
}
#endif

#endif
