/* The state of a check, and the rules. Each rule has a file of its own. */
#ifndef GPU_CHECK_CHECKER_H
#define GPU_CHECK_CHECKER_H

#include <pthread.h>

#include <rtfit/gpu_check.h>

#include "base/array.h"
#include "gpu/check/code.h"

/* A function's register count includes two that no instruction may name. */
#define RESERVED_REGISTERS 2

struct rtfit_gpu_check {
    struct rtfit_gpu_check_info info;
    ARRAY_OF(struct rtfit_gpu_finding) findings;
    /* The findings' text. */
    struct arena arena;
    /* Guards the rest while several threads check functions. */
    pthread_mutex_t lock;
    /* The first function that no thread has taken. */
    _Atomic size_t next_function;
};

/* Each thread has its own. */
struct checker {
    struct rtfit_gpu_check *check;
    const struct rtfit_cubin *cubin;
    struct rtfit_gpu_check_options options;
    unsigned sm;
    struct shapes shapes;
    /* For all that lasts as long as one function's check. */
    struct arena arena;
    /* Set by whatever ran out. The check then fails, so no rule need say so itself. */
    bool out_of_memory;
    /* Where the findings of the function at hand begin. */
    size_t first_finding;
    /* For each function of the cubin: the stack that inserted code takes while it runs. */
    uint32_t *added_stack_bytes;
    /* Some function that is no kernel has been checked, so a kernel's callees matter. */
    bool has_callees;
};

/* One finding a rule and place is kept. `function` may be NULL, with RTFIT_GPU_NO_OFFSET. */
void report(struct checker *checker, enum rtfit_gpu_rule rule,
            const struct rtfit_cubin_function *function, uint32_t offset, const char *format, ...)
    PRINTF_LIKE(5);
#define REPORT_STEP(checker, rule, code, index, ...) \
    report(checker, RTFIT_GPU_RULE_##rule, (code)->function, (index)*STEP_BYTES, __VA_ARGS__)
#define REPORT_FUNCTION(checker, rule, function, ...) \
    report(checker, RTFIT_GPU_RULE_##rule, function, RTFIT_GPU_NO_OFFSET, __VA_ARGS__)

/* crew.c: calls `work` for each function, on several threads where the cubin is large. */
void check_in_parallel(struct checker *checker,
                       void (*work)(struct checker *, const struct rtfit_cubin_function *));
void checker_free(struct checker *checker);

/* Orders the findings by function and offset. */
void sort_findings(struct rtfit_gpu_check *check);

/* Zeroed, from the function's arena. */
void *checker_take(struct checker *checker, size_t count, size_t item_bytes);

/* The rules that any cubin must keep, and any code. */
void check_layout(struct checker *checker);
void check_branches(struct checker *checker, const struct code *code);
void check_relocations(struct checker *checker, const struct code *code);
void check_attributes(struct checker *checker, const struct code *code);
void check_registers(struct checker *checker, const struct code *code);
void check_reuse(struct checker *checker, const struct code *code);
void check_stalls(struct checker *checker, const struct code *code);
void check_scoreboards(struct checker *checker, const struct code *code);
/* Before pairing, which takes added scoreboards off the steps. */
void check_scoreboard_fields(struct checker *checker, const struct code *code);

/*
 * Tells the original's steps from the inserted ones, and corrects where calls return, so it comes
 * before the blocks are found. False where the code does not run the original, as it reports.
 */
bool pair_with_original(struct checker *checker, struct code *code, const struct code *original);

/* Whether they fill the same field with the same address, wherever their instructions are. */
bool relocations_are_alike(const struct rtfit_cubin_relocation *one,
                           const struct rtfit_cubin_relocation *other);

/* The first step from this one on that is not idle. */
uint32_t skip_idle_steps(const struct code *code, uint32_t index);

/* The rules for a rewritten function, once it is paired. */
void check_moves(struct checker *checker, const struct code *code, const struct code *original);
void check_clobbers(struct checker *checker, const struct code *code, const struct code *original);
void check_kept_attributes(struct checker *checker, const struct code *code,
                           const struct code *original);

/* For a rewritten cubin. */
void check_kept_sections(struct checker *checker);

/* For each kernel, once all functions are checked. `original` may be NULL. */
void check_resources(struct checker *checker, const struct rtfit_cubin_function *kernel,
                     const struct rtfit_cubin_function *original);

#endif
