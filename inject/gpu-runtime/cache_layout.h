/* A cached rewrite is a header, then the slots, outcomes, probes and image, so each is aligned. */
#ifndef GPU_RUNTIME_CACHE_LAYOUT_H
#define GPU_RUNTIME_CACHE_LAYOUT_H

#include <rtfit/gpu_rewrite.h>

#include "base/file.h"
#include "base/map.h"

struct cache_header {
    /* The hash of the key and of all that follows. */
    struct map_key seal;
    uint64_t slot_count;
    uint64_t outcome_count;
    uint64_t probe_count;
    uint64_t image_bytes;
    uint64_t counter_count;
};

/* Points `info` into the file. False unless the parts fill it exactly. */
bool cache_lay_out(const struct file_contents *file, struct rtfit_rewrite_info *info);

#endif
