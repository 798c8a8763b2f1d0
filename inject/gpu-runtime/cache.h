/* Rewrites on disk. Its failures are warnings: the code is then rewritten afresh. */
#ifndef GPU_RUNTIME_CACHE_H
#define GPU_RUNTIME_CACHE_H

#include <rtfit/gpu_rewrite.h>

#include "base/file.h"
#include "base/map.h"

/* The owner frees its bytes. */
struct cache_entry {
    struct file_contents file;
};

/* It covers the code, the tool with its device code and options, the filters and the runtime. */
struct map_key cache_key(const void *cubin, size_t cubin_bytes, unsigned variant);

/* `info` points into the entry. */
bool cache_load(struct map_key key, struct cache_entry *entry, struct rtfit_rewrite_info *info);
void cache_store(struct map_key key, const struct rtfit_rewrite_info *info);

#endif
