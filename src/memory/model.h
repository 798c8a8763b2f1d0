/*
 * An allocator's rules, as plain data that may be copied (docs/allocator-models.md).
 *
 * A request belongs to the first class that reaches its size. It becomes a block in one of that
 * class's pools, and pools are what the allocator takes from the system. A request past the last
 * class is "large", and has a pool to itself.
 */
#ifndef MEMORY_MODEL_H
#define MEMORY_MODEL_H

#include "base/error.h"
#include "base/number.h"

/* A size or a share that could not be determined. */
#define MODEL_UNKNOWN NOT_RECORDED
/* The largest request, and the largest size in a model: 256 TiB. A class up to it has no end. */
#define MODEL_MAX_BYTES (UINT64_C(1) << 48)
#define MODEL_MAX_CLASSES 256
#define MODEL_MAX_INITIAL_POOLS 256
/* As expansion_ppm: a pool is added only for a request that no pool can hold. */
#define EXPAND_WHEN_FULL UINT64_C(1000000)

/* In each of these enums zero is "unknown", and the known values follow it without a gap. */
enum answer {
    ANSWER_UNKNOWN,
    ANSWER_YES,
    ANSWER_NO,
};

/* Which pool, of those with a sufficient hole. */
enum pool_choice {
    POOL_CHOICE_UNKNOWN,
    POOL_CHOICE_OLDEST,
    /* The one with the smallest sufficient hole; the oldest among equals. */
    POOL_CHOICE_BEST,
    POOL_CHOICE_NEWEST,
    /* The rest are rare, and not among the variants of "unknown". The newest among equals: */
    POOL_CHOICE_BEST_NEWEST,
    /* The one with the most bytes in blocks; the oldest among equals. */
    POOL_CHOICE_FULLEST,
    /* The class's newest pool, and no other even if that one is full. */
    POOL_CHOICE_NEWEST_ONLY,
};

/* Which sufficient hole of that pool; the lowest among equals. The pool's tail is a hole too. */
enum fit {
    FIT_UNKNOWN,
    FIT_FIRST,
    /* The first that starts at or after the end of the pool's latest block, else the first. */
    FIT_NEXT,
    FIT_BEST,
    FIT_WORST,
};

/* Whether a pool goes back to the system when its last block is freed. */
enum shrinking {
    SHRINKING_UNKNOWN,
    SHRINKING_NEVER,
    SHRINKING_ANY,
    /* Only if it is the newest of its class. */
    SHRINKING_LAST,
    /* The same, and then so does each empty pool that this leaves as the newest. */
    SHRINKING_TRAILING,
    /* Only if its class has another empty pool. */
    SHRINKING_KEEP_ONE,
};

/* Which hole comes first, for first fit and among equals for best and worst fit. */
enum hole_order {
    HOLE_ORDER_LOWEST,
    HOLE_ORDER_HIGHEST,
    HOLE_ORDER_LAST_FREED,
    HOLE_ORDER_FIRST_FREED,
};

/* What has to reach the expansion threshold. */
enum expansion_gauge {
    /* These two apply while the class has no empty pool: all its pools, or the one just used. */
    EXPANSION_OF_CLASS,
    EXPANSION_OF_POOL,
    /* The class's newest pool, when it is the one just used. */
    EXPANSION_OF_NEWEST,
};

/* Where allocators with the same policies still differ. Zero is the plain reading of each. */
struct policy_details {
    enum hole_order hole_order;
    /* A pool's tail is used only when none of its other holes will do. */
    bool tail_last;
    /* The tail is only what was never used and what merged with it, not any hole at the end. */
    bool tail_untouched;
    /* Next fit also takes a hole that has grown back over the point where it resumes. */
    bool next_fit_looks_back;
    /* Next fit resumes at the start of the latest block, not at its end. */
    bool next_fit_repeats;
    /* A pool that empties is one hole again, even without coalescing. */
    bool empty_pool_resets;
    /* Shrinking's "newest" is the newest of all classes. */
    bool shrinks_across_classes;
    /* A class's only pool is never given back. */
    bool keeps_only_pool;
    /* A kept large pool is used again only for a block of its own size. */
    bool large_reuse_exact;
    enum expansion_gauge expansion_gauge;
};

struct size_class {
    /* The largest request, as the program states it. */
    uint64_t up_to_bytes;
    /* These two may be MODEL_UNKNOWN. A block is a multiple of the granularity. */
    uint64_t pool_bytes;
    uint64_t granularity_bytes;

