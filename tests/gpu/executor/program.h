/* The inside of a loaded program. */
#ifndef EXECUTOR_PROGRAM_H
#define EXECUTOR_PROGRAM_H

#include <gelf.h>

#include "executor.h"
#include "step.h"

/* Each function's code has a window of its own in the address space. */
#define CODE_BASE UINT64_C(0x12300000000)
#define CODE_WINDOW_BITS 24

struct routine {
    const struct rtfit_cubin_function *function;
    /* One for each instruction, NULL until it first runs. */
    struct step **steps;
    /* Its own constant banks. Those that are empty are the program's. */
    struct extent banks[RTFIT_CONSTANT_BANKS];
    uint64_t shared_bytes;
};

struct program {
    uint8_t *image;
    size_t size;
    Elf *elf;
    struct rtfit_cubin *cubin;
    const struct rtfit_sass_isa *isa;
    struct global_memory memory;
    struct routine *routines;
    struct extent banks[RTFIT_CONSTANT_BANKS];
    /* Where each section was put. Code stays in `image`, where it is relocated. */
    struct extent *sections;
    size_t section_count;
    Elf_Data *symbols;
    size_t symbol_names;
};

static inline uint64_t code_address(size_t function_index)
{
    return CODE_BASE + ((uint64_t)function_index << CODE_WINDOW_BITS);
}

bool program_relocate(struct program *program, struct rtfit_error *error);

#endif
