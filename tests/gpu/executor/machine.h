/* The state of a running launch, shared by the files that each give part of it a meaning. */
#ifndef EXECUTOR_MACHINE_H
#define EXECUTOR_MACHINE_H

#include <setjmp.h>

#include "base/array.h"
#include "program.h"

#define LANES 32
#define CONVERGENCE_BARRIERS 16
#define BLOCK_BARRIERS 16
#define CACHED_EXTENTS 8

/* What memory and registers hold before they are written. */
#define POISON 0xdeadbeefU
/* Where generic addresses reach shared and local memory. Each window is 4 GiB. */
#define SHARED_WINDOW UINT64_C(0x1000000000)
#define LOCAL_WINDOW UINT64_C(0x2000000000)
#define STACK_TOP 0xfffdc0U
/* The value in constant bank 0 that global accesses must name as their descriptor. */
#define GLOBAL_DESCRIPTOR UINT64_C(0x16f0000012345678)

#define EACH_LANE(lane, mask)                                                          \
    for (uint32_t lane##_rest = (mask), lane; /* NOLINT(bugprone-macro-parentheses) */ \
         lane##_rest && ((lane) = (uint32_t)__builtin_ctz(lane##_rest), true);         \
         lane##_rest &= lane##_rest - 1)

enum wait {
    WAIT_NONE,
    WAIT_CONVERGENCE,
    WAIT_WARP,
    WAIT_BLOCK,
};

/* Threads of a warp that run together. They part at branches, and meet only where told to. */
struct split {
    uint32_t lanes;
    uint64_t pc;
    enum wait wait;
    /* The barrier that they wait at, and the threads that they wait for. */
    unsigned barrier;
    uint32_t awaited;
};

/* An asynchronous instruction whose sources may not have been read, or results written. */
struct flight {
    const struct step *step;
    uint32_t lanes;
    bool reading;
    bool writing;
    uint64_t issue_cycle;
    /* For LDGDEPBAR: how many of the warp's copies had been started before it. */
    size_t copies_before;
};

/* One thread's part of an LDGSTS. */
struct copy {
    uint8_t *to;
    uint8_t bytes[16];
    size_t size;
};

/* The last instruction of fixed latency that wrote a register. */
struct producer {
    const struct step *step;
    uint64_t cycle;
    uint32_t lanes;
};

enum {
    FIRST_UNIFORM_PRODUCER = 256,
    FIRST_PREDICATE_PRODUCER = 320,
    FIRST_UNIFORM_PREDICATE_PRODUCER = 328,
    PRODUCER_COUNT = 336,
};

struct warp {
    struct machine *machine;
    struct block *block;
    unsigned index;
    uint32_t registers[256][LANES];
    uint32_t uniform_registers[64];
    /* A bit for each thread. */
    uint32_t predicates[8];
    bool uniform_predicates[8];
    /* As each thread sees it: the threads that it is to meet. */
    uint32_t barriers[CONVERGENCE_BARRIERS][LANES];
    uint32_t barrier_result;
    uint8_t *local;

    uint32_t alive;
    /* The first is the one that runs. */
    struct split splits[LANES + 1];
    size_t split_count;

    uint64_t cycle;
    struct producer producers[PRODUCER_COUNT];
    ARRAY_OF(struct flight) flights;
    ARRAY_OF(struct copy) copies;
    size_t finished_copies;

    /* The running instruction: the threads that reached it, and those that its guard lets in. */
    const struct step *step;
    uint64_t pc;
    uint32_t active;
    uint32_t enabled;
    uint64_t values[LANES][RTFIT_SASS_MAX_OPERANDS];
};

struct block_barrier {
    uint32_t arrived;
    /* 0 for all the threads that have not exited. */
    uint32_t expected;
    /* BAR.RED, and how many of its predicates were true. */
    const struct step *reduction;
    uint32_t votes;
};

struct block {
    uint32_t position[3];
    uint8_t *shared;
    struct warp *warps;
    uint32_t alive_threads;
    struct block_barrier barriers[BLOCK_BARRIERS];
};

struct traffic {
    uint64_t requests;
    uint64_t threads;
    uint64_t sectors;
    uint64_t bytes;
};

struct machine {
    const struct launch *launch;
    struct program *program;
    unsigned sm;
    struct extent banks[RTFIT_CONSTANT_BANKS];
    uint64_t shared_bytes;
    uint64_t local_bytes;
    unsigned warps_per_block;
    struct block *blocks;
    size_t resident_blocks;
    struct extent extents[CACHED_EXTENTS];
    size_t next_extent;

    uint64_t instructions;
    struct traffic loads, stores, atomics, local_loads, local_stores;

    jmp_buf stop;
    struct rtfit_error *error;
};

/* warp.c. A fault ends the launch, with a message that names the running instruction. */
void warp_start(struct warp *warp, uint32_t lanes);
/* Runs it for a time slice. False where it has nothing to run. */
bool warp_run(struct warp *warp);
_Noreturn void fault(struct warp *warp, const char *format, ...) PRINTF_LIKE(2);

/* operands.c: between the registers and the warp's `values`, for the enabled threads. */
void operands_read(struct warp *warp);
void operands_write(struct warp *warp);
uint32_t guard_lanes(const struct warp *warp);
/* The enabled threads for which that operand is not zero. */
uint32_t lanes_where(const struct warp *warp, size_t operand);

/* timing.c: waits and checks before an instruction runs, and notes what it leaves unfinished. */
void timing_issue(struct warp *warp);
void timing_retire(struct warp *warp);
/* Waits until at most `left` instructions hold the scoreboard. */
void timing_wait(struct warp *warp, unsigned scoreboard, unsigned left);

/* latency.c: the same for instructions of fixed latency, which only stall counts protect. */
void latency_check(struct warp *warp);
void latency_note(struct warp *warp);

/* splits.c. Moves these running threads to a split of their own, unless they are all of them. */
struct split *splits_part(struct warp *warp, uint32_t lanes);
void splits_exit(struct warp *warp, uint32_t lanes);
void splits_yield(struct warp *warp);
/* Puts a split that can run first. False where there is none. */
bool splits_choose(struct warp *warp);
/* Frees the threads whose barrier is complete. */
void splits_release(struct warp *warp);
void block_release(struct block *block, unsigned warp_count);

/* spaces.c: where the host keeps what a thread's address operand points to. */
uint8_t *locate(struct warp *warp, size_t operand, unsigned lane, unsigned bytes);
enum rtfit_sass_space generic_space(uint64_t address);
uint64_t read_constant(struct warp *warp, unsigned bank, uint64_t offset, unsigned bytes);

/* counts.c */
void count_access(struct warp *warp, size_t operand, uint32_t lanes);
/* Writes the launch's counts if they are wanted, and clears them. */
void counts_flush(struct machine *machine);

#endif
