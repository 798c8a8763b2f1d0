/* Reads the program's values for a probe or a call, from wherever they are by then. */
#ifndef GPU_PATCH_VALUES_H
#define GPU_PATCH_VALUES_H

#include "gpu/patch/patch.h"

#define NOT_SAVED UINT32_MAX

struct request_reads {
    /* The instruction's guard and address, and the registers that values name. */
    struct rtfit_sass_registers operands;
    struct rtfit_sass_registers named;
    /* It reads predicates from a copy, which whoever emits it must make. */
    bool predicate_copy;
    bool thread_state;
};

struct value_reader {
    struct assembler *code;
    const struct rtfit_sass_instruction *instruction;
    /* How far the stack pointer is below the program's. */
    uint32_t frame_bytes;
    /* For each register, its place in the frame or NOT_SAVED. NULL where all are intact. */
    const uint32_t *saved_at;
    /* The copy of the predicates is in the frame where that has registers, else in a register. */
    uint32_t predicate_copy;
    uint32_t thread_state_at;
    uint32_t variadic_at;
    /* A predicate that may be overwritten. */
    unsigned spare;
};

/* Refuses a value that does not exist, or that the request cannot take. */
bool value_check(struct rtfit_patch *patch, const struct request *request,
                 const struct rtfit_value *value);
unsigned value_words(const struct rtfit_value *value);
size_t values_words(const struct rtfit_value *values, size_t count);
struct request_reads request_reads(const struct rtfit_patch *patch, const struct request *request);

/* Gives the register or pair that holds it: one of the program's, or else `spare`. */
unsigned value_locate(const struct value_reader *reader, const struct rtfit_value *value,
                      unsigned spare);
void value_load(const struct value_reader *reader, const struct rtfit_value *value, unsigned to);

/*
 * Gives the predicate operand that holds for the selected threads. Where there is none, it makes
 * one in `predicate`, and may overwrite `spare_pair`.
 */
unsigned threads_select(const struct value_reader *reader, enum rtfit_threads threads,
                        unsigned predicate, unsigned spare_pair);
bool threads_need_predicate(const struct rtfit_sass_instruction *instruction,
                            enum rtfit_threads threads);

/* The predicate without which a copy reads nothing, as an operand. PT for any other. */
unsigned copy_condition(const struct rtfit_sass_instruction *instruction);

static inline bool threads_are_of_one_space(enum rtfit_threads threads)
{
    return threads == RTFIT_THREADS_GLOBAL || threads == RTFIT_THREADS_LOCAL;
}

static inline unsigned guard_operand(const struct rtfit_sass_instruction *instruction)
{
    return instruction->guard | (instruction->guard_inverted ? NOT : 0);
}

static inline const struct rtfit_value *request_value(const struct rtfit_patch *patch,
                                                      const struct request *request, size_t index)
{
    return &patch->values.items[request->first_value + index];
}

#endif
