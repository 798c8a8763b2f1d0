/* Makes a second image of a module use the __device__ variables of the first. */
#ifndef GPU_PATCH_VARIABLES_H
#define GPU_PATCH_VARIABLES_H

#include <rtfit/gpu_rewrite.h>

/* Writes each address that the binding knows into `image`, and drops its relocation. */
bool variables_share(const struct rtfit_rewrite_info *info,
                     const struct rtfit_rewrite_binding *binding, uint8_t *image,
                     struct rtfit_error *error);

#endif
