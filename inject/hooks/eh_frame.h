/* Finds the call frame instructions of a function in a loaded object's unwind tables. */
#ifndef HOOKS_EH_FRAME_H
#define HOOKS_EH_FRAME_H

#include <stdbool.h>
#include <stdint.h>

/* Reading past `end` gives zeros. */
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
};

/* A little-endian number of up to 8 bytes. */
uint64_t cursor_fixed(struct cursor *cursor, unsigned bytes);
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);
/* Skips a length and that many bytes. */
void cursor_skip_block(struct cursor *cursor);

struct frame_program {
    uintptr_t function;
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_register;
    /* The CIE's instructions, then the FDE's. */
    struct cursor common;
    struct cursor own;
};

/* False where `pc` has no entry, or the tables use encodings that no 64-bit linker writes. */
bool eh_frame_find(const uint8_t *index, uintptr_t pc, struct frame_program *program);

#endif
