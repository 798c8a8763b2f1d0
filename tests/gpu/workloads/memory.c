/* References for kernels/memory.cuh. */
#include "workloads.h"

static void transpose(struct problem *p)
{
    for (unsigned i = 0; i < p->n * p->n; i++)
        p->out.words[i % p->n * p->n + i / p->n] = p->a.words[i];
}

static void wide_copy(struct problem *p)
{
    for (unsigned i = 0; i < 4 * p->n; i++)
        p->out.words[i] = p->a.words[i ^ 3] + (i % 4 < 2 ? p->b.words[i / 4 * 2 + i % 4] : 0);
}

static void gather(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[i] = p->b.words[i] % 3 ? (uint32_t)p->a.shorts[p->b.words[i] % 4096] : 0;
}

static void pointer_chase(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        unsigned at = i;

        for (unsigned step = 0; step < 25; step++)
            at = p->a.words[at] % p->n;
        p->out.longs[i] = at;
    }
}

static void histogram(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[p->a.bytes[i]]++;
}

static void atomics(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        uint32_t value = p->a.words[i];

        if (value > p->out.words[0])
            p->out.words[0] = value;
        p->out.words[1] ^= value;
        p->out.longs[1] += value;
        p->out.reals[4] += (float)(value % 16);
        p->out.words[8 + i / 8] = (p->out.words[8 + i / 8] + 1) * (value | 1) - 1;
    }
}

static void local_array(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        uint32_t counts[16] = {0};

        for (unsigned k = 0; k < 8; k++)
            counts[p->a.words[k * p->n + i] % 16] += k + 1;
        p->out.words[i] = counts[p->a.words[i] % 16] * 100 + counts[i % 16];
    }
}

static void generic_access(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        uint32_t places[] = {0, 2, 3}, old = places[p->a.words[i] % 3];

        places[p->a.words[i] % 3] = p->b.words[i];
        p->out.words[i] = old + 5 * places[1] + 7 * places[2];
        p->out.words[p->n + i] = places[0];
        p->out.longs[p->n] += old;
    }
}

static void async_copy(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[i] = p->a.words[4 * (i ^ 127) + 1] + p->a.words[4 * (p->n + (i ^ 127)) + 3];
}

/* The program changes the last entry of the table, and checks the count of visits. */
static void module_globals(struct problem *p)
{
    static const uint32_t table[] = {11, 22, 33, 55};

    for (unsigned i = 0; i < p->n; i++)
        p->out.words[i] = table[p->a.words[i] % 4];
}

const struct workload memory_workloads[] = {
    {"transpose", transpose, INPUT_WORDS, 32, {2, 2}, {16, 16}},
    {"wide_copy", wide_copy, INPUT_WORDS, 250, {2, 1}, {128, 1}},
    {"gather", gather, INPUT_WORDS, 500, {4, 1}, {128, 1}},
    {"pointer_chase", pointer_chase, INPUT_WORDS, 128, {1, 1}, {128, 1}},
    {"histogram", histogram, INPUT_WORDS, 3000, {2, 1}, {256, 1}},
    {"atomics", atomics, INPUT_WORDS, 250, {2, 1}, {128, 1}},
    {"local_array", local_array, INPUT_WORDS, 256, {2, 1}, {128, 1}},
    {"generic_access", generic_access, INPUT_WORDS, 256, {2, 1}, {128, 1}},
    {"async_copy", async_copy, INPUT_WORDS, 256, {2, 1}, {128, 1}},
    {"module_globals", module_globals, INPUT_WORDS, 250, {2, 1}, {128, 1}},
    {0},
};
