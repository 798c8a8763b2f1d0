/* An instruction, prepared for running, and the tables that give each opcode its meaning. */
#ifndef EXECUTOR_STEP_H
#define EXECUTOR_STEP_H

#include <rtfit/sass.h>

#include "base/error.h"
#include "modifiers.h"

struct step;
struct warp;

/* Asynchronous instructions of one queue start in order. timing.c says which end in order. */
enum queue {
    QUEUE_NONE,
    QUEUE_GLOBAL,
    QUEUE_SHARED,
    QUEUE_CONSTANT,
    QUEUE_MATH,
    QUEUE_DOUBLE,
    QUEUE_OTHER,
};

/* A comparison is the set of outcomes for which it holds. */
enum outcome_of_comparison {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
};

struct operation {
    /* The uniform form, with a U in front, shares the row. */
    const char *opcode;
    /* Any other modifier makes the instruction unknown. */
    const char *modifiers;
    /* One thread's work: `v` has a value for each operand, and the results replace theirs. */
    void (*compute)(const struct step *step, uint64_t *v);
    /* Or the warp's, on its `values`. */
    void (*run)(struct warp *warp);
    enum queue queue;
};

/* Each ends with an empty row. */
extern const struct operation integer_operations[], logic_operations[], real_operations[],
    conversion_operations[], exchange_operations[], special_operations[], memory_operations[],
    atomic_operations[], control_operations[];

struct step {
    struct rtfit_sass_instruction instruction;
    const struct operation *operation;
    char mnemonic[64];
    bool has[MODIFIER_COUNT];
    unsigned comparison;
    enum queue queue;
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;
    /* One more than the highest general register that it names. */
    unsigned register_count;
    /* In the running launch: times issued, threads that reached it, and those its guard let in. */
    uint64_t warps;
    uint64_t threads;
    uint64_t enabled_threads;
};

/* Fills in the rest from `instruction`. Fails where the executor does not know it. */
bool step_prepare(struct step *step, unsigned sm, struct rtfit_error *error);

static inline bool operand_has(const struct step *step, size_t operand, unsigned flag)
{
    return step->instruction.operands[operand].flags & flag;
}

/* Sets the two predicates of a comparison, which combine it with `other`. */
void set_predicates(const struct step *step, uint64_t *v, bool holds, bool other);

#endif
