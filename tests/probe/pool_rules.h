/* The rules of an allocator for the probe to find, and random sets of them. */
#ifndef PROBE_POOL_RULES_H
#define PROBE_POOL_RULES_H

#include <stdbool.h>
#include <stdint.h>

#define RULES_MAX_CLASSES 8

struct pool_rules {
    /* GMAI's ten properties. A threshold of 0 expands only when full. */
    uint64_t granularity;
    unsigned class_count;
    uint64_t class_top[RULES_MAX_CLASSES];
    uint64_t pool_size[RULES_MAX_CLASSES];
    uint64_t large_multiple;
    enum {
        TAKE_FIRST,
        TAKE_BEST,
        TAKE_WORST,
        TAKE_NEXT
    } take;
    enum {
        PICK_OLDEST,
        PICK_TIGHTEST,
        PICK_NEWEST,
        PICK_FULLEST,
        PICK_NEWEST_ONLY
    } pick;
    enum {
        DROP_ANY,
        DROP_LAST,
        DROP_NEVER
    } drop;
    bool merges;
    bool splits;
    unsigned threshold_percent;

    /* Where pools lie, which changes no figure. */
    enum {
        PLACE_ADJACENT,
        PLACE_APART,
        PLACE_DESCENDING,
        PLACE_REUSED
    } place;
    uint64_t first_address;

    /* What GMAI's description leaves open, or leaves out. Zero is the plainest reading. */
    enum {
        ORDER_LOW,
        ORDER_HIGH,
        ORDER_LAST_FREED,
        ORDER_FIRST_FREED
    } order;
    bool tail_comes_last;
    bool tail_is_untouched;
    bool rover_looks_back;
    bool rover_stays_on_block;
    bool empty_pool_is_whole;
    bool last_of_all_classes;
    bool drops_cascade;
    bool keeps_one_pool;
    bool keeps_large;
    bool threshold_of_pool;
    bool fills_downwards;
    bool starts_with_pools;
    bool context_is_lazy;
    uint64_t header_inside;
    uint64_t header_outside;
    uint64_t pool_header;
    uint64_t context;

    /* What no model can state. A pool that is this full takes no more, unless this is 0. */
    unsigned closed_at_percent;
    /* Each pool of a class is twice the one before, up to eight times the first. */
    bool pools_double;
    bool never_reuses_large;
};

/* Pools of 256 KiB to 4 MiB, granules of 16 B to 4 KiB, one to eight classes and any policy. */
struct pool_rules family_rules(uint64_t seed);

/* The same, with a random few of the departures from it. */
struct pool_rules quirky_rules(uint64_t seed);

#endif
