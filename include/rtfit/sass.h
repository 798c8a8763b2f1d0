/*
 * Decodes, prints and encodes NVIDIA machine code (SASS), one instruction at a time.
 *
 * Only rtfit_sass_isa_get allocates, and every function may be called from any thread. Structs
 * keep their size and enums their values; later releases may add values and use reserved fields.
 */
#ifndef RTFIT_SASS_H
#define RTFIT_SASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <rtfit/error.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTFIT_SASS_INSTRUCTION_BYTES 16
#define RTFIT_SASS_MAX_OPERANDS 10
#define RTFIT_SASS_MAX_MODIFIERS 16
/* Room for any instruction's text and its NUL. */
#define RTFIT_SASS_TEXT_BYTES 1024

/* The registers that read as zero or true, and discard what is written to them. */
#define RTFIT_SASS_RZ 255
#define RTFIT_SASS_URZ 63
#define RTFIT_SASS_PT 7

#define RTFIT_SASS_NO_SCOREBOARD 7

/* One architecture's instruction set. */
struct rtfit_sass_isa;
/* One encoding of one instruction. */
struct rtfit_sass_form;

enum rtfit_sass_operand_kind {
    /* `count` consecutive registers from `number`. */
    RTFIT_SASS_REGISTER = 0,
    RTFIT_SASS_UNIFORM_REGISTER = 1,
    RTFIT_SASS_PREDICATE = 2,
    RTFIT_SASS_UNIFORM_PREDICATE = 3,
    /* A convergence barrier, B0 to B15. */
    RTFIT_SASS_BARRIER = 4,
    /* PR and UPR: the predicates that the instruction's last operand, a mask, picks. */
    RTFIT_SASS_PREDICATE_FILE = 5,
    RTFIT_SASS_UNIFORM_PREDICATE_FILE = 6,
    /* Literals. `value` is the integer, or the bits of the floating-point number. */
    RTFIT_SASS_INTEGER = 7,
    RTFIT_SASS_FLOAT16 = 8,
    RTFIT_SASS_BFLOAT16 = 9,
    RTFIT_SASS_FLOAT32 = 10,
    RTFIT_SASS_FLOAT64 = 11,
    /* `bytes` bytes at an address, made up as below, in the constant bank `bank`. */
    RTFIT_SASS_CONSTANT = 12,
    /*
     * An address in `space`: the sum of `count` registers from `number`, times the stride
     * (rtfit_sass_stride), `uniform_count` uniform registers from `uniform_number`, and `value`.
     * Either count may be 0, and 2 makes a 64-bit number.
     */
    RTFIT_SASS_ADDRESS = 13,
    /* `value` is an offset in the code, counted like the instruction's own `offset`. */
    RTFIT_SASS_TARGET = 14,
    /* For these three, rtfit_sass_operand_name gives the name of `selector`. */
    RTFIT_SASS_SPECIAL_REGISTER = 15,
    RTFIT_SASS_SCOREBOARD = 16,
    RTFIT_SASS_KEYWORD = 17,
    /* `value` has a bit for each scoreboard. */
    RTFIT_SASS_SCOREBOARD_SET = 18,
};

enum rtfit_sass_operand_flag {
    /* For an address these two describe the memory. Its registers are only ever read. */
    RTFIT_SASS_READ = 1 << 0,
    RTFIT_SASS_WRITTEN = 1 << 1,
    RTFIT_SASS_NEGATED = 1 << 2,
    RTFIT_SASS_ABSOLUTE = 1 << 3,
    RTFIT_SASS_INVERTED = 1 << 4,
    /* An address's uniform registers hold a cache policy, and are not added to it. */
    RTFIT_SASS_DESCRIPTOR = 1 << 5,
    /* The registers only lead to the data: they hold coordinates or a tensor map's address. */
    RTFIT_SASS_INDIRECT = 1 << 6,
};

enum rtfit_sass_space {
    RTFIT_SASS_SPACE_NONE = 0,
    RTFIT_SASS_SPACE_GLOBAL = 1,
    RTFIT_SASS_SPACE_SHARED = 2,
    RTFIT_SASS_SPACE_LOCAL = 3,
    /* Global, shared or local, as the address decides when it runs. */
    RTFIT_SASS_SPACE_GENERIC = 4,
    RTFIT_SASS_SPACE_CONSTANT = 5,
    RTFIT_SASS_SPACE_TEXTURE = 6,
    RTFIT_SASS_SPACE_SURFACE = 7,
    RTFIT_SASS_SPACE_UNKNOWN = 8,
};

