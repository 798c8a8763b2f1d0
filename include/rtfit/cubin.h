/*
 * A cubin: NVIDIA machine code for one architecture, with what the compiler says about it.
 *
 * Every pointer that a cubin gives out lives until it is closed. The structures that its functions
 * return by pointer may gain members at their end; those that come in arrays never change.
 * Offsets count bytes from the start of a function's code, as a listing shows them.
 */
#ifndef RTFIT_CUBIN_H
#define RTFIT_CUBIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <rtfit/error.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RTFIT_CONSTANT_BANKS 18
/* A size that the cubin does not give, such as the stack of a kernel that recurses. */
#define RTFIT_SIZE_UNKNOWN UINT64_MAX

struct rtfit_cubin;
struct rtfit_cubin_function;

struct rtfit_cubin_info {
    const void *bytes;
    size_t size;
    /* 90 and "sm_90a". */
    unsigned sm;
    const char *arch;
    /* 7, or 8 from CUDA 13 and for sm_100 and later. */
    unsigned abi_version;
    /* Not yet linked (nvcc -rdc), so its sizes leave out whatever the linker will add. */
    bool relocatable;
    /* What all its functions share: __device__ variables, and constants by bank. */
    uint64_t global_bytes;
    uint64_t constant_bytes[RTFIT_CONSTANT_BANKS];
};

struct rtfit_cubin_parameter {
    /* From the start of the parameters. */
    uint32_t offset;
    uint32_t bytes;
};

/* A place in the code that the linker or the driver fills with an address. */
struct rtfit_cubin_relocation {
    uint32_t offset;
    /* The ELF type: an R_CUDA_ number. */
    uint32_t type;
    const char *symbol;
    /* 0 for a relocation that keeps its addend in the instruction. */
    int64_t addend;
    /* Whose code holds the symbol, and where in it. NULL for data and for what is not defined. */
    const struct rtfit_cubin_function *function;
    uint32_t function_offset;
    /* The symbol names a function, defined here or not. */
    bool is_function;
};

/* A branch through a register, and everywhere that it can go. Targets may repeat. */
struct rtfit_cubin_jump_table {
    uint32_t offset;
    uint32_t target_count;
    const uint32_t *targets;
};

/* A device function that the compiler copied into the code of its caller. */
struct rtfit_cubin_subroutine {
    const char *name;
    uint32_t offset;
    uint32_t bytes;
};

/* A kernel or a device function: one code section. */
struct rtfit_cubin_function {
    /* As the linker has it: see rtfit_demangle. */
    const char *name;
    const struct rtfit_cubin *cubin;
    size_t index;
    bool is_kernel;
    /* Its address is kept or computed somewhere, so it may be called through a pointer. */
    bool address_taken;
    /* Not necessarily aligned. */
    const uint8_t *code;
    uint32_t code_bytes;

    /*
     * For each thread. Local memory includes the stack, and both may be RTFIT_SIZE_UNKNOWN. They
     * are the compiler's minimum: recursion, calls through pointers and alloca take more.
     */
    uint32_t registers;
    uint64_t local_bytes;
    uint64_t stack_bytes;
    /* For each block, without what a launch adds. */
    uint64_t shared_bytes;
    /* The function's own, by bank. Bank 0 has the launch's data, then the parameters. */
    uint64_t constant_bytes[RTFIT_CONSTANT_BANKS];
    /* The most threads that a block may have by its launch bounds, or 0 where it has none. */
    uint32_t max_threads;

    /* Where in constant bank 0 the parameters start, and their size with padding. */
    uint32_t parameter_base;
    uint32_t parameter_bytes;
    /* Each of these is sorted by offset. */
    const struct rtfit_cubin_parameter *parameters;
    size_t parameter_count;
    const struct rtfit_cubin_relocation *relocations;
    size_t relocation_count;
    const struct rtfit_cubin_jump_table *jump_tables;
    size_t jump_table_count;
    const struct rtfit_cubin_subroutine *subroutines;
    size_t subroutine_count;
};

/* Reads a cubin in memory, which must outlive it. For a file, see rtfit/gpu_binary.h. */
RTFIT_API bool rtfit_cubin_open(const void *bytes, size_t size, struct rtfit_cubin **cubin,
                                struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_cubin_close(struct rtfit_cubin *cubin);

RTFIT_API const struct rtfit_cubin_info *rtfit_cubin_info(const struct rtfit_cubin *cubin);

/* Functions are in the order of their sections. Both lookups give NULL where there is none. */
RTFIT_API size_t rtfit_cubin_function_count(const struct rtfit_cubin *cubin);
RTFIT_API const struct rtfit_cubin_function *
rtfit_cubin_function_at(const struct rtfit_cubin *cubin, size_t index);
RTFIT_API const struct rtfit_cubin_function *
rtfit_cubin_find_function(const struct rtfit_cubin *cubin, const char *name);

/* The name as C++ spells it, or a copy of one that is not mangled. Free it. NULL: no memory. */
RTFIT_API char *rtfit_demangle(const char *name);

#ifdef __cplusplus
}
#endif

#endif
