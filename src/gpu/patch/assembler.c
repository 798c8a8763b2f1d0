#include "gpu/patch/assembler.h"

#include <stdlib.h>

#include "gpu/sass/form.h"

#define LONGEST_STALL_WITHOUT_YIELD 11
/* A scoreboard is set a cycle after its instruction issues. */
#define SCOREBOARD_STALL 2
/* An operand may stay cached over instructions that do not use its slot. */
#define REUSE_REACH 16

static const unsigned stalls[] = {
    [LATENCY_REGISTER] = 6,
    [LATENCY_LONG] = 13,
    [LATENCY_BRANCH] = 6,
    [LATENCY_RESULT] = SCOREBOARD_STALL,
    [LATENCY_SOURCES] = SCOREBOARD_STALL,
};

/* The field lies within one half. */
static void set_field(struct word *word, unsigned at, unsigned bits, uint64_t value)
{
    uint64_t *half = at < 64 ? &word->low : &word->high;
    uint64_t mask = ((UINT64_C(1) << bits) - 1) << at % 64;

    *half = (*half & ~mask) | (value << at % 64 & mask);
}

static void set_stall(struct word *word, unsigned cycles)
{
    set_field(word, STALL_AT, 4, cycles);
    if (cycles > LONGEST_STALL_WITHOUT_YIELD) {
        word_clear_reuse(word);
        set_field(word, YIELD_AT, 1, 0);
    }
}

void word_set_guard(struct word *word, unsigned predicate)
{
    set_field(word, GUARD_AT, 4, predicate);
}

void word_set_literal(struct word *word, uint32_t literal)
{
    set_field(word, LITERAL_AT_BYTE * 8, 32, literal);
}

unsigned word_stall(const struct word *word)
{
    return word->high >> STALL_AT % 64 & 0xf;
}

void word_raise_stall(struct word *word, unsigned cycles)
{
    if (word_stall(word) != 0 && word_stall(word) < cycles)
        set_stall(word, cycles);
}

void word_clear_reuse(struct word *word)
{
    set_field(word, REUSE_AT, REUSE_BITS, 0);
}

void word_set_scoreboard(struct word *word, enum latency latency, unsigned scoreboard)
{
    set_field(word, latency == LATENCY_RESULT ? WRITE_SCOREBOARD_AT : READ_SCOREBOARD_AT, 3,
              scoreboard);
    word_raise_stall(word, SCOREBOARD_STALL);
}

void assembler_start(struct assembler *code, unsigned sm, unsigned scoreboard)
{
    *code = (struct assembler){.hopper = sm >= 90, .scoreboard = scoreboard, .guard = PT};
}

void assembler_free(struct assembler *code)
{
    free(code->words.items);
    free(code->slots.items);
    *code = (struct assembler){0};
}

void assembler_copy(struct assembler *code, struct word word)
{
    struct rtfit_error error;

    word.high |= (uint64_t)code->wait_mask << WAIT_MASK_AT % 64;
    code->wait_mask = 0;
    if (code->out_of_memory || !ARRAY_PUSH(&code->words, word, &error))
        code->out_of_memory = true;
}

void assembler_emit(struct assembler *code, struct word word, enum latency latency)
{
    bool variable = latency == LATENCY_RESULT || latency == LATENCY_SOURCES;

    word_set_guard(&word, code->guard);
    set_field(&word, YIELD_AT, 1, 1);
    set_field(&word, WRITE_SCOREBOARD_AT, 3, RTFIT_SASS_NO_SCOREBOARD);
    set_field(&word, READ_SCOREBOARD_AT, 3, RTFIT_SASS_NO_SCOREBOARD);
    set_stall(&word, stalls[latency]);
    if (variable)
        word_set_scoreboard(&word, latency, code->scoreboard);
    assembler_copy(code, word);
    code->guard = PT;
    code->wait_mask = variable ? 1U << code->scoreboard : 0;
}

void assembler_clear_reuse(struct assembler *code)
{
    size_t end = assembler_here(code);

    for (size_t i = end > REUSE_REACH ? end - REUSE_REACH : 0; i < end; i++)
        word_clear_reuse(&code->words.items[i]);
}

void assembler_add_slot(struct assembler *code, enum slot_kind kind, uint32_t addend)
{
    struct rtfit_error error;
    struct rtfit_rewrite_slot slot = {
        .at = (assembler_here(code) - 1) * WORD_BYTES + LITERAL_AT_BYTE,
        .kind = kind,
        .addend = addend,
    };

    if (code->out_of_memory || !ARRAY_PUSH(&code->slots, slot, &error))
        code->out_of_memory = true;
}

/* The distance is in units of four bytes from the next instruction. sm_90 split its field. */
void assembler_link(struct assembler *code, size_t from, size_t to)
{
    if (code->out_of_memory)
        return;
    struct word *word = &code->words.items[from];
    uint64_t distance = (to - from - 1) * (WORD_BYTES / 4);

    if (code->hopper) {
        set_field(word, 16, 8, distance);
        distance >>= 8;
    }
    set_field(word, 34, 30, distance);
    set_field(word, 64, 18, distance >> 30);
}
