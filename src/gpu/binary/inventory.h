/* What one image of a binary holds, as far as a selection asks for it. */
#ifndef GPU_BINARY_INVENTORY_H
#define GPU_BINARY_INVENTORY_H

#include "base/array.h"
#include "gpu/binary/selection.h"

struct inventory_item {
    const char *name;
    char *demangled_name;
    /* NULL for a kernel in PTX, of which only the name is known. */
    const struct rtfit_cubin_function *function;
};

struct inventory {
    const struct rtfit_gpu_image *image;
    /* It is PTX, and its module has no cubin for the same chip. */
    bool ptx_only;
    /* NULL unless the image is a cubin. */
    struct rtfit_cubin *cubin;
    void *ptx;
    ARRAY_OF(struct inventory_item) items;
};

/* After a failure it holds only `image` and `ptx_only`. */
bool inventory_take(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                    const struct gpu_selection *selection, struct inventory *inventory,
                    struct rtfit_error *error);
void inventory_release(struct inventory *inventory);

#endif
