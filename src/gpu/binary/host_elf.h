/* Searches an executable, a shared library or an object, for any CPU. */
#ifndef GPU_BINARY_HOST_ELF_H
#define GPU_BINARY_HOST_ELF_H

#include "gpu/binary/catalog.h"

/* `elf` is libelf's view of the region, or NULL where it refused it. */
bool host_elf_search(struct catalog *catalog, Elf *elf, const struct region *file,
                     struct rtfit_error *error);

#endif
