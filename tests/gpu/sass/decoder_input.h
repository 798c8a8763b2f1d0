/* What the decoder's fuzzer takes. */
#ifndef GPU_SASS_DECODER_INPUT_H
#define GPU_SASS_DECODER_INPUT_H

#include <stdint.h>

static const unsigned fuzzed_architectures[] = {87, 90, 80, 86, 89};

struct decoder_input {
    uint64_t code[2];
    uint64_t offset;
    /* An index of fuzzed_architectures. */
    uint8_t architecture;
    /* A byte of the operands to change, as a rewriter with a fault might. */
    uint8_t edit_at;
    uint8_t edit;
    uint8_t padding[5];
};

#endif
