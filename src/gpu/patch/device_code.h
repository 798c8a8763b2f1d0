/*
 * A tool's device functions. Each patched function gets its own copy of those that it calls, after
 * its code, so the image needs no new symbol, section or relocation.
 */
#ifndef GPU_PATCH_DEVICE_CODE_H
#define GPU_PATCH_DEVICE_CODE_H

#include "gpu/patch/patch.h"

/* The figures include those of all that it calls. */
struct device_function {
    const struct rtfit_cubin_function *function;
    enum {
        DEVICE_UNREAD,
        DEVICE_READING,
        DEVICE_READ
    } state;
    /* Without what sm_87's prologue writes, which it does only before the kernel's own has run. */
    struct rtfit_sass_registers writes;
    struct rtfit_sass_registers prologue_writes;
    uint32_t registers;
    uint32_t stack_bytes;
};

struct device_code {
    const struct rtfit_cubin *cubin;
    /* One for each of the cubin's functions. */
    struct device_function *functions;
};

bool device_code_open(struct device_code *device_code, const struct rtfit_cubin *cubin,
                      struct rtfit_error *error);
void device_code_close(struct device_code *device_code);

/* Fails where there is no such function, or it cannot be copied. Accepts NULL for the code. */
bool device_code_find(struct device_code *device_code, const char *name,
                      const struct device_function **found, struct rtfit_error *error);

/*
 * The compiler numbers convergence barriers upwards, so a device function's are turned to count
 * down from the last. Saving the program's would not do: while one is put aside, threads on another
 * path may break from it, and the others would then wait for them for ever.
 */
void device_code_mirror_barriers(struct rtfit_sass_instruction *instruction);

/* Copies all that the patch's calls need to the end of its code, and links those calls. */
void device_code_append(struct rtfit_patch *patch);

/* The halves of an address in a literal, and the target of a call before sm_90 and from it on. */
enum {
    RELOCATION_LOW = 0x38,
    RELOCATION_HIGH = 0x39,
    RELOCATION_CALL = 0x3a,
    RELOCATION_CALL_HOPPER = 0x4b,
};

/* With these two the linker may turn a YIELD into a NOP. It is as right left alone. */
static inline bool is_yield_relocation(uint32_t type)
{
    return type == 0x44 || type == 0x45;
}

#endif
