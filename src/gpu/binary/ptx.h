/* The little that is read of PTX, which is text: its architecture and its kernels' names. */
#ifndef GPU_BINARY_PTX_H
#define GPU_BINARY_PTX_H

#include <stdbool.h>

#include "gpu/binary/arch.h"

/* False where the text does not open as a PTX module does. */
bool ptx_read_target(const char *text, unsigned *sm, struct arch_name *arch);

/* The name of the next kernel that is defined from `*rest` on, cut out in place, or NULL. */
const char *ptx_next_kernel(char **rest);

#endif
