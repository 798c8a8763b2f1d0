/* The bits of each instruction. models/sass describes the same fields, and the checker decodes. */
#include "gpu/patch/instructions.h"

/* Unbound code faults at its first probe, rather than write to some address that exists. */
#define UNBOUND 0xfbadbad0U

/* Fields of the high half. */
#define PREDICATE_OUT(predicate) ((uint64_t)(predicate) << 17)
#define SECOND_OUT_NONE ((uint64_t)PT << 20)
#define PREDICATE_IN(predicate) ((uint64_t)(predicate) << 23)
#define SECOND_IN(predicate) ((uint64_t)(predicate) << 13)
#define THIRD_IN(predicate) ((uint64_t)(predicate) << 4)
#define HAS_UNIFORM (UINT64_C(1) << 27)
#define NO_CARRIES (PREDICATE_OUT(PT) | PREDICATE_IN(NOT | PT))
#define WIDE_ADDRESS 0x100U
#define NORMAL_EVICTION 0x100000U
#define ORDER_GPU (7U << 13)
#define ORDER_SYSTEM (10U << 13)
#define ATOMIC_64 (2U << 9)
#define KEEP_DEPTH (1U << 22)

static struct word plain(unsigned opcode, unsigned d, unsigned a, uint32_t b, uint64_t high)
{
    return (struct word){opcode | d << 16 | (uint64_t)a << 24 | (uint64_t)b << 32, high};
}

static struct word with_source(unsigned opcode, unsigned d, unsigned a, struct source b,
                               uint64_t high)
{
    return plain(opcode | (unsigned)b.kind << 9, d, a, b.value,
                 b.kind == SOURCE_UNIFORM ? high | HAS_UNIFORM : high);
}

void asm_pause(struct assembler *code)
{
    assembler_emit(code, plain(0x918, 0, 0, 0, 0), LATENCY_LONG);
    if (!code->out_of_memory)
        word_raise_stall(&code->words.items[assembler_here(code) - 1], LONGEST_STALL);
}

void asm_move(struct assembler *code, unsigned to, struct source from)
{
    assembler_emit(code, with_source(0x002, to, 0, from, 0xf00), LATENCY_REGISTER);
}

void asm_move_slot(struct assembler *code, unsigned to, enum slot_kind kind, uint32_t addend)
{
    asm_move(code, to, from_literal(UNBOUND));
    assembler_add_slot(code, kind, addend);
}

void asm_move_address(struct assembler *code, unsigned pair, enum slot_kind low, uint32_t addend)
{
    asm_move_slot(code, pair, low, addend);
    asm_move_slot(code, pair + 1, low + 1, addend);
}

static struct word addition(unsigned to, unsigned a, struct source b, uint64_t carries)
{
    return with_source(0x010, to, a, b, RZ | SECOND_IN(NOT | PT) | SECOND_OUT_NONE | carries);
}

void asm_add(struct assembler *code, unsigned to, unsigned a, struct source b)
{
    assembler_emit(code, addition(to, a, b, NO_CARRIES), LATENCY_REGISTER);
}

void asm_add_wide(struct assembler *code, unsigned pair, const unsigned a[2],
                  const struct source b[2], unsigned carry)
{
    const uint64_t extended = 0x400;
    uint64_t out = PREDICATE_OUT(carry) | PREDICATE_IN(NOT | PT);
    uint64_t in = extended | PREDICATE_OUT(PT) | PREDICATE_IN(carry);

    assembler_emit(code, addition(pair, a[0], b[0], out), LATENCY_LONG);
    assembler_emit(code, addition(pair + 1, a[1], b[1], in), LATENCY_REGISTER);
}

void asm_multiply_add(struct assembler *code, unsigned to, unsigned a, uint32_t factor, unsigned c)
{
    assembler_emit(code, plain(0x824, to, a, factor, c | 0x200 | NO_CARRIES), LATENCY_REGISTER);
}

void asm_multiply_wide(struct assembler *code, unsigned pair, unsigned a, uint32_t factor)
{
    assembler_emit(code, plain(0x825, pair, a, factor, RZ | NO_CARRIES), LATENCY_REGISTER);
}