/* What an instruction does to the order of execution, when its conditions hold. */
enum rtfit_sass_flow {
    RTFIT_SASS_FLOW_NEXT = 0,
    /* BRA, to its target. */
    RTFIT_SASS_FLOW_BRANCH = 1,
    /* BRX and BRXU, to the sum of a register pair and the target. */
    RTFIT_SASS_FLOW_INDIRECT_BRANCH = 2,
    /* CALL.REL has a target. CALL.ABS has an integer, which a relocation fills in. */
    RTFIT_SASS_FLOW_CALL = 3,
    RTFIT_SASS_FLOW_INDIRECT_CALL = 4,
    RTFIT_SASS_FLOW_RETURN = 5,
    RTFIT_SASS_FLOW_EXIT = 6,
    RTFIT_SASS_FLOW_TRAP = 7,
    /* The next four go on to the next instruction. BSSY's target is where its threads meet. */
    RTFIT_SASS_FLOW_DIVERGE = 8,
    /* BSYNC waits for the threads of a barrier, and BREAK leaves them. */
    RTFIT_SASS_FLOW_CONVERGE = 9,
    RTFIT_SASS_FLOW_BREAK = 10,
    /* WARPSYNC.COLLECTIVE, whose target is the end of the region that it opens. */
    RTFIT_SASS_FLOW_COLLECTIVE = 11,
    RTFIT_SASS_FLOW_UNKNOWN = 12,
};

enum rtfit_sass_property {
    /* An atomic or a copy both loads and stores. A prefetch has a space and does neither. */
    RTFIT_SASS_LOADS = 1 << 0,
    RTFIT_SASS_STORES = 1 << 1,
    RTFIT_SASS_ATOMIC = 1 << 2,
    /*
     * It may read its sources and write its results after later instructions have issued, on at
     * least one chip. Only a scoreboard, its own or that of a later one in its queue, says when.
     */
    RTFIT_SASS_ASYNCHRONOUS = 1 << 3,
    /* It depends on its offset. It can move only by being encoded again, and if it has a target. */
    RTFIT_SASS_PC_RELATIVE = 1 << 4,
    /* It runs once for the warp, and its guard is a uniform predicate. */
    RTFIT_SASS_UNIFORM = 1 << 5,
};

struct rtfit_sass_operand {
    /* enum rtfit_sass_operand_kind, which says which of the other fields have a meaning. */
    uint8_t kind;
    /* enum rtfit_sass_operand_flag. */
    uint8_t flags;
    uint8_t number;
    uint8_t count;
    uint8_t uniform_number;
    uint8_t uniform_count;
    /* Which name or suffix, such as .H1_H1, it has. */
    uint8_t selector;
    /* enum rtfit_sass_space. */
    uint8_t space;
    uint8_t bank;
    uint8_t bytes;
    /* The bit of the control's `reuse` that keeps it in the operand cache, or 0. */
    uint8_t reuse_bit;
    uint8_t reserved[5];
    int64_t value;
};

/* The scheduling that the compiler chose. */
struct rtfit_sass_control {
    uint8_t stall_cycles;
    /* As encoded: 0 prefers another warp next, and 1 this one. */
    uint8_t yield;
    /* Released when the results are written, and when the sources have been read. */
    uint8_t write_scoreboard;
    uint8_t read_scoreboard;
    /* A bit for each scoreboard that must be released before it issues. */
    uint8_t wait_mask;
    /* Where `yield` is 1, the operands to keep in the cache. Else a mark for the scheduler. */
    uint8_t reuse;
    uint8_t reserved[2];
};

