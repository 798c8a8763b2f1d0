/* The inside of a patch: one function, what a tool asks of it, and the code that results. */
#ifndef GPU_PATCH_PATCH_H
#define GPU_PATCH_PATCH_H

#include <rtfit/gpu_rewrite.h>

#include "gpu/flow/liveness.h"
#include "gpu/patch/assembler.h"

struct device_code;
struct device_function;

/* What all the patches of one cubin add to. */
struct ledger {
    ARRAY_OF(struct rtfit_probe) probes;
    uint32_t counter_count;
    /* NULL where the tool has none. */
    struct device_code *device_code;
};

/* A probe or a call. */
struct request {
    struct rtfit_probe probe;
    /* Its index among the ledger's probes. */
    uint32_t number;
    enum rtfit_count_unit unit;
    /* A part of the patch's values. */
    uint32_t first_value;
    uint32_t value_count;
    const struct device_function *callee;
    /* Where its code goes: its own site, or the edge of a region that must stay whole. */
    uint32_t anchor;
    enum rtfit_side side;
};

/* What a function needs of every kernel that may run it. */
struct needs {
    uint32_t registers;
    uint32_t stack_bytes;
    bool reads_block_z;
};

/* What a rewritten function leaves behind. */
struct patched_code {
    struct assembler code;
    /* For each original instruction, the index of its word. NULL where nothing was changed. */
    uint32_t *moved;
    struct needs needs;
    /* It removes instructions, or lets a device function set registers. */
    bool changes_program;
};

/* The most registers that a function's kernels can have. */
struct ceilings {
    /* With no limit on their launches that they did not have, and with none that they asked for. */
    uint32_t launchable;
    uint32_t preferred;
};

/* What holds for the whole function. */
struct survey {
    /* A scoreboard that no DEPBAR counts. */
    unsigned scoreboard;
    /* Every register that some instruction names. */
    struct rtfit_sass_registers named;
    /* Those that are written once the warp may have parted. */
    struct rtfit_sass_registers rewritten;
    /* Those that a warpgroup's product may have in flight, which no scoreboard covers. */
    struct rtfit_sass_registers warpgroup;
    bool has_matrix_products;
    /* The fewest registers that a thread has at any time. */
    uint32_t registers;
    bool resizes_registers;
    /* Up to and including this instruction, the stack pointer is not set. -1 where it always is. */
    int64_t stack_set_at;
    bool has_stack;
    /* How many instructions at the start prepare the convergence barriers, as on sm_87. */
    uint32_t prologue_length;
    /* Some jump's target is computed from an original offset. */
    bool has_computed_entries;
    bool calls_out;
};

/* A count that a warp keeps in uniform registers, and adds to its counter when it exits. */
struct tally {
    bool used;
    uint32_t counter;
    unsigned sum_pair;
    unsigned one;
};

/* Fresh registers in which a kernel keeps what all its trace probes need. */
struct residents {
    bool used;
    /* Two pairs with the record's block and thread, and two with addresses. */
    unsigned identity;
    unsigned control;
    unsigned ring;
    unsigned lower_lanes;
    struct rtfit_sass_registers all;
};

/* A call to a device function, which is linked once that has been placed. */
struct pending_call {
    size_t word;
    const struct device_function *callee;
};

/* Instructions between which nothing may be inserted. Both ends are inside it. */
struct region {
    size_t first;
    size_t last;
};

struct rtfit_patch {
    const struct rtfit_cubin_function *function;
    struct ledger *ledger;
    struct ceilings ceilings;
    struct rtfit_flow *flow;
    ARRAY_OF(struct region) regions;
    ARRAY_OF(struct request) requests;
    ARRAY_OF(struct rtfit_value) values;
    /* Indexes of instructions. */
    ARRAY_OF(uint32_t) removals;
    /* Only the first reason is kept. */
    bool refused;
    struct rtfit_error reason;

    struct rtfit_liveness *liveness;
    struct survey survey;
    struct tally tally;
    struct residents residents;
    ARRAY_OF(struct pending_call) calls;
    /* Some probe waits for all that is under way, so all of that must have a scoreboard. */
    bool drains;
    /* An operand may stay cached across branches, so any probe but a tally ends all caching. */
    bool forgoes_reuse;
    struct patched_code result;
};

void patch_refuse(struct rtfit_patch *patch, const char *format, ...) PRINTF_LIKE(2);
/* The same, after the instruction's opcode and offset. */
void patch_refuse_at(struct rtfit_patch *patch, size_t index, const char *format, ...)
    PRINTF_LIKE(3);

/* Comes before the tool makes any request. */
void patch_find_regions(struct rtfit_patch *patch);
/* Meets the requests, or refuses. The steps below are its own, in their order. */
void patch_build(struct rtfit_patch *patch);
void patch_survey(struct rtfit_patch *patch);
void patch_anchor_requests(struct rtfit_patch *patch);
void patch_lay_out(struct rtfit_patch *patch);

void patch_free(struct rtfit_patch *patch);
void patched_code_free(struct patched_code *result);

/* The length of sm_87's prologue where the code starts with one, else 0. */
uint32_t barrier_prologue_length(const struct rtfit_flow *flow);

static inline size_t request_index(const struct request *request)
{
    return request->probe.site.offset / WORD_BYTES;
}

static inline const struct rtfit_sass_instruction *
request_instruction(const struct rtfit_patch *patch, const struct request *request)
{
    return &patch->flow->instructions[request_index(request)];
}

static inline bool set_has_general(const struct rtfit_sass_registers *set, unsigned number)
{
    return set->general[number / 64] >> number % 64 & 1;
}

static inline bool sets_meet(const struct rtfit_sass_registers *a,
                             const struct rtfit_sass_registers *b)
{
    struct rtfit_sass_registers both = *a;

    set_keep(&both, b);
    return !set_is_empty(&both);
}

static inline uint32_t at_least(uint32_t value, uint32_t least)
{
    return value > least ? value : least;
}

static inline uint32_t at_most(uint32_t value, uint32_t most)
{
    return value < most ? value : most;
}

/* A function's count includes two registers above the highest that it may use. */
#define RESERVED_REGISTERS 2
/* Where constant bank 0 has a thread's first stack pointer. */
#define STACK_TOP_AT 0x28

#endif
