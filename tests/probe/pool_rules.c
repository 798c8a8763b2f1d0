#include "pool_rules.h"

#include <stdlib.h>

static unsigned below(unsigned short state[3], uint64_t limit)
{
    return (unsigned)((uint64_t)nrand48(state) % limit);
}

static bool one_in(unsigned short state[3], unsigned count)
{
    return below(state, count) == 0;
}

static void start(unsigned short state[3], uint64_t seed)
{
    uint64_t mixed = (seed + 1) * 0xd1342543de82ef95U;

    for (int i = 0; i < 3; i++)
        state[i] = (unsigned short)(mixed >> (16 * i + 16));
}

static int compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;

    return (left > right) - (left < right);
}

/* A bound of any order of size: a power of two, a whole number of granules, or neither. */
static uint64_t draw_top(unsigned short state[3], uint64_t granularity, uint64_t pool)
{
    unsigned doublings = (unsigned)__builtin_ctzll(pool / granularity);
    uint64_t granules = UINT64_C(1) << below(state, doublings);

    if (one_in(state, 3))
        return granules * granularity;
    granules += below(state, granules);
    return granules * granularity - (one_in(state, 4) ? below(state, granularity) : 0);
}

static void draw_classes(unsigned short state[3], struct pool_rules *rules, uint64_t pool)
{
    bool repeats = true;

    while (repeats) {
        for (unsigned i = 0; i < rules->class_count; i++) {
            rules->pool_size[i] = pool;
            rules->class_top[i] = draw_top(state, rules->granularity, pool);
        }
        if (!one_in(state, 4))
            rules->class_top[0] = pool;
        qsort(rules->class_top, rules->class_count, sizeof(uint64_t), compare);
        repeats = false;
        for (unsigned i = 1; i < rules->class_count; i++)
            repeats |= rules->class_top[i] == rules->class_top[i - 1];
    }
}

struct pool_rules family_rules(uint64_t seed)
{
    static const uint64_t first_addresses[] = {0, 0x7f0000000000, 0xffff800000000000};
    unsigned short state[3];
    struct pool_rules rules = {.splits = true};

    start(state, seed);
    /* Any 72 seeds in a row have every combination of these four. */
    rules.take = seed % 4;
    rules.pick = seed / 4 % 3;
    rules.drop = seed / 12 % 3;
    rules.merges = seed / 36 % 2;
    rules.granularity = UINT64_C(16) << below(state, 9);
    rules.class_count = 1 + below(state, RULES_MAX_CLASSES);
    rules.large_multiple = UINT64_C(4096) << below(state, 10);
    rules.place = below(state, 4);
    rules.first_address = first_addresses[below(state, 3)];
    rules.empty_pool_is_whole = one_in(state, 2);
    rules.drops_cascade = one_in(state, 2);
    rules.rover_looks_back = one_in(state, 2);
    draw_classes(state, &rules, UINT64_C(256) << (10 + below(state, 5)));
    return rules;
}

static void draw_overheads(unsigned short state[3], struct pool_rules *rules)
{
    if (one_in(state, 4))
        rules->header_inside = 8 + 8 * below(state, 8);
    else if (one_in(state, 4))
        rules->header_outside = 8 + 8 * below(state, 8);
    if (one_in(state, 5))
        rules->pool_header = UINT64_C(64) << below(state, 7);
    if (one_in(state, 2))
        rules->context = 4096 * (uint64_t)below(state, 20000);
    rules->context_is_lazy = one_in(state, 4);
}

/* Gives classes pools of their own sizes, and keeps the largest request within its pool. */
static void fit_classes(unsigned short state[3], struct pool_rules *rules)
{
    uint64_t overhead = rules->header_inside + rules->header_outside + rules->pool_header;
    bool own_pools = one_in(state, 3);

    for (unsigned i = 0; i < rules->class_count; i++) {
        if (own_pools)
            rules->pool_size[i] += rules->pool_size[i] / 4 * below(state, 4);
        uint64_t room = rules->pool_size[i] - rules->pool_header - rules->header_outside;
        uint64_t most = room / rules->granularity * rules->granularity - rules->header_inside;

        if (overhead != 0 && rules->class_top[i] >= most) {
            rules->class_top[i] = most;
            rules->class_count = i + 1;
        }
    }
}

struct pool_rules quirky_rules(uint64_t seed)
{
    unsigned short state[3];
    struct pool_rules rules = family_rules(seed * 7);

    start(state, ~seed);
    rules.splits = !one_in(state, 4);
    rules.order = one_in(state, 3) ? below(state, 4) : ORDER_LOW;
    if (one_in(state, 5))
        rules.pick = one_in(state, 2) ? PICK_FULLEST : PICK_NEWEST_ONLY;
    if (one_in(state, 6))
        rules.threshold_percent = 50 + 5 * below(state, 10);
    rules.threshold_of_pool = one_in(state, 2);
    rules.tail_comes_last = one_in(state, 3);
    rules.tail_is_untouched = one_in(state, 2);
    rules.last_of_all_classes = one_in(state, 3);
    rules.keeps_one_pool = one_in(state, 5);
    rules.keeps_large = one_in(state, 8);
    rules.fills_downwards = one_in(state, 5);
    rules.starts_with_pools = one_in(state, 6);
    draw_overheads(state, &rules);
    fit_classes(state, &rules);
    rules.rover_stays_on_block = one_in(state, 2);
    return rules;
}
