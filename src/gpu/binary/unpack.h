/* Reads an image out of its file, and decompresses it. */
#ifndef GPU_BINARY_UNPACK_H
#define GPU_BINARY_UNPACK_H

#include "gpu/binary/catalog.h"

/* Gives exactly image->bytes bytes and then a NUL, which the caller frees. */
bool unpack_image(const struct input *input, const struct rtfit_gpu_image *image, uint8_t **bytes,
                  struct rtfit_error *error);

#endif
