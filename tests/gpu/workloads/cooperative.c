/* References for kernels/cooperative.cuh, whose blocks have 128 threads unless a table says less.
 */
#include <stdlib.h>
#include <string.h>

#include "workloads.h"

#define BLOCK 128
#define WARP 32

static void reduction(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[0] += p->a.words[i];
}

static void scan(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[i] = p->a.words[i] + (i % BLOCK ? p->out.words[i - 1] : 0);
}

static void dot_product(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.reals[0] += p->a.reals[i] * p->b.reals[i];
}

static void compaction(struct problem *p)
{
    for (unsigned i = 0, next = 0; i < p->n; i++) {
        if (i % WARP == 0)
            next = i;
        if (p->a.words[i] % 2)
            p->out.words[next++] = p->a.words[i];
    }
}

static void warp_votes(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        const uint32_t *warp = &p->a.words[i - i % WARP], *block = &p->a.words[i - i % BLOCK];
        unsigned any = 0, all = 1, odd = 0;

        for (unsigned lane = 0; lane < WARP; lane++) {
            if (warp[lane] % 4 == p->a.words[i] % 4)
                p->out.words[i] += (1U << lane) + warp[lane];
            any |= warp[lane] % 64 == 0;
            all &= warp[lane] % 64 != 1;
        }
        for (unsigned thread = 0; thread < BLOCK; thread++)
            odd += block[thread] % 2;
        p->out.words[p->n + i] = any + 2 * all + 4 * odd;
    }
}

static void probe_parts(struct problem *p)
{
    uint64_t *extremes = &p->out.longs[3 * p->n / 2];

    for (unsigned i = 0; i < p->n; i++) {
        unsigned first = i - i % WARP;
        uint32_t bits = p->a.words[i], sum = 0;
        uint64_t wide = (uint64_t)bits << 32 | p->b.words[i];

        for (unsigned k = 0; k < 12; k++)
            sum = bits >> k & 1 ? sum * 3 + p->b.words[i + k] : sum;
        p->out.words[i] = sum + (bits % 2 == 0);
        for (unsigned lane = 0; lane < WARP; lane++)
            p->out.words[p->n + i] |= (uint32_t)(p->a.words[first + lane] % 4 == bits % 4) << lane;
        p->out.words[2 * p->n + i] = (first / 48 == (first + WARP - 1) / 48 ? UINT32_MAX : 0) +
                                     p->a.words[first + p->b.words[i] % WARP];
        extremes[0] = (int64_t)wide < (int64_t)extremes[0] ? wide : extremes[0];
        extremes[1] = wide > extremes[1] ? wide : extremes[1];
    }
    p->out.words[3 * p->n + 4] = p->n % 100;
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Each of the two blocks sorts its half. */
static void sort_halves(struct problem *p)
{
    memcpy(p->out.words, p->a.words, p->n * sizeof(uint32_t));
    qsort(p->out.words, p->n / 2, sizeof(uint32_t), by_value);
    qsort(p->out.words + p->n / 2, p->n / 2, sizeof(uint32_t), by_value);
}

const struct workload cooperative_workloads[] = {
    {"reduction", reduction, INPUT_WORDS, 600, {5, 1}, {BLOCK, 1}, 4 * BLOCK},
    {"scan", scan, INPUT_WORDS, 4 * BLOCK, {4, 1}, {BLOCK, 1}},
    {"dot_product", dot_product, INPUT_REALS, 2000, {2, 1}, {BLOCK, 1}},
    {"compaction", compaction, INPUT_WORDS, 2 * BLOCK, {2, 1}, {BLOCK, 1}},
    {"warp_votes", warp_votes, INPUT_WORDS, 2 * BLOCK, {2, 1}, {BLOCK, 1}},
    {"probe_parts", probe_parts, INPUT_WORDS, BLOCK, {1, 1}, {BLOCK, 1}},
    {"bitonic_sort", sort_halves, INPUT_WORDS, 2 * BLOCK, {2, 1}, {BLOCK, 1}},
    {"cub_block_sort", sort_halves, INPUT_WORDS, 512, {2, 1}, {64, 1}},
    {0},
};
