/* Searches the files of the CPU's toolchain: ELF files, and archives of them. */
#ifndef GPU_BINARY_HOST_H
#define GPU_BINARY_HOST_H

#include "gpu/binary/catalog.h"

/* Adds every image in the catalog's input, whatever kind of file that is. */
bool host_search(struct catalog *catalog, struct rtfit_error *error);

#endif
