/* References for kernels/numeric.cuh. */
#include <math.h>
#include <stdlib.h>

#include "workloads.h"

static void vector_add(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.reals[i] = p->a.reals[i] + p->b.reals[i];
}

static void saxpy_strided(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.reals[i] = 2.5F * p->a.reals[i] + p->b.reals[i];
}

static void matrix_multiply(struct problem *p)
{
    for (unsigned i = 0; i < p->n * p->n; i++) {
        for (unsigned k = 0; k < p->n; k++)
            p->out.reals[i] += p->a.reals[i / p->n * p->n + k] * p->b.reals[k * p->n + i % p->n];
    }
}

static void matrix_vector(struct problem *p)
{
    for (unsigned i = 0; i < p->n * p->n; i++)
        p->out.reals[i / p->n] += p->a.reals[i] * p->b.reals[i % p->n];
}

static void sobel(struct problem *p)
{
    static const int weights[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};

    for (unsigned y = 0; y + 2 < p->n; y++) {
        for (unsigned x = 0; x + 2 < p->n; x++) {
            int across = 0, along = 0;

            for (unsigned k = 0; k < 9; k++) {
                int pixel = p->a.bytes[(y + k / 3) * p->n + x + k % 3];

                across += weights[k / 3][k % 3] * pixel;
                along += weights[k % 3][k / 3] * pixel;
            }
            int edge = (abs(across) + abs(along)) / 4;

            p->out.bytes[(y + 1) * p->n + x + 1] = (uint8_t)(edge < 255 ? edge : 255);
        }
    }
}

static void convolution(struct problem *p)
{
    static const float taps[] = {1, 4, 6, 4, 1};

    for (unsigned i = 0; i < p->n; i++) {
        for (unsigned k = 0; k < 5; k++)
            p->out.reals[i] += i + k - 2 < p->n ? taps[k] * p->a.reals[i + k - 2] : 0;
    }
}

static void normalize(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        float a = p->a.reals[i], b = p->b.reals[i];

        p->out.reals[i] = a / sqrtf(a * a + b * b + 1);
    }
}

static void polynomial(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.doubles[i] = (p->a.reals[i] * 0.5 + 3) * p->a.reals[i] - fabsf(p->b.reals[i]);
}

static void integer_mix(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        uint32_t a = p->a.words[i], b = p->b.words[i];
        uint64_t wide = (uint64_t)a * b * UINT64_C(0x9e3779b97f4a7c15);

        p->out.longs[i] = (wide >> a % 64) + a % (b % 1000 + 1) +
                          (unsigned)(__builtin_popcount(a) + __builtin_clz(b));
    }
}

static void churn(struct problem *p, unsigned count)
{
    for (unsigned i = 0; i < p->n; i++) {
        uint32_t state[64];

        for (unsigned k = 0; k < count; k++)
            state[k] = p->a.words[k * p->n + i];
        for (unsigned k = 0; k < 3 * count; k++)
            state[k % count] =
                state[k % count] * p->b.words[k / count * p->n + i] + state[(k + 7) % count];
        for (unsigned k = 0; k < count; k++)
            p->out.words[i] ^= state[k];
    }
}

static void register_pressure(struct problem *p)
{
    churn(p, 48);
}

static void no_free_registers(struct problem *p)
{
    churn(p, 64);
}

const struct workload numeric_workloads[] = {
    {"vector_add", vector_add, INPUT_REALS, 1000, {4, 1}, {256, 1}},
    {"saxpy_strided", saxpy_strided, INPUT_REALS, 2000, {2, 1}, {128, 1}},
    {"matrix_multiply", matrix_multiply, INPUT_REALS, 32, {2, 2}, {16, 16}},
    {"matrix_vector", matrix_vector, INPUT_REALS, 61, {1, 1}, {64, 1}},
    {"sobel", sobel, INPUT_WORDS, 30, {2, 4}, {16, 8}},
    {"convolution", convolution, INPUT_REALS, 500, {4, 1}, {128, 1}},
    {"normalize", normalize, INPUT_REALS, 250, {2, 1}, {128, 1}},
    {"polynomial", polynomial, INPUT_REALS, 190, {4, 1}, {50, 1}},
    {"integer_mix", integer_mix, INPUT_WORDS, 250, {2, 1}, {128, 1}},
    {"register_pressure", register_pressure, INPUT_WORDS, 128, {2, 1}, {64, 1}},
    {"no_free_registers", no_free_registers, INPUT_WORDS, 64, {1, 1}, {64, 1}},
    {0},
};
