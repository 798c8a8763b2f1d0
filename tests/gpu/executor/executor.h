/*
 * Runs sm_80 to sm_90 machine code a warp at a time, as an oracle for tests. Wherever a GPU might
 * compute something wrong, it stops and names the instruction. See docs/executor.md.
 */
#ifndef EXECUTOR_EXECUTOR_H
#define EXECUTOR_EXECUTOR_H

#include <stdio.h>

#include <rtfit/cubin.h>

#include "base/error.h"

/* One allocation: its device address, its exact size, and where the host keeps its contents. */
struct extent {
    uint64_t address;
    uint64_t bytes;
    uint8_t *contents;
};

/* Global memory belongs to the caller. */
struct global_memory {
    /* Zeroed memory for a module's variables, which the caller frees after the program. */
    bool (*allocate)(void *owner, uint64_t bytes, struct extent *extent);
    bool (*find)(uint64_t address, struct extent *extent);
    void *owner;
};

/* A cubin that has been loaded and relocated. */
struct program;

/* Copies the image. */
bool program_load(const void *image, size_t size, const struct global_memory *memory,
                  struct program **program, struct rtfit_error *error);
/* Accepts NULL. */
void program_free(struct program *program);
const struct rtfit_cubin *program_cubin(const struct program *program);
/* A __device__ or __constant__ variable. */
bool program_find_variable(const struct program *program, const char *name, struct extent *extent);

struct launch {
    struct program *program;
    const struct rtfit_cubin_function *kernel;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_shared_bytes;
    /* All blocks are resident at once. */
    bool cooperative;
    /* The kernel's `parameter_bytes`. */
    const void *parameters;
    /* It stops after this many warp instructions, since it probably hangs. */
    uint64_t instruction_limit;
    /* Where to write a line of JSON with the counts, and a line for each global access, or NULL. */
    FILE *counts;
    FILE *accesses;
};

/* One launch of a program at a time. */
bool execute(const struct launch *launch, struct rtfit_error *error);

#endif
