/*
 * A shape is what an instruction does, apart from its place and its scheduling. Code repeats the
 * same few, and inserted code even more so, so each is worked out once and then looked up.
 */
#ifndef GPU_CHECK_SHAPE_H
#define GPU_CHECK_SHAPE_H

#include "gpu/check/arena.h"
#include "gpu/check/opcodes.h"
#include "gpu/check/places.h"

#define REUSE_SLOTS 4
#define SHAPE_CACHE_SLOTS 8192
#define OPCODE_CACHE_SLOTS 4096

/* How it carries a value unchanged from one place to another. */
enum transfer_kind {
    TRANSFER_NONE,
    /* `count` places from `from` go to `to`. */
    TRANSFER_MOVE,
    /* The same, to or from the stack pointer plus the shape's `value`. */
    TRANSFER_PUSH,
    TRANSFER_POP,
    /* The predicates in the mask `value`, counted from the first of their file. */
    TRANSFER_PACK,
    TRANSFER_UNPACK,
    /* It adds `value` to the stack pointer, or loads the pointer that a kernel starts with. */
    TRANSFER_MOVE_STACK,
    TRANSFER_START_STACK,
    /* `to` gets the number `value`. */
    TRANSFER_LITERAL,
};

struct transfer {
    uint8_t kind;
    uint8_t count;
    uint16_t to;
    uint16_t from;
};

struct shape {
    /* Its bits without the scheduling, and those without the guard and the target as well. */
    uint64_t key[2];
    uint64_t likeness[2];
    /* The guard is among the reads. */
    struct places reads;
    struct places writes;
    /* The distance to its target, the operand of a transfer, or the count of a wait or a limit. */
    int64_t value;
    struct transfer transfer;
    uint16_t properties;
    /* The place of its guard, or NO_PLACE. */
    uint16_t guard_place;
    /* The low half of a wide result, and the high half of a wide addend, or NO_PLACE. */
    uint16_t early_result;
    uint16_t late_source;
    /* The first register of the address that it stores to, or NO_PLACE. */
    uint16_t store_base;
    /* As encoded: 7 is always, and 15 never. */
    uint8_t guard;
    uint8_t flow;
    uint8_t space;
    uint8_t unit;
    uint8_t queue;
    uint8_t role;
    uint8_t least_stall;
    uint8_t barred_scoreboards;
    /* For a matrix instruction, the cycles until another of its kind can read the result. */
    uint8_t matrix_cycles;
    /* For DEPBAR: the scoreboards that it empties, and the one that it lets count `value`. */
    uint8_t drained;
    uint8_t counted;
    /* The register in each slot of the operand cache and how many follow, where the bit is set. */
    uint8_t reuse_bits;
    uint8_t slot_register[REUSE_SLOTS];
    uint8_t slot_count[REUSE_SLOTS];
    bool known;
    bool conditional;
    bool has_target;
    bool has_literal;
    bool misaligned;
    /* A barrier that the warp waits at. */
    bool blocking;
};

#define GUARD_ALWAYS 7
#define GUARD_INVERTED 8
#define GUARD_NEVER 15

/* Zero but for `isa` is empty. */
struct shapes {
    const struct rtfit_sass_isa *isa;
    struct arena arena;
    size_t count;
    const struct shape *cache[SHAPE_CACHE_SLOTS];
    struct {
        const struct rtfit_sass_form *form;
        const struct opcode *opcode;
    } opcodes[OPCODE_CACHE_SLOTS];
};

/* NULL where memory has run out. It lives until shapes_trim. */
const struct shape *shapes_find(struct shapes *shapes, uint64_t low_word, uint64_t high_word);

/* Forgets them all if they have grown too many to stay in the processor's cache. */
void shapes_trim(struct shapes *shapes);

/* Fills in the shape's transfer, and its value where that belongs to the transfer. */
void shape_find_transfer(struct shape *shape, const struct rtfit_sass_instruction *instruction);

#endif
