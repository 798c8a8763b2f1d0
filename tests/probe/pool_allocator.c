#include "pool_allocator.h"

#include <stdlib.h>
#include <string.h>

#define LARGE RULES_MAX_CLASSES
#define MAX_POOLS 8192

struct piece {
    uint64_t offset;
    uint64_t size;
    /* When a hole was freed. 0 marks space that was never used. */
    uint64_t freed_at;
};

/* Sorted by offset. */
struct pieces {
    struct piece *items;
    size_t count;
    size_t room;
};

/* A large block has a pool to itself. */
struct pool {
    unsigned kind;
    uint64_t base;
    uint64_t size;
    uint64_t used;
    uint64_t rover;
    struct pieces holes;
    struct pieces blocks;
};

static struct pool_rules rules;
/* Oldest first. */
static struct pool *pools[MAX_POOLS];
static size_t pool_count;
static uint64_t reserved;
static uint64_t address_space_used;
static uint64_t frees;
static bool has_context;

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static size_t first_from(const struct pieces *pieces, uint64_t offset)
{
    size_t low = 0;

    for (size_t high = pieces->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (pieces->items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t insert_piece(struct pieces *pieces, struct piece piece)
{
    size_t at = first_from(pieces, piece.offset);

    if (pieces->count == pieces->room) {
        pieces->room = 2 * pieces->room + 4;
        pieces->items = checked(realloc(pieces->items, pieces->room * sizeof(piece)));
    }
    memmove(&pieces->items[at + 1], &pieces->items[at], (pieces->count++ - at) * sizeof(piece));
    pieces->items[at] = piece;
    return at;
}

static void remove_piece(struct pieces *pieces, size_t at)
{
    memmove(&pieces->items[at], &pieces->items[at + 1],
            (--pieces->count - at) * sizeof(struct piece));
}

static uint64_t rounded(uint64_t bytes, uint64_t multiple)
{
    return (bytes + multiple - 1) / multiple * multiple;
}

static uint64_t capacity_of(const struct pool *pool)
{
    return pool->size - (pool->kind == LARGE ? 0 : rules.pool_header);
}

static uint64_t lowest_free_base(uint64_t size)
{
    uint64_t base = rules.first_address;

    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < pool_count; i++) {
            if (base < pools[i]->base + pools[i]->size && pools[i]->base < base + size) {
                base = pools[i]->base + pools[i]->size;
                moved = true;
            }
        }
    }
    return base;
}

static uint64_t choose_base(uint64_t size)
{
    if (rules.place == PLACE_REUSED)
        return lowest_free_base(size);
    address_space_used += size;
    if (rules.place == PLACE_APART)
        address_space_used += 4096 * (1 + address_space_used / 4096 % 997);
    if (rules.place == PLACE_DESCENDING)
        return rules.first_address + (UINT64_C(1) << 46) - address_space_used;
    return rules.first_address + address_space_used - size;
}

static void make_whole(struct pool *pool)
{
    pool->holes.count = 0;
    pool->rover = 0;
    insert_piece(&pool->holes, (struct piece){.size = capacity_of(pool)});
}

static struct pool *add_pool(unsigned kind, uint64_t size)
{
    struct pool *pool = checked(pool_count < MAX_POOLS ? malloc(sizeof(*pool)) : NULL);

    *pool = (struct pool){.kind = kind, .base = choose_base(size), .size = size};
    make_whole(pool);
    reserved += size;
    pools[pool_count++] = pool;
    return pool;
}

static void drop_pool(size_t at)
{
    reserved -= pools[at]->size;
    free(pools[at]->holes.items);
    free(pools[at]->blocks.items);
    free(pools[at]);
    memmove(&pools[at], &pools[at + 1], (--pool_count - at) * sizeof(struct pool *));
}

static bool is_tail(const struct pool *pool, const struct piece *hole)
{
    return rules.tail_is_untouched ? hole->freed_at == 0
                                   : hole->offset + hole->size == capacity_of(pool);
}

static bool comes_before(const struct piece *a, const struct piece *b)
{
    if (rules.order == ORDER_HIGH)
        return a->offset > b->offset;
    if (rules.order == ORDER_LOW || a->freed_at == b->freed_at)
        return a->offset < b->offset;
    return (a->freed_at > b->freed_at) == (rules.order == ORDER_LAST_FREED);
}

static bool is_ahead(const struct pool *pool, const struct piece *hole)
{
    return rules.rover_looks_back ? hole->offset + hole->size > pool->rover
                                  : hole->offset >= pool->rover;
}

static bool is_better(const struct pool *pool, const struct piece *a, const struct piece *b)
{
    if (rules.tail_comes_last && (is_tail(pool, a) || is_tail(pool, b)))
        return is_tail(pool, b);
    if (rules.take == TAKE_NEXT)
        return is_ahead(pool, a) != is_ahead(pool, b) ? is_ahead(pool, a) : a->offset < b->offset;
    if (rules.take == TAKE_FIRST || a->size == b->size)
        return comes_before(a, b);
    return (a->size < b->size) == (rules.take == TAKE_BEST);
}

static struct piece *choose_hole(struct pool *pool, uint64_t size)
{
    struct piece *chosen = NULL;

    for (size_t i = 0; i < pool->holes.count; i++) {
        struct piece *hole = &pool->holes.items[i];

        if (hole->size >= size && (!chosen || is_better(pool, hole, chosen)))
            chosen = hole;
    }
    return chosen;
}

/* The smallest hole that is big enough, or 0. */
static uint64_t tightest_hole(const struct pool *pool, uint64_t size)
{
    uint64_t tightest = 0;

    for (size_t i = 0; i < pool->holes.count; i++) {
        uint64_t hole = pool->holes.items[i].size;

        if (hole >= size && (tightest == 0 || hole < tightest))
            tightest = hole;
    }
    return tightest;
}

static size_t count_pools(unsigned kind)
{
    size_t count = 0;

    for (size_t i = 0; i < pool_count; i++)
        count += pools[i]->kind == kind;
    return count;
}

static uint64_t next_pool_size(unsigned kind)
{
    size_t doublings = rules.pools_double ? count_pools(kind) : 0;

    return rules.pool_size[kind] << (doublings < 3 ? doublings : 3);
}

static bool is_closed(const struct pool *pool)
{
    return rules.closed_at_percent != 0 && pool->used * 100 >= pool->size * rules.closed_at_percent;
}

static struct pool *choose_pool(unsigned kind, uint64_t size)
{
    struct pool *chosen = NULL;
    uint64_t chosen_hole = 0;

    for (size_t i = 0; i < pool_count; i++) {
        if (pools[i]->kind != kind)
            continue;
        uint64_t hole = tightest_hole(pools[i], size);

        if (rules.pick == PICK_NEWEST_ONLY)
            chosen = NULL;
        if (hole == 0 || is_closed(pools[i]))
            continue;
        if (!chosen || rules.pick == PICK_NEWEST ||
            (rules.pick == PICK_TIGHTEST && hole < chosen_hole) ||
            (rules.pick == PICK_FULLEST && pools[i]->used > chosen->used)) {
            chosen = pools[i];
            chosen_hole = hole;
        }
    }
    return chosen ? chosen : add_pool(kind, next_pool_size(kind));
}

static uint64_t cut(struct pool *pool, uint64_t size)
{
    struct piece *hole = checked(choose_hole(pool, size));
    struct piece block = {hole->offset, rules.splits || is_tail(pool, hole) ? size : hole->size};

    hole->offset += block.size;
    hole->size -= block.size;
    if (hole->size == 0)
        remove_piece(&pool->holes, (size_t)(hole - pool->holes.items));
    insert_piece(&pool->blocks, block);
    pool->used += block.size;
    pool->rover = block.offset + (rules.rover_stays_on_block ? 0 : block.size);
    if (rules.fills_downwards)
        return pool->base + pool->size - block.offset - block.size;
    return pool->base + pool->size - capacity_of(pool) + block.offset;
}

/* Adds a pool ahead of need, unless the class has an empty one. */
static void expand_early(const struct pool *just_used)
{
    uint64_t used = 0;
    uint64_t size = 0;

    for (size_t i = 0; i < pool_count; i++) {
        if (pools[i]->kind != just_used->kind)
            continue;
        if (pools[i]->used == 0)
            return;
        if (!rules.threshold_of_pool || pools[i] == just_used) {
            used += pools[i]->used;
            size += pools[i]->size;
        }
    }
    if (used * 100 >= size * rules.threshold_percent)
        add_pool(just_used->kind, just_used->size);
}

static uint64_t allocate_large(uint64_t bytes)
{
    uint64_t size =
        rounded(bytes + rules.header_inside + rules.header_outside, rules.large_multiple);

    for (size_t i = 0; i < pool_count && !rules.never_reuses_large; i++) {
        if (pools[i]->kind == LARGE && pools[i]->used == 0 && pools[i]->size == size)
            return cut(pools[i], size);
    }
    return cut(add_pool(LARGE, size), size);
}

static void make_context(void)
{
    has_context = true;
    reserved += rules.context;
    for (unsigned kind = 0; rules.starts_with_pools && kind < rules.class_count; kind += 2)
        add_pool(kind, rules.pool_size[kind]);
}

uint64_t pools_allocate(uint64_t bytes)
{
    unsigned kind = 0;

    if (!has_context)
        make_context();
    while (kind < rules.class_count && bytes > rules.class_top[kind])
        kind++;
    if (kind == rules.class_count)
        return allocate_large(bytes);

    uint64_t size = rounded(bytes + rules.header_inside, rules.granularity) + rules.header_outside;
    struct pool *pool = choose_pool(kind, size);
    uint64_t address = cut(pool, size);

    if (rules.threshold_percent != 0)
        expand_early(pool);
    return address;
}

static void merge_with_next(struct pieces *holes, size_t at)
{
    struct piece *hole = &holes->items[at];

    if (at + 1 == holes->count || hole->offset + hole->size != hole[1].offset)
        return;
    hole->size += hole[1].size;
    hole->freed_at = hole[1].freed_at == 0 ? 0 : frees;
    remove_piece(holes, at + 1);
}

static bool may_drop(const struct pool *pool)
{
    return pool->used == 0 && !(rules.keeps_one_pool && count_pools(pool->kind) == 1);
}

/* One more than the index of the last pool among which a pool of this kind is counted, or 0. */
static size_t end_of_pools(unsigned kind)
{
    size_t end = pool_count;

    while (end > 0 && (pools[end - 1]->kind == LARGE ||
                       (pools[end - 1]->kind != kind && !rules.last_of_all_classes)))
        end--;
    return end;
}

static void drop_from_the_end(unsigned kind)
{
    do {
        size_t end = end_of_pools(kind);

        if (end == 0 || !may_drop(pools[end - 1]))
            return;
        drop_pool(end - 1);
    } while (rules.drops_cascade);
}

static void emptied(size_t at)
{
    struct pool *pool = pools[at];

    if (rules.empty_pool_is_whole)
        make_whole(pool);
    if (pool->kind == LARGE) {
        if (!rules.keeps_large)
            drop_pool(at);
    } else if (rules.drop == DROP_ANY && may_drop(pool)) {
        drop_pool(at);
    } else if (rules.drop == DROP_LAST && end_of_pools(pool->kind) == at + 1) {
        drop_from_the_end(pool->kind);
    }
}

static bool free_in(size_t at, uint64_t address)
{
    struct pool *pool = pools[at];
    uint64_t from_end = pool->base + pool->size - address;
    size_t index = rules.fills_downwards ? first_from(&pool->blocks, from_end) - 1
                                         : first_from(&pool->blocks, capacity_of(pool) - from_end);

    if (index >= pool->blocks.count)
        return false;
    struct piece hole = pool->blocks.items[index];

    if (from_end !=
        (rules.fills_downwards ? hole.offset + hole.size : capacity_of(pool) - hole.offset))
        return false;
    remove_piece(&pool->blocks, index);
    pool->used -= hole.size;
    hole.freed_at = ++frees;
    index = insert_piece(&pool->holes, hole);
    if (rules.merges)
        merge_with_next(&pool->holes, index);
    if (rules.merges && index > 0)
        merge_with_next(&pool->holes, index - 1);
    if (pool->used == 0)
        emptied(at);
    return true;
}

bool pools_free(uint64_t address)
{
    for (size_t i = 0; i < pool_count; i++) {
        if (address - pools[i]->base < pools[i]->size)
            return free_in(i, address);
    }
    return false;
}

uint64_t pools_reserved(void)
{
    return reserved;
}

void pools_start(const struct pool_rules *new_rules)
{
    while (pool_count > 0)
        drop_pool(pool_count - 1);
    rules = *new_rules;
    reserved = 0;
    address_space_used = 0;
    frees = 0;
    has_context = false;
    if (!rules.context_is_lazy)
        make_context();
}
