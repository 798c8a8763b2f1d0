/*
 * Checks machine code for the faults that a GPU does not report. It needs no GPU. Given the
 * original too, it checks that a rewritten cubin still does all that the original did. It reads
 * only the two cubins, and takes nothing on the word of whatever rewrote one.
 *
 * Any number of checks may run at once, on the same cubins too.
 */
#ifndef RTFIT_GPU_CHECK_H
#define RTFIT_GPU_CHECK_H

#include <rtfit/cubin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The offset of a finding that is about no one instruction. */
#define RTFIT_GPU_NO_OFFSET UINT32_MAX

struct rtfit_gpu_check;

/* docs/gpu-check.md describes each. Later releases may add more. */
enum rtfit_gpu_rule {
    RTFIT_GPU_RULE_SCOREBOARD = 0,
    RTFIT_GPU_RULE_STALL = 1,
    RTFIT_GPU_RULE_REUSE = 2,
    RTFIT_GPU_RULE_CLOBBER = 3,
    RTFIT_GPU_RULE_REGISTERS = 4,
    RTFIT_GPU_RULE_BRANCH = 5,
    RTFIT_GPU_RULE_RELOCATION = 6,
    RTFIT_GPU_RULE_METADATA = 7,
    /* An instruction of the original is missing, altered or out of order. */
    RTFIT_GPU_RULE_ORIGINAL = 8,
    /* The code cannot be followed, so it does not pass. */
    RTFIT_GPU_RULE_UNKNOWN = 9,
};

/* It lives as long as its check, and may gain members. */
struct rtfit_gpu_finding {
    enum rtfit_gpu_rule rule;
    /* Of the cubin that was checked. NULL where the fault is the whole cubin's. */
    const struct rtfit_cubin_function *function;
    uint32_t offset;
    /* The text of the instruction at `offset`, or "". */
    const char *instruction;
    const char *message;
};

/* Set `size` to its sizeof, and what you do not need to zero. */
struct rtfit_gpu_check_options {
    size_t size;
    /* What the cubin was rewritten from. */
    const struct rtfit_cubin *original;
    /* Leave out the functions that are as in the original, and call none that is not. */
    bool only_changed;
    /* The tool means to change the program: it may remove instructions and set registers. */
    bool allow_changes;
};

/* It lives as long as its check, and may gain members. */
struct rtfit_gpu_check_info {
    /* What was checked. */
    size_t function_count;
    uint64_t instruction_count;
    /* The functions whose code differs from the original's. */
    size_t changed_count;
    /* 0 where the cubin passes. A function gives only its first few of each rule. */
    size_t finding_count;
};

/*
 * Findings are no failure. It fails for an architecture that cannot be decoded, an original for
 * another one, and lack of memory. `options` may be NULL. The cubin must outlive the check.
 */
RTFIT_API bool rtfit_gpu_check_open(const struct rtfit_cubin *cubin,
                                    const struct rtfit_gpu_check_options *options,
                                    struct rtfit_gpu_check **check, struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_gpu_check_close(struct rtfit_gpu_check *check);

RTFIT_API const struct rtfit_gpu_check_info *
rtfit_gpu_check_info(const struct rtfit_gpu_check *check);

/* The cubin's own come first, then each function's by offset. NULL past the last. */
RTFIT_API const struct rtfit_gpu_finding *
rtfit_gpu_check_finding_at(const struct rtfit_gpu_check *check, size_t index);

/* "scoreboard". */
RTFIT_API const char *rtfit_gpu_rule_name(enum rtfit_gpu_rule rule);

#ifdef __cplusplus
}
#endif

#endif
