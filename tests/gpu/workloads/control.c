/* References for kernels/control.cuh. */
#include "workloads.h"

static void divergent_loops(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        for (uint32_t value = p->a.words[i] % 60 + 1; value != 1; p->out.words[i]++)
            value = value % 2 ? 3 * value + 1 : value / 2;
    }
}

static uint32_t sum_of_rows(const struct problem *p, unsigned i)
{
    uint32_t sum = 0;

    for (unsigned row = 0; row < p->a.words[i] % 5; row++) {
        for (unsigned k = 0; k < 6; k++) {
            uint32_t value = p->b.words[(row * 6 + k) * p->n + i];

            if (value % 16 == 0)
                return sum;
            if (value % 4 == 1)
                break;
            sum += value;
        }
        sum ^= row;
    }
    return sum + 1;
}

static void nested_breaks(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[i] = sum_of_rows(p, i) + sum_of_rows(p, i ^ 1);
}

static uint32_t reversed(uint32_t value)
{
    uint32_t result = 0;

    for (unsigned i = 0; i < 32; i++, value /= 2)
        result = 2 * result + value % 2;
    return result;
}

static void switch_table(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        const uint32_t *a = &p->a.words[i], *b = &p->b.words[i];
        const uint32_t first[] = {*a + 17, *b, *a * *a, reversed(*a)}, value = first[*a % 4];
        const uint32_t second[] = {value + a[1], value ^ b[2], 0, value, value >> 3, value};

        p->out.words[i] = second[*b % 6];
    }
}

static uint32_t weigh(const uint32_t *values, unsigned count)
{
    return count ? weigh(values, count - 1) * 31 + values[count - 1] : 0;
}

static void device_call(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++)
        p->out.words[i] = weigh(&p->a.words[i], p->b.words[i] % 7) +
                          weigh(&p->b.words[i], p->b.words[i] & 8 ? 2 : 0);
}

static void recursion(struct problem *p)
{
    for (unsigned i = 0; i < p->n; i++) {
        uint32_t levels[6] = {p->a.words[i], p->a.words[i + 1]};

        for (unsigned depth = 2; depth < 6; depth++)
            levels[depth] = levels[depth - 1] * 3 ^ levels[depth - 2];
        p->out.words[i] = levels[p->b.words[i] % 6];
    }
}

/* The keys are not sorted, which changes the answer but not the work. */
static void binary_search(struct problem *p)
{
    for (unsigned i = 0; i < p->threads; i++) {
        unsigned low = 0, high = p->n;

        while (low < high) {
            if (p->a.words[(low + high) / 2] < p->a.words[p->n + i])
                low = (low + high) / 2 + 1;
            else
                high = (low + high) / 2;
        }
        p->out.words[i] = low;
    }
}

const struct workload control_workloads[] = {
    {"divergent_loops", divergent_loops, INPUT_WORDS, 120, {2, 1}, {64, 1}},
    {"nested_breaks", nested_breaks, INPUT_WORDS, 128, {2, 1}, {64, 1}},
    {"switch_table", switch_table, INPUT_WORDS, 250, {2, 1}, {128, 1}},
    {"device_call", device_call, INPUT_WORDS, 250, {2, 1}, {128, 1}},
    {"recursion", recursion, INPUT_WORDS, 120, {2, 1}, {64, 1}},
    {"binary_search", binary_search, INPUT_WORDS, 1000, {2, 1}, {128, 1}},
    {0},
};
