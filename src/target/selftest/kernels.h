/* What the kernels of models/selftest.ptx compute, worked out on the CPU. */
#ifndef TARGET_SELFTEST_KERNELS_H
#define TARGET_SELFTEST_KERNELS_H

#include <stdint.h>

#define SELFTEST_KERNEL_COUNT 6
#define SELFTEST_BLOCK_THREADS 128
/* The words of each buffer and the threads of each launch, and how many of them have work. */
#define SELFTEST_WORDS 1024
#define SELFTEST_COUNT 1000

struct selftest_kernel {
    const char *name;
    /* Does the work of thread `i`, and returns how many words of global memory it accesses. */
    uint32_t (*thread)(const uint32_t *input, uint32_t *output, uint32_t i);
    uint32_t threads;
};

extern const struct selftest_kernel selftest_kernels[SELFTEST_KERNEL_COUNT];

/* Every word is an index into the buffer. */
void selftest_fill_input(uint32_t input[SELFTEST_WORDS]);

#endif
