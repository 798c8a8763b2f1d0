/*
 * The instructions that probes are made of. Results come first, and a pair is named by its even
 * register. Global accesses use the forms without a descriptor, so they need no uniform register.
 */
#ifndef GPU_PATCH_INSTRUCTIONS_H
#define GPU_PATCH_INSTRUCTIONS_H

#include "gpu/patch/assembler.h"

/* The one source of an instruction that need not be a register. Its values are the encoding's. */
struct source {
    enum {
        SOURCE_REGISTER = 1,
        SOURCE_LITERAL = 4,
        SOURCE_UNIFORM = 6
    } kind;
    uint32_t value;
};

static inline struct source from_register(unsigned number)
{
    return (struct source){SOURCE_REGISTER, number};
}

static inline struct source from_literal(uint32_t value)
{
    return (struct source){SOURCE_LITERAL, value};
}

static inline struct source from_uniform(unsigned number)
{
    return (struct source){SOURCE_UNIFORM, number};
}

/* Truth tables over the three sources of asm_logic. */
enum logic {
    LOGIC_A_AND_B = 0xc0,
    LOGIC_A_OR_B = 0xfc,
    LOGIC_NOT_A_AND_B = 0x0c,
};

enum comparison {
    COMPARE_BELOW = 1,
    COMPARE_EQUAL = 2,
    COMPARE_AT_LEAST = 6
};
enum vote {
    VOTE_ALL = 0,
    VOTE_ANY = 1
};
enum reduction {
    REDUCE_ADD,
    REDUCE_SIGNED_MIN,
    REDUCE_MAX
};

/* Where a generic address may lie. */
enum window {
    WINDOW_GLOBAL,
    WINDOW_LOCAL
};

enum special_register {
    SPECIAL_LANE = 0,
    /* The thread's three coordinates in one word. */
    SPECIAL_THREAD = 32,
    SPECIAL_BLOCK_X = 37,
    SPECIAL_BLOCK_Y = 38,
    SPECIAL_BLOCK_Z = 39,
    SPECIAL_LOWER_LANES = 57,
};

/* A place in global memory. A shared one is never read from a cache, nor held in one. */
struct global {
    unsigned pair;
    uint32_t offset;
    unsigned bytes;
    bool shared_with_host;
};

void asm_pause(struct assembler *code);
void asm_move(struct assembler *code, unsigned to, struct source from);
/* A value that binding fills in, and for an address both its halves. */
void asm_move_slot(struct assembler *code, unsigned to, enum slot_kind kind, uint32_t addend);
void asm_move_address(struct assembler *code, unsigned pair, enum slot_kind low, uint32_t addend);

void asm_add(struct assembler *code, unsigned to, unsigned a, struct source b);
/* pair = (a_high, a_low) + (b_high, b_low). It overwrites the predicate `carry`. */
void asm_add_wide(struct assembler *code, unsigned pair, const unsigned a[2],
                  const struct source b[2], unsigned carry);
void asm_multiply_add(struct assembler *code, unsigned to, unsigned a, uint32_t factor, unsigned c);
void asm_multiply_wide(struct assembler *code, unsigned pair, unsigned a, uint32_t factor);
/* pair = base + offset, of which the first is a pair. */
void asm_offset_address(struct assembler *code, unsigned pair, unsigned base, unsigned offset);
void asm_shift_right(struct assembler *code, unsigned to, unsigned a, unsigned bits);
void asm_logic(struct assembler *code, unsigned to, unsigned a, struct source b, enum logic logic);
/* to = a & b, and `nonzero` says whether that has any bit. */
void asm_test(struct assembler *code, unsigned nonzero, unsigned to, unsigned a, struct source b);
void asm_count_bits(struct assembler *code, unsigned to, unsigned from);
void asm_lowest_bit(struct assembler *code, unsigned to, unsigned from);

/* Unsigned. The predicate `to` holds where the comparison and `also` both do. */
void asm_compare(struct assembler *code, unsigned to, enum comparison comparison, unsigned a,
                 unsigned b, unsigned also);
void asm_compare_pairs(struct assembler *code, unsigned to, enum comparison comparison, unsigned a,
                       unsigned b, unsigned also);
void asm_both(struct assembler *code, unsigned to, unsigned a, unsigned b);
/* to = predicate ? value : 0. */
void asm_select(struct assembler *code, unsigned to, unsigned predicate, uint32_t value);
void asm_read_predicates(struct assembler *code, unsigned to, unsigned mask);
void asm_write_predicates(struct assembler *code, unsigned from, unsigned mask);

void asm_ballot(struct assembler *code, unsigned to, unsigned predicate);
void asm_vote(struct assembler *code, unsigned to, enum vote vote, unsigned predicate);
/* The active lanes whose pair has the same value. */
void asm_match(struct assembler *code, unsigned to, unsigned pair);
void asm_shuffle(struct assembler *code, unsigned to, unsigned from, unsigned lane);
void asm_converge(struct assembler *code, unsigned mask);
void asm_special(struct assembler *code, unsigned to, enum special_register special);

void asm_read_uniform_pair(struct assembler *code, unsigned pair, unsigned uniform_pair);
void asm_write_uniform(struct assembler *code, unsigned uniform, unsigned from);
void asm_read_uniform_predicate(struct assembler *code, unsigned to, unsigned uniform);
void asm_pack_uniform_predicates(struct assembler *code, unsigned uniform, unsigned mask);
void asm_unpack_uniform_predicates(struct assembler *code, unsigned uniform, unsigned mask);
void asm_uniform_move(struct assembler *code, unsigned uniform, uint32_t value);
/* pair = a * factor + added, all in uniform registers. */
void asm_uniform_multiply_wide(struct assembler *code, unsigned pair, unsigned a, uint32_t factor,
                               unsigned added);
/* Reading a convergence barrier also clears it. */
void asm_take_barrier(struct assembler *code, unsigned to, unsigned barrier);
void asm_write_barrier(struct assembler *code, unsigned barrier, unsigned from);

void asm_load_constant(struct assembler *code, unsigned to, unsigned bank, uint32_t offset);
void asm_load_stack(struct assembler *code, unsigned to, uint32_t offset);
void asm_store_stack(struct assembler *code, uint32_t offset, unsigned from);
void asm_load(struct assembler *code, unsigned to, struct global from);
void asm_store(struct assembler *code, struct global to, unsigned from);
/* These two are atomic, on 64 bits. */
void asm_reduce(struct assembler *code, enum reduction reduction, unsigned address, uint32_t offset,
                unsigned pair);
void asm_fetch_add(struct assembler *code, unsigned to, unsigned address, unsigned pair);
void asm_is_in(struct assembler *code, unsigned to, enum window window, unsigned address);
/* The host sees every earlier store before any later one. */
void asm_fence(struct assembler *code);

/* Each gives its index, for assembler_link. */
size_t asm_branch(struct assembler *code);
size_t asm_call(struct assembler *code);
void asm_trap(struct assembler *code);
/* Turns an absolute call into a relative one, which then needs assembler_link. */
void word_make_call_relative(struct word *word);

#endif