    /* Zero turns off each of the rest. The start of a pool that holds no block: */
    uint64_t pool_header_bytes;
    uint64_t min_block_bytes;
    /* A hole is split only if at least this much remains. */
    uint64_t min_remainder_bytes;
    /* A pool added for a block of this size or more is the block's size, rounded up. */
    uint64_t fitted_from_bytes;
    uint64_t fitted_multiple_bytes;
    /* Added to a request before it is rounded, on top of the model's header, and after. */
    uint64_t header_bytes;
    uint64_t padding_bytes;
    /* Pools that exist before the first request. They are not part of the context. */
    uint64_t initial_pools;
    /* The class is a heap: one pool, never given back, which grows by multiples of pool_bytes. */
    bool grows;
};

/* How far the model's peaks were from the allocator's, on sequences that it did not learn from. */
struct self_test {
    /* Zero where it was never tested. */
    uint64_t sequences;
    /* No real peak was above predicted * (1 + under_ppm / 1e6) + under_bytes. */
    uint64_t under_ppm;
    uint64_t under_bytes;
    uint64_t over_ppm;
};

struct allocator_model {
    char name[64];
    /* What it is a model of, as `rtfit probe` names it, or "pytorch". These three may be empty. */
    char subject[256];
    char source[1024];
    char unconfirmed[1024];

    /* The device's memory is the host's DRAM. */
    enum answer shares_dram;
    /* Taken before the first request. May be MODEL_UNKNOWN. */
    uint64_t context_bytes;
    /* Added to a request before it is rounded. May be MODEL_UNKNOWN. */
    uint64_t header_bytes;
    /* Each stream has pools of its own. */
    bool per_stream;

    /* In rising order of up_to_bytes. With none, every request is large. */
    struct size_class classes[MODEL_MAX_CLASSES];
    size_t class_count;

    /* A large request and its header are rounded up to this. Both may be MODEL_UNKNOWN. */
    uint64_t large_multiple_bytes;
    uint64_t large_header_bytes;
    /* Unless 0, a large block has only this many sizes from one power of two to the next. */
    uint64_t large_steps;
    /* Added after rounding. */
    uint64_t large_padding_bytes;
    /* Freed large pools stay reserved, and later large requests use them. */
    enum answer large_kept;
    /* What rounding leaves of a large pool is a hole of the last class. */
    bool large_shares_tail;

    enum pool_choice pool_choice;
    enum fit fit;
    /* A freed block merges with the holes beside it. */
    enum answer coalescing;
    /* Without it a block takes its hole whole, unless that hole is the pool's tail. */
    enum answer splitting;
    /*
     * Below EXPAND_WHEN_FULL, a class also adds a pool when an allocation leaves it with none
     * empty and with blocks in at least this share of its pools. May be MODEL_UNKNOWN.
     */
    uint64_t expansion_ppm;
    enum shrinking shrinking;
    struct policy_details details;

    struct self_test self_test;
};

/* A model with no class, no header, large pools that are not kept, and all else unknown. */
void model_init(struct allocator_model *model);

/* Adds a sentence to what is unconfirmed, as far as there is room. An empty one adds nothing. */
void model_add_unconfirmed(struct allocator_model *model, const char *format, ...) PRINTF_LIKE(2);

/* Fails, naming the properties, where they contradict each other. */
bool model_check(const struct allocator_model *model, struct rtfit_error *error);
/* The part of that which concerns one class. */
bool model_check_class(const struct allocator_model *model, size_t index,
                       struct rtfit_error *error);

/* The index of the request's class, which is class_count for a large one. */
size_t model_class_of(const struct allocator_model *model, uint64_t bytes);

/* Rounds up to one of `steps` sizes between two powers of two. No steps leave it as it is. */
uint64_t model_round_to_steps(uint64_t bytes, uint64_t steps);

/* What the self-test's error adds to a predicted peak. */
uint64_t model_margin_bytes(const struct allocator_model *model, uint64_t predicted_bytes);

/*
 * The variants of a model are all the ways to settle its unknown policies; it is its own only
 * variant where it has none. Unknown sizes stay unknown, since no value of one is the worst.
 */
size_t model_variant_count(const struct allocator_model *model);
void model_variant(const struct allocator_model *model, size_t index,
                   struct allocator_model *variant);
/* The unknown policies' keys, joined by commas, or "". */
void model_name_unknown_policies(const struct allocator_model *model, char *text, size_t text_size);

#endif
