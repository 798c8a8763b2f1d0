/* How many registers a kernel can be given. */
#ifndef GPU_PATCH_CEILINGS_H
#define GPU_PATCH_CEILINGS_H

#include "gpu/patch/patch.h"

/* `compiled_limit` is the most that the compiler was allowed. */
struct ceilings kernel_ceilings(const struct rtfit_cubin_function *kernel, uint32_t compiled_limit,
                                bool keep_occupancy);

#endif