void asm_offset_address(struct assembler *code, unsigned pair, unsigned base, unsigned offset)
{
    assembler_emit(code, plain(0x825, pair, offset, 1, base | NO_CARRIES), LATENCY_REGISTER);
}

void asm_shift_right(struct assembler *code, unsigned to, unsigned a, unsigned bits)
{
    assembler_emit(code, plain(0x819, to, RZ, bits, a | 0x11600), LATENCY_REGISTER);
}

static struct word logic_word(unsigned nonzero, unsigned to, unsigned a, struct source b,
                              enum logic logic)
{
    return with_source(0x012, to, a, b,
                       RZ | (unsigned)logic << 8 | PREDICATE_OUT(nonzero) | PREDICATE_IN(NOT | PT));
}

void asm_logic(struct assembler *code, unsigned to, unsigned a, struct source b, enum logic logic)
{
    assembler_emit(code, logic_word(PT, to, a, b, logic), LATENCY_REGISTER);
}

void asm_test(struct assembler *code, unsigned nonzero, unsigned to, unsigned a, struct source b)
{
    assembler_emit(code, logic_word(nonzero, to, a, b, LOGIC_A_AND_B), LATENCY_LONG);
}

void asm_count_bits(struct assembler *code, unsigned to, unsigned from)
{
    assembler_emit(code, plain(0x309, to, 0, from, 0), LATENCY_RESULT);
}

/* BREV, then FLO.U32.SH. */
void asm_lowest_bit(struct assembler *code, unsigned to, unsigned from)
{
    assembler_emit(code, plain(0x301, to, 0, from, 0), LATENCY_RESULT);
    assembler_emit(code, plain(0x300, to, 0, to, 0x400 | PREDICATE_OUT(PT)), LATENCY_RESULT);
}

static uint64_t comparison_fields(unsigned to, enum comparison comparison, unsigned also)
{
    return (unsigned)comparison << 12 | PREDICATE_OUT(to) | SECOND_OUT_NONE | PREDICATE_IN(also);
}

void asm_compare(struct assembler *code, unsigned to, enum comparison comparison, unsigned a,
                 unsigned b, unsigned also)
{
    uint64_t high = comparison_fields(to, comparison, also) | THIRD_IN(PT);

    assembler_emit(code, plain(0x20c, 0, a, b, high), LATENCY_LONG);
}

void asm_compare_pairs(struct assembler *code, unsigned to, enum comparison comparison, unsigned a,
                       unsigned b, unsigned also)
{
    const uint64_t extended = 0x100;
    uint64_t high = comparison_fields(to, comparison, also) | extended | THIRD_IN(to);

    asm_compare(code, to, comparison, a, b, PT);
    assembler_emit(code, plain(0x20c, 0, a + 1, b + 1, high), LATENCY_LONG);
}

static void conjoin(struct assembler *code, unsigned to, unsigned a, uint64_t third)
{
    const uint64_t all_three = 0x1000;
    uint64_t high = PREDICATE_OUT(to) | SECOND_OUT_NONE | PREDICATE_IN(a) | SECOND_IN(PT);

    assembler_emit(code, plain(0x81c, 0, 0, 0, high | third | all_three), LATENCY_LONG);
}

void asm_both(struct assembler *code, unsigned to, unsigned a, unsigned b)
{
    conjoin(code, to, a, THIRD_IN(b));
}

void asm_read_uniform_predicate(struct assembler *code, unsigned to, unsigned uniform)
{
    const uint64_t third_is_uniform = 0x8;

    conjoin(code, to, PT, THIRD_IN(uniform) | third_is_uniform);
}

void asm_select(struct assembler *code, unsigned to, unsigned predicate, uint32_t value)
{
    assembler_emit(code, plain(0x807, to, RZ, value, PREDICATE_IN(predicate ^ NOT)),
                   LATENCY_REGISTER);
}

void asm_read_predicates(struct assembler *code, unsigned to, unsigned mask)
{
    assembler_emit(code, plain(0x803, to, RZ, mask, 0), LATENCY_LONG);
}

