/* The list of a file's images, as the readers of each kind of container fill it. */
#ifndef GPU_BINARY_CATALOG_H
#define GPU_BINARY_CATALOG_H

#include <rtfit/gpu_binary.h>

#include "base/array.h"
#include "gpu/binary/input.h"

/* LZ4 can hold no more, and no compiler writes a cubin near it. */
#define IMAGE_LIMIT_BYTES ((uint64_t)INT32_MAX)

struct catalog {
    struct input input;
    ARRAY_OF(struct rtfit_gpu_image) images;
    /* Every text that an image points to. */
    ARRAY_OF(char *) texts;
    size_t module_count;
};

/* A stretch of the file, and what to call it. The names need only last while it is searched. */
struct region {
    uint64_t start;
    uint64_t end;
    const char *member;
    const char *section;
};

/* Adds a copy of an image, with its texts, to the module that is being read. */
bool catalog_add(struct catalog *catalog, const struct region *region, struct rtfit_gpu_image image,
                 struct rtfit_error *error);
void catalog_end_module(struct catalog *catalog);
void catalog_release(struct catalog *catalog);

#endif
