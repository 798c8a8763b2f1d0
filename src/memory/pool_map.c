#include "memory/pool_map.h"

#include <math.h>
#include <stdlib.h>

struct row_key {
    size_t group;
    size_t size_class;
    struct class_usage usage;
};

struct painter {
    struct pool_row *row;
    uint64_t painted_bytes;
    size_t pools;
};

static void paint(enum pool_content content, uint64_t bytes, bool ends_pool, void *context)
{
    struct painter *painter = context;
    struct pool_row *row = painter->row;
    double cells_per_byte = POOL_MAP_CELLS / (double)row->usage.reserved_bytes;
    double from = (double)painter->painted_bytes * cells_per_byte;
    double to = (double)(painter->painted_bytes + bytes) * cells_per_byte;

    for (size_t cell = (size_t)from; cell < POOL_MAP_CELLS && (double)cell < to; cell++)
        row->cells[cell][content] += (float)(fmin(to, (double)cell + 1) - fmax(from, (double)cell));
    painter->painted_bytes += bytes;
    if (ends_pool && painter->pools < POOL_MAP_MAX_EDGES)
        row->edges[painter->pools++] = (float)(to / POOL_MAP_CELLS);
}

static void paint_row(const struct replay *replay, struct pool_row *row)
{
    struct painter painter = {row};

    for (size_t space = 0; space < replay->workload->spaces.count; space++) {
        if (replay->simulators[space] && replay->workload->spaces.items[space].group == row->group)
            simulator_each_stretch(replay->simulators[space], row->size_class, paint, &painter);
    }
}

static void add_up_rows(const struct replay *replay, struct row_key *keys, size_t classes)
{
    for (size_t space = 0; space < replay->workload->spaces.count; space++) {
        size_t group = replay->workload->spaces.items[space].group;

        for (size_t i = 0; replay->simulators[space] && i < classes; i++) {
            struct row_key *key = &keys[group * classes + i];

            key->group = group;
            key->size_class = i;
            class_usage_add(&key->usage, simulator_usage(replay->simulators[space], i));
        }
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct row_key *a = left;
    const struct row_key *b = right;

    if (a->usage.reserved_bytes != b->usage.reserved_bytes)
        return a->usage.reserved_bytes > b->usage.reserved_bytes ? -1 : 1;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->size_class > b->size_class) - (a->size_class < b->size_class);
}

bool pool_map_make(const struct replay *replay, struct pool_map *map, struct rtfit_error *error)
{
    size_t classes = replay->model.class_count + 1;
    size_t count = replay->workload->groups.count * classes;
    struct row_key *keys = calloc(count + 1, sizeof(*keys));

    *map = (struct pool_map){calloc(POOL_MAP_MAX_ROWS, sizeof(*map->rows))};
    if (!keys || !map->rows) {
        free(keys);
        return FAIL_NO_MEMORY(error);
    }
    add_up_rows(replay, keys, classes);
    qsort(keys, count, sizeof(*keys), largest_first);
    for (size_t i = 0; i < count && keys[i].usage.reserved_bytes > 0; i++) {
        if (i >= POOL_MAP_MAX_ROWS) {
            map->left_out_bytes += keys[i].usage.reserved_bytes;
            continue;
        }
        map->rows[i] = (struct pool_row){keys[i].group, keys[i].size_class, keys[i].usage};
        paint_row(replay, &map->rows[map->row_count++]);
    }
    free(keys);
    return true;
}