void asm_write_predicates(struct assembler *code, unsigned from, unsigned mask)
{
    assembler_emit(code, plain(0x804, 0, from, mask, 0), LATENCY_LONG);
}

static uint64_t vote_fields(unsigned to, enum vote vote, unsigned predicate)
{
    return (unsigned)vote << 8 | PREDICATE_OUT(to) | PREDICATE_IN(predicate);
}

void asm_ballot(struct assembler *code, unsigned to, unsigned predicate)
{
    assembler_emit(code, plain(0x806, to, 0, 0, vote_fields(PT, VOTE_ANY, predicate)),
                   LATENCY_LONG);
}

void asm_vote(struct assembler *code, unsigned to, enum vote vote, unsigned predicate)
{
    assembler_emit(code, plain(0x806, RZ, 0, 0, vote_fields(to, vote, predicate)), LATENCY_LONG);
}

void asm_pack_uniform_predicates(struct assembler *code, unsigned uniform, unsigned mask)
{
    assembler_emit(code, plain(0x883, uniform, RTFIT_SASS_URZ, mask, HAS_UNIFORM), LATENCY_LONG);
}

void asm_unpack_uniform_predicates(struct assembler *code, unsigned uniform, unsigned mask)
{
    assembler_emit(code, plain(0x884, 0, uniform, mask, HAS_UNIFORM), LATENCY_LONG);
}

void asm_match(struct assembler *code, unsigned to, unsigned pair)
{
    assembler_emit(code, plain(0x3a1, to, pair, 0, 0x8200 | PREDICATE_OUT(PT)), LATENCY_RESULT);
}

void asm_shuffle(struct assembler *code, unsigned to, unsigned from, unsigned lane)
{
    const uint32_t whole_warp = 0x1f00;

    assembler_emit(code, plain(0x589, to, from, lane | whole_warp, PREDICATE_OUT(PT)),
                   LATENCY_RESULT);
}

void asm_converge(struct assembler *code, unsigned mask)
{
    unsigned a = code->hopper ? mask : 0;
    unsigned b = code->hopper ? 0 : mask;

    assembler_emit(code, plain(0x348, 0, a, b, PREDICATE_IN(PT)), LATENCY_LONG);
}

void asm_special(struct assembler *code, unsigned to, enum special_register special)
{
    assembler_emit(code, plain(0x919, to, 0, 0, (unsigned)special << 8), LATENCY_RESULT);
}

/* IMAD.WIDE.U32 pair, RZ, RZ, UR: one instruction reads both halves. */
void asm_read_uniform_pair(struct assembler *code, unsigned pair, unsigned uniform_pair)
{
    assembler_emit(code, plain(0xe25, pair, RZ, uniform_pair, RZ | NO_CARRIES | HAS_UNIFORM),
                   LATENCY_LONG);
}

/* Its latency is variable before sm_90. */
void asm_write_uniform(struct assembler *code, unsigned uniform, unsigned from)
{
    assembler_emit(code, plain(code->hopper ? 0x2ca : 0x3c2, uniform, from, 0, PREDICATE_OUT(PT)),
                   code->hopper ? LATENCY_LONG : LATENCY_RESULT);
}

void asm_uniform_move(struct assembler *code, unsigned uniform, uint32_t value)
{
    assembler_emit(code, plain(0x882, uniform, 0, value, 0), LATENCY_LONG);
}

void asm_uniform_multiply_wide(struct assembler *code, unsigned pair, unsigned a, uint32_t factor,
                               unsigned added)
{
    assembler_emit(code, plain(0x8a5, pair, a, factor, added | NO_CARRIES | HAS_UNIFORM),
                   LATENCY_LONG);
}

void asm_take_barrier(struct assembler *code, unsigned to, unsigned barrier)
{
    assembler_emit(code, plain(0x355, to, barrier, 0, 0x100000), LATENCY_RESULT);
}

