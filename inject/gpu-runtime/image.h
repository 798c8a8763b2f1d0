/* The images that the driver loads, which come without their size. */
#ifndef GPU_RUNTIME_IMAGE_H
#define GPU_RUNTIME_IMAGE_H

#include "base/file.h"

/* The driver has accepted `image`, so these trust its headers. */
const void *image_unwrap(const void *image);
size_t image_size(const void *image);

/* The cubin that the driver runs on `sm`, which it compiles where there is only PTX. */
bool image_machine_code(const void *image, size_t image_bytes, unsigned sm,
                        struct file_contents *cubin, struct rtfit_error *error);

#endif
