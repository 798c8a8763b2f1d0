#include "target/selftest/kernels.h"

#define CHASE_LOADS 8

static uint32_t scale(const uint32_t *input, uint32_t *output, uint32_t i)
{
    output[i] = input[i] * 3 + i;
    return 2;
}

static uint32_t chase(const uint32_t *input, uint32_t *output, uint32_t i)
{
    output[i] = i;
    for (int k = 0; k < CHASE_LOADS; k++)
        output[i] = input[output[i]];
    return CHASE_LOADS + 1;
}

static uint32_t diverge(const uint32_t *input, uint32_t *output, uint32_t i)
{
    uint32_t rounds = input[i] % 16 + 1;

    for (uint32_t k = rounds; k-- > 0;)
        output[i] = output[i] * 5 + input[k];
    return rounds + 2;
}

static uint32_t exchange(const uint32_t *input, uint32_t *output, uint32_t i)
{
    output[i] = input[i ^ 1] - input[i ^ (SELFTEST_BLOCK_THREADS - 1)];
    return 2;
}

static uint32_t histogram(const uint32_t *input, uint32_t *output, uint32_t i)
{
    output[input[i] % 64] += i;
    return 2;
}

static uint32_t divide(const uint32_t *input, uint32_t *output, uint32_t i)
{
    output[i] = (uint32_t)(((uint64_t)SELFTEST_COUNT << 32 | i) / (input[i] + 1));
    return 2;
}

const struct selftest_kernel selftest_kernels[SELFTEST_KERNEL_COUNT] = {
    {"scale", scale, SELFTEST_COUNT},         {"chase", chase, SELFTEST_COUNT},
    {"diverge", diverge, SELFTEST_COUNT},     {"exchange", exchange, SELFTEST_WORDS},
    {"histogram", histogram, SELFTEST_COUNT}, {"divide", divide, SELFTEST_COUNT},
};

void selftest_fill_input(uint32_t input[SELFTEST_WORDS])
{
    for (uint32_t i = 0; i < SELFTEST_WORDS; i++)
        input[i] = (i * 2654435761U >> 13) % SELFTEST_WORDS;
}
