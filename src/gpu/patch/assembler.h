/*
 * Emits machine code, and schedules it in the safest way: each instruction has finished before the
 * next one issues. One of fixed latency stalls for the longest that any reader needs. Any other
 * sets the assembler's scoreboard, and whatever is emitted next waits for that.
 */
#ifndef GPU_PATCH_ASSEMBLER_H
#define GPU_PATCH_ASSEMBLER_H

#include <rtfit/gpu_rewrite.h>

#include "base/array.h"

#define WORD_BYTES RTFIT_SASS_INSTRUCTION_BYTES
#define RZ RTFIT_SASS_RZ
#define PT RTFIT_SASS_PT
#define STACK_POINTER 1
#define ALL_SCOREBOARDS 0x3fU
#define LONGEST_STALL 15

/* A predicate operand is the predicate's number, plus this where it is inverted. */
#define NOT 8U

/* What binding writes into an instruction's literal. Each high half follows its low one. */
enum slot_kind {
    SLOT_COUNTER_LOW,
    SLOT_COUNTER_HIGH,
    SLOT_CONTROL_LOW,
    SLOT_CONTROL_HIGH,
    SLOT_RING_LOW,
    SLOT_RING_HIGH,
    SLOT_RING_MASK,
    SLOT_PROBE,
};

/* Where an instruction has its 32-bit literal. */
#define LITERAL_AT_BYTE 4

struct word {
    uint64_t low;
    uint64_t high;
};

enum latency {
    LATENCY_REGISTER,
    /* For predicates, votes and the uniform data path. */
    LATENCY_LONG,
    LATENCY_BRANCH,
    /* Variable: until the result is written, or for a store until the sources are read. */
    LATENCY_RESULT,
    LATENCY_SOURCES,
};

struct assembler {
    ARRAY_OF(struct word) words;
    /* Their places count from the first word. */
    ARRAY_OF(struct rtfit_rewrite_slot) slots;
    bool hopper;
    unsigned scoreboard;
    /* These two apply to the next instruction only. */
    unsigned wait_mask;
    unsigned guard;
    /* Once this is set, nothing more is emitted. */
    bool out_of_memory;
};

void assembler_start(struct assembler *code, unsigned sm, unsigned scoreboard);
void assembler_free(struct assembler *code);

/* Appends a word that has its guard and its control fields. It only gains the due waits. */
void assembler_copy(struct assembler *code, struct word word);
/* Appends a word that has neither. */
void assembler_emit(struct assembler *code, struct word word, enum latency latency);
/* Lets no word so far keep an operand in the cache for one that comes later. */
void assembler_clear_reuse(struct assembler *code);
/* Makes the last word's literal a slot. */
void assembler_add_slot(struct assembler *code, enum slot_kind kind, uint32_t addend);

/* Points the branch, call or return at the index `from` to the index `to`. */
void assembler_link(struct assembler *code, size_t from, size_t to);

static inline size_t assembler_here(const struct assembler *code)
{
    return code->words.count;
}

/* Guards the next instruction: asm_store(when(code, predicate), ...). */
static inline struct assembler *when(struct assembler *code, unsigned predicate)
{
    code->guard = predicate;
    return code;
}

void word_set_guard(struct word *word, unsigned predicate);
void word_set_literal(struct word *word, uint32_t literal);
unsigned word_stall(const struct word *word);
/* Never shortens it, and leaves alone a stall of 0, which has a meaning of its own. */
void word_raise_stall(struct word *word, unsigned cycles);
void word_clear_reuse(struct word *word);
void word_set_scoreboard(struct word *word, enum latency latency, unsigned scoreboard);

#endif