void asm_write_barrier(struct assembler *code, unsigned barrier, unsigned from)
{
    assembler_emit(code, plain(0x356, 0, barrier, from, 0), LATENCY_SOURCES);
}

static uint64_t size_field(unsigned bytes)
{
    return (bytes == 8 ? 5U : 4U) << 9;
}

void asm_load_constant(struct assembler *code, unsigned to, unsigned bank, uint32_t offset)
{
    assembler_emit(code, plain(0xb82, to, RZ, offset << 6 | bank << 22, size_field(4)),
                   LATENCY_RESULT);
}

void asm_load_stack(struct assembler *code, unsigned to, uint32_t offset)
{
    uint64_t high = size_field(4) | NORMAL_EVICTION;

    assembler_emit(code, plain(0x983, to, STACK_POINTER, offset << 8, high), LATENCY_RESULT);
}

void asm_store_stack(struct assembler *code, uint32_t offset, unsigned from)
{
    uint64_t high = size_field(4) | NORMAL_EVICTION;

    assembler_emit(code, plain(0x387, 0, STACK_POINTER, from | offset << 8, high), LATENCY_SOURCES);
}

static uint64_t global_fields(struct global place)
{
    return WIDE_ADDRESS | size_field(place.bytes) | NORMAL_EVICTION |
           (place.shared_with_host ? ORDER_SYSTEM : 0);
}

void asm_load(struct assembler *code, unsigned to, struct global from)
{
    uint64_t high = global_fields(from) | PREDICATE_OUT(PT);

    assembler_emit(code, plain(0x381, to, from.pair, from.offset << 8, high), LATENCY_RESULT);
}

void asm_store(struct assembler *code, struct global to, unsigned from)
{
    assembler_emit(code, plain(0x386, 0, to.pair, from | to.offset << 8, global_fields(to)),
                   LATENCY_SOURCES);
}

void asm_reduce(struct assembler *code, enum reduction reduction, unsigned address, uint32_t offset,
                unsigned pair)
{
    unsigned signed_64 = (code->hopper ? 3U : 5U) << 9;
    uint64_t high = WIDE_ADDRESS | ORDER_GPU | NORMAL_EVICTION | (uint64_t)reduction << 23 |
                    (reduction == REDUCE_SIGNED_MIN ? signed_64 : ATOMIC_64);

    assembler_emit(code, plain(0x98e, 0, address, pair | offset << 8, high), LATENCY_SOURCES);
}

void asm_fetch_add(struct assembler *code, unsigned to, unsigned address, unsigned pair)
{
    uint64_t high = WIDE_ADDRESS | ATOMIC_64 | ORDER_GPU | PREDICATE_OUT(PT) | NORMAL_EVICTION;

    assembler_emit(code, plain(0x3a8, to, address, pair, high), LATENCY_RESULT);
}

void asm_is_in(struct assembler *code, unsigned to, enum window window, unsigned address)
{
    assembler_emit(
        code,
        plain(0x3aa, RZ, address, 0, WIDE_ADDRESS | (unsigned)window << 9 | PREDICATE_OUT(to)),
        LATENCY_RESULT);
}

/* MEMBAR.ALL.SYS. */
void asm_fence(struct assembler *code)
{
    assembler_emit(code, plain(0x992, 0, 0, 0, 0xb000), LATENCY_BRANCH);
}

size_t asm_branch(struct assembler *code)
{
    assembler_emit(code, plain(0x947, 0, 0, 0, PREDICATE_IN(PT)), LATENCY_BRANCH);
    return assembler_here(code) - 1;
}

size_t asm_call(struct assembler *code)
{
    assembler_emit(code, plain(0x944, 0, 0, 0, PREDICATE_IN(PT) | KEEP_DEPTH), LATENCY_BRANCH);
    return assembler_here(code) - 1;
}

/* BPT.TRAP 0x1. */
void asm_trap(struct assembler *code)
{
    assembler_emit(code, plain(0x95c, 0, 0, 4, 0x300000), LATENCY_BRANCH);
}

void word_make_call_relative(struct word *word)
{
    word->low = (word->low & ~UINT64_C(0xfff)) | 0x944;
}
