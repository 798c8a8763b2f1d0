/* Zeroed memory that is freed all at once. A zeroed pool is empty. */
#ifndef GPU_SASS_POOL_H
#define GPU_SASS_POOL_H

#include <stddef.h>

#include "base/error.h"

struct pool {
    struct pool_block *newest;
};

/* NULL, with the error filled in, when memory runs out. */
void *pool_take(struct pool *pool, size_t bytes, struct rtfit_error *error);
void pool_free(struct pool *pool);

#endif