struct rtfit_sass_instruction {
    /* NULL where the table does not know it. Then it has no operands, and may do anything. */
    const struct rtfit_sass_form *form;
    /* As decoded, least significant first. Only an unknown instruction is encoded from these. */
    uint64_t bits[2];
    uint64_t decoded_offset;
    /* Where it is. To move it, change this and encode it. */
    uint64_t offset;
    struct rtfit_sass_control control;
    /* The predicate that it runs under, or RTFIT_SASS_PT. */
    uint8_t guard;
    uint8_t guard_inverted;
    /* enum rtfit_sass_flow. */
    uint8_t flow;
    /* enum rtfit_sass_space. For a copy, the side that is not shared memory. */
    uint8_t space;
    /* enum rtfit_sass_property. */
    uint16_t properties;
    /* What each thread loads or stores, or 0 where the instruction does not say. */
    uint8_t access_bytes;
    uint8_t operand_count;
    uint64_t reserved;
    /* Choices within the form. Read them through rtfit_sass_has_modifier. */
    uint8_t modifiers[RTFIT_SASS_MAX_MODIFIERS];
    /* In printed order, with those that the text leaves out. Only `operand_count` are set. */
    struct rtfit_sass_operand operands[RTFIT_SASS_MAX_OPERANDS];
};

/* A set of registers, with a bit for each. It never holds RZ, URZ, PT or UPT. */
struct rtfit_sass_registers {
    uint64_t general[4];
    uint64_t uniform;
    uint16_t barriers;
    uint8_t predicates;
    uint8_t uniform_predicates;
    uint32_t reserved;
};

/* `sm` is 87 for sm_87, and 90 for sm_90 and sm_90a. The result lives as long as the process. */
RTFIT_API bool rtfit_sass_isa_get(unsigned sm, const struct rtfit_sass_isa **isa,
                                  struct rtfit_error *error);

/*
 * Decodes the RTFIT_SASS_INSTRUCTION_BYTES at `code`, which lie at `offset` in their section.
 * Returns whether the table knows them. Either way `instruction` can be used with all below.
 */
RTFIT_API bool rtfit_sass_decode(const struct rtfit_sass_isa *isa, const void *code,
                                 uint64_t offset, struct rtfit_sass_instruction *instruction);

/*
 * Writes a decoded instruction, whose offset, guard, control and operands may have been changed.
 * Fails, and leaves `code` alone, where its form cannot express them, or it is unknown and changed.
 */
RTFIT_API bool rtfit_sass_encode(const struct rtfit_sass_instruction *instruction, void *code,
                                 struct rtfit_error *error);

/* Writes "@P0 LDG.E R2, desc[UR4][R2.64]" and returns its length. */
RTFIT_API size_t rtfit_sass_print(const struct rtfit_sass_instruction *instruction,
                                  char text[RTFIT_SASS_TEXT_BYTES]);

/* "LDG", or "UNKNOWN". */
RTFIT_API const char *rtfit_sass_opcode(const struct rtfit_sass_instruction *instruction);

/* Writes the opcode with its modifiers, "LDG.E.64", and returns its length. */
RTFIT_API size_t rtfit_sass_mnemonic(const struct rtfit_sass_instruction *instruction,
                                     char text[RTFIT_SASS_TEXT_BYTES]);

/* `modifier` has no dot: "64". */
RTFIT_API bool rtfit_sass_has_modifier(const struct rtfit_sass_instruction *instruction,
                                       const char *modifier);

/* The name of the operand's selector, such as "SR_TID.X" or "H1_H1". It may be empty. */
RTFIT_API const char *rtfit_sass_operand_name(const struct rtfit_sass_instruction *instruction,
                                              size_t operand);

/* What the register of an address is multiplied by: 1, 4, 8 or 16. */
RTFIT_API unsigned rtfit_sass_stride(const struct rtfit_sass_operand *address);

/* False where it has no RTFIT_SASS_TARGET operand. */
RTFIT_API bool rtfit_sass_target(const struct rtfit_sass_instruction *instruction, int64_t *offset);

/*
 * Whether it may have no effect in a thread that reaches it: it has a guard, or it changes the
 * flow only under a second predicate or a test of the warp (BRA.DIV), or it is unknown.
 */
RTFIT_API bool rtfit_sass_is_conditional(const struct rtfit_sass_instruction *instruction);

/*
 * What it may read, its guard included, and write. Whatever it writes only in part is also read.
 * An unknown instruction reads and writes everything. What a callee does is not included.
 */
RTFIT_API void rtfit_sass_effects(const struct rtfit_sass_instruction *instruction,
                                  struct rtfit_sass_registers *reads,
                                  struct rtfit_sass_registers *writes);

#ifdef __cplusplus
}
#endif

#endif
