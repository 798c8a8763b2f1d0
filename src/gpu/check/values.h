/*
 * Where the program's values are while inserted code runs: which registers no longer hold theirs,
 * and which other registers and stack slots hold copies.
 */
#ifndef GPU_CHECK_VALUES_H
#define GPU_CHECK_VALUES_H

#include "gpu/check/code.h"

#define MOST_COPIES 1024

enum stack_state {
    /* R1 holds nothing yet, what the kernel starts with, or what the program has made of that. */
    STACK_UNSET,
    STACK_FRESH,
    STACK_MOVED,
};

enum copy_kind {
    COPY_WHOLE,
    /* Predicates as P2R packs them. */
    COPY_PACKED,
    /* Computed from uniform predicates, which have no instruction that copies them. */
    COPY_DERIVED,
    /* The stack pointer while it was `what` bytes below the program's. */
    COPY_STACK_POINTER,
};

struct copy {
    /* A place, or, if negative, that many bytes below the program's stack pointer. */
    int32_t where;
    /* A place. For predicates, a bit for each place from PLACE_PREDICATE on. */
    uint16_t what;
    uint16_t kind;
};

struct values {
    /* The registers whose values were lost in this routine, and in any of its callers. */
    struct places lost;
    struct places inherited;
    /* R1 less the program's value of it, and the most stack that has been used below that value. */
    int32_t stack_offset;
    uint32_t stack_bytes;
    enum stack_state stack;
    uint32_t count;
    struct copy copies[MOST_COPIES];
};

/* For an instruction of the original, and an inserted one. */
void values_renew(struct values *values, const struct shape *shape);
void values_disturb(struct values *values, const struct shape *shape);

/* For inserted code that overwrites `places`, and `stack_bytes` below R1. */
void values_lose(struct values *values, const struct places *places, uint32_t stack_bytes);

/* As in struct analysis. */
bool values_merge(struct values *into, const struct values *from);

#endif
