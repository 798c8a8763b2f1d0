/* Writes a cubin again with the code of its patched functions, and all that describes that code. */
#ifndef GPU_PATCH_IMAGE_H
#define GPU_PATCH_IMAGE_H

#include "gpu/patch/attributes.h"

/* Zero is empty. */
struct image {
    uint8_t *bytes;
    size_t size;
    ARRAY_OF(struct rtfit_rewrite_slot) slots;
};

/* There is one result, and one set of facts, for each function. */
bool image_write(struct image *image, const struct rtfit_cubin *cubin,
                 const struct patched_code *results, const struct attribute_facts *facts,
                 struct rtfit_error *error);
void image_free(struct image *image);

#endif
