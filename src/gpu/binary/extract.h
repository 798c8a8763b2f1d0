/* Writes a binary's images out as files of their own. */
#ifndef GPU_BINARY_EXTRACT_H
#define GPU_BINARY_EXTRACT_H

#include <rtfit/gpu_binary.h>

/*
 * Writes a cubin or PTX as FOLDER/NAME.INDEX.ARCH.cubin or .ptx, where NAME is the last part of
 * `binary_path`. It makes the folder where there is none.
 */
bool extract_image(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                   const char *binary_path, const char *folder, struct rtfit_error *error);

#endif
