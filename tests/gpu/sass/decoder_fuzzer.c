/* libFuzzer's target for the decoder, the printer and the encoder. */
#include <stdlib.h>
#include <string.h>

#include <rtfit/sass.h>

#include "base/array.h"
#include "decoder_input.h"

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void inspect(const struct rtfit_sass_instruction *instruction)
{
    struct rtfit_sass_registers reads;
    struct rtfit_sass_registers writes;
    char text[RTFIT_SASS_TEXT_BYTES];
    size_t length = rtfit_sass_print(instruction, text);

    require(length > 0 && length == strlen(text));
    rtfit_sass_effects(instruction, &reads, &writes);
    require(!(reads.general[3] >> 63) && !(writes.general[3] >> 63));
    require(instruction->form || rtfit_sass_is_conditional(instruction));
    for (size_t i = 0; i < instruction->operand_count; i++)
        require(rtfit_sass_operand_name(instruction, i) != NULL);
}

/* Whatever the encoder accepts must decode as the same operation. */
static void edit(const struct rtfit_sass_isa *isa, const struct decoder_input *input,
                 struct rtfit_sass_instruction *instruction)
{
    uint8_t code[RTFIT_SASS_INSTRUCTION_BYTES];
    struct rtfit_sass_instruction again;
    struct rtfit_error error;

    ((uint8_t *)instruction->operands)[input->edit_at % sizeof(instruction->operands)] =
        input->edit;
    inspect(instruction);
    if (!rtfit_sass_encode(instruction, code, &error))
        return;
    rtfit_sass_decode(isa, code, input->offset, &again);
    require(strcmp(rtfit_sass_opcode(&again), rtfit_sass_opcode(instruction)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t code[RTFIT_SASS_INSTRUCTION_BYTES];
    struct rtfit_sass_instruction instruction;
    const struct rtfit_sass_isa *isa;
    struct rtfit_error error;
    struct decoder_input input = {0};

    if (size > 0)
        memcpy(&input, data, size < sizeof(input) ? size : sizeof(input));
    require(rtfit_sass_isa_get(
        fuzzed_architectures[input.architecture % COUNT_OF(fuzzed_architectures)], &isa, &error));
    rtfit_sass_decode(isa, input.code, input.offset, &instruction);
    inspect(&instruction);
    require(rtfit_sass_encode(&instruction, code, &error));
    require(memcmp(code, input.code, sizeof(code)) == 0);
    edit(isa, &input, &instruction);
    return 0;
}
