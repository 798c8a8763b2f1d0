/* The images and functions of a binary that a user asked for. */
#ifndef GPU_BINARY_SELECTION_H
#define GPU_BINARY_SELECTION_H

#include <rtfit/gpu_binary.h>

#include "base/error.h"

#define EVERY_IMAGE UINT64_MAX

/* Start it as {.image = EVERY_IMAGE}, which selects everything. */
struct gpu_selection {
    uint64_t image;
    /* "sm_90" or "90" selects sm_90a too; "sm_90a" only that. */
    const char *arch;
    /* Part of a name, mangled or not. */
    const char *function;
};

/* Fails, saying what the binary does have, unless some image is selected. */
bool selection_check(const struct gpu_selection *selection, const struct rtfit_gpu_binary *binary,
                     struct rtfit_error *error);
bool selection_has_image(const struct gpu_selection *selection,
                         const struct rtfit_gpu_image *image);
bool selection_has_function(const struct gpu_selection *selection, const char *name);

#endif
