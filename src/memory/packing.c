#include "memory/packing.h"

#include <stdlib.h>

#include "memory/simulator.h"

/* Largest-first compares every pair of buffers. */
#define MAX_FOR_LARGEST_FIRST 10000

/* A buffer's place in some order. */
struct ordered {
    uint64_t key;
    size_t index;
};

struct packer {
    struct packed_buffer *buffers;
    size_t count;
    uint64_t alignment;
    /* Room for two entries a buffer. */
    struct ordered *order;
    /* The size of the packing that the offsets now have, and what no packing can be below. */
    uint64_t bytes;
    uint64_t least_bytes;
};

static int by_key(const void *left, const void *right)
{
    const struct ordered *a = left;
    const struct ordered *b = right;

    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static uint64_t aligned_bytes(const struct packer *packer, size_t index)
{
    return divide_up(max_u64(packer->buffers[index].bytes, 1), packer->alignment) *
           packer->alignment;
}

static bool play_moments(struct packer *packer, struct simulator *simulator, struct block **blocks,
                         struct rtfit_error *error)
{
    uint64_t live_bytes = 0;

    for (size_t moment = 0; moment < 2 * packer->count; moment++) {
        size_t i = packer->order[moment].index;
        uint64_t bytes = aligned_bytes(packer, i);

        if (blocks[i]) {
            live_bytes -= bytes;
            if (!simulator_free(simulator, blocks[i], error))
                return false;
            continue;
        }
        if (!simulator_allocate(simulator, bytes, &blocks[i], error))
            return false;
        if (simulator_reserved_bytes(simulator) > MODEL_MAX_BYTES)
            return FAIL(error, "an arena can have 256 TiB at most");
        live_bytes += bytes;
        packer->buffers[i].offset = block_address(blocks[i]) - block_pool_address(blocks[i]);
        packer->bytes = max_u64(packer->bytes, packer->buffers[i].offset + bytes);
        packer->least_bytes = max_u64(packer->least_bytes, live_bytes);
    }
    return true;
}

/* As a best-fit allocator with one endless pool would place them. */
static bool pack_in_order_of_birth(struct packer *packer, struct rtfit_error *error)
{
    static const struct allocator_model endless = {
        .classes = {{MODEL_MAX_BYTES, MODEL_MAX_BYTES, .granularity_bytes = 1}},
        .class_count = 1,
        .pool_choice = POOL_CHOICE_BEST,
        .fit = FIT_BEST,
        .coalescing = ANSWER_YES,
        .splitting = ANSWER_YES,
        .expansion_ppm = EXPAND_WHEN_FULL,
        .shrinking = SHRINKING_NEVER,
    };
    struct block **blocks = calloc(packer->count, sizeof(struct block *));
    struct simulator *simulator = NULL;

    for (size_t i = 0; i < packer->count; i++) {
        packer->order[2 * i] = (struct ordered){packer->buffers[i].born, i};
        packer->order[2 * i + 1] = (struct ordered){packer->buffers[i].died, i};
    }
    qsort(packer->order, 2 * packer->count, sizeof(*packer->order), by_key);
    bool ok = (blocks || FAIL_NO_MEMORY(error)) && simulator_create(&endless, &simulator, error) &&
              play_moments(packer, simulator, blocks, error);

    simulator_destroy(simulator);
    free(blocks);
    return ok;
}

/* The lowest offset at which the buffer meets none of those placed, which are in offset order. */
static uint64_t lowest_offset(const struct packer *packer, size_t index,
                              const struct ordered *placed, size_t placed_count)
{
    const struct packed_buffer *buffer = &packer->buffers[index];
    uint64_t bytes = aligned_bytes(packer, index);
    uint64_t offset = 0;

    for (size_t i = 0; i < placed_count && placed[i].key < offset + bytes; i++) {
        const struct packed_buffer *other = &packer->buffers[placed[i].index];

        if (other->born < buffer->died && buffer->born < other->died)
            offset = max_u64(offset, placed[i].key + aligned_bytes(packer, placed[i].index));
    }
    return offset;
}

static void insert_in_order(struct ordered *list, size_t count, struct ordered item)
{
    for (; count > 0 && list[count - 1].key > item.key; count--)
        list[count] = list[count - 1];
    list[count] = item;
}

/* Places the largest first, each as low as it can go, and keeps the result if it is smaller. */
static void try_largest_first(struct packer *packer)
{
    struct ordered *by_size = packer->order;
    struct ordered *placed = packer->order + packer->count;
    uint64_t bytes = 0;

    for (size_t i = 0; i < packer->count; i++)
        by_size[i] = (struct ordered){UINT64_MAX - packer->buffers[i].bytes, i};
    qsort(by_size, packer->count, sizeof(*by_size), by_key);
    for (size_t i = 0; i < packer->count; i++) {
        size_t index = by_size[i].index;
        uint64_t offset = lowest_offset(packer, index, placed, i);

        bytes = max_u64(bytes, offset + aligned_bytes(packer, index));
        if (bytes >= packer->bytes)
            return;
        insert_in_order(placed, i, (struct ordered){offset, index});
    }
    packer->bytes = bytes;
    for (size_t i = 0; i < packer->count; i++)
        packer->buffers[placed[i].index].offset = placed[i].key;
}

bool pack_buffers(struct packed_buffer *buffers, size_t count, uint64_t alignment, uint64_t *bytes,
                  struct rtfit_error *error)
{
    *bytes = 0;
    if (count == 0)
        return true;
    struct packer packer = {buffers, count, alignment, calloc(count, 2 * sizeof(struct ordered))};
    bool ok = (packer.order || FAIL_NO_MEMORY(error)) && pack_in_order_of_birth(&packer, error);

    if (ok && packer.bytes > packer.least_bytes && count <= MAX_FOR_LARGEST_FIRST)
        try_largest_first(&packer);
    free(packer.order);
    *bytes = packer.bytes;
    return ok;
}
