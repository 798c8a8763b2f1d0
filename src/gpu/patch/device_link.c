/*
 * Copies device functions into a patched function. They were compiled to call and return by
 * absolute address. Here all such addresses become offsets in the patched function's code.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/binary/bytes.h"
#include "gpu/patch/device_code.h"
#include "gpu/patch/instructions.h"

#define OPCODE_MASK 0xfffU
#define OPCODE_RETURN 0x950U
#define RETURN_IS_ABSOLUTE (UINT64_C(1) << 21)

static void add_call(struct rtfit_patch *patch, size_t word, size_t callee)
{
    struct pending_call call = {word, &patch->ledger->device_code->functions[callee]};
    struct rtfit_error error;

    if (!ARRAY_PUSH(&patch->calls, call, &error))
        patch->result.code.out_of_memory = true;
}

static void relocate(struct rtfit_patch *patch, size_t start,
                     const struct rtfit_cubin_relocation *relocation)
{
    size_t index = start + relocation->offset / WORD_BYTES;
    struct word *word = &patch->result.code.words.items[index];

    if (relocation->type == RELOCATION_LOW) {
        word_set_literal(word, (uint32_t)(start * WORD_BYTES + (uint64_t)relocation->addend));
    } else if (relocation->type == RELOCATION_HIGH) {
        word_set_literal(word, 0);
    } else if (!is_yield_relocation(relocation->type)) {
        word_make_call_relative(word);
        add_call(patch, index, relocation->function->index);
    }
}

/* Every instruction is known, and any barrier's number fits, so none of this can fail. */
static struct word mirrored_word(const struct rtfit_cubin_function *function, size_t at)
{
    const struct rtfit_sass_isa *isa;
    struct rtfit_sass_instruction instruction;
    struct rtfit_error error;
    uint8_t bytes[WORD_BYTES];

    memcpy(bytes, function->code + at, sizeof(bytes));
    if (rtfit_sass_isa_get(rtfit_cubin_info(function->cubin)->sm, &isa, &error) &&
        rtfit_sass_decode(isa, bytes, at, &instruction)) {
        device_code_mirror_barriers(&instruction);
        rtfit_sass_encode(&instruction, bytes, &error);
    }
    return (struct word){load_u64(bytes), load_u64(bytes + 8)};
}

static void copy_function(struct rtfit_patch *patch, const struct rtfit_cubin_function *function)
{
    struct assembler *code = &patch->result.code;
    size_t start = assembler_here(code);

    for (size_t at = 0; at < function->code_bytes; at += WORD_BYTES) {
        struct word word = mirrored_word(function, at);
        bool returns = (word.low & OPCODE_MASK) == OPCODE_RETURN && word.high & RETURN_IS_ABSOLUTE;

        if (returns)
            word.high &= ~RETURN_IS_ABSOLUTE;
        assembler_copy(code, word);
        if (returns)
            assembler_link(code, assembler_here(code) - 1, 0);
    }
    for (size_t i = 0; i < function->relocation_count && !code->out_of_memory; i++)
        relocate(patch, start, &function->relocations[i]);
}

void device_code_append(struct rtfit_patch *patch)
{
    struct assembler *code = &patch->result.code;

    if (patch->calls.count == 0 || patch->refused)
        return;
    /* Where each function's copy starts, or 0. */
    size_t *starts =
        calloc(rtfit_cubin_function_count(patch->ledger->device_code->cubin), sizeof(size_t));

    code->out_of_memory |= !starts;
    for (size_t i = 0; starts && i < patch->calls.count; i++) {
        const struct rtfit_cubin_function *callee = patch->calls.items[i].callee->function;

        if (starts[callee->index] == 0) {
            starts[callee->index] = assembler_here(code);
            copy_function(patch, callee);
        }
        assembler_link(code, patch->calls.items[i].word, starts[callee->index]);
    }
    free(starts);
}
