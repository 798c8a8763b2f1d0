/* Cubins and PTX that are in no fatbin, so that only their own bytes describe them. */
#ifndef GPU_BINARY_BARE_H
#define GPU_BINARY_BARE_H

#include "gpu/binary/catalog.h"

/* Whether these bytes begin with the header of a cubin. */
bool bare_cubin_is_plausible(const uint8_t *bytes, size_t size);

/* Adds the cubin at `*offset`, and moves that past it. */
bool bare_cubin_read(struct catalog *catalog, const struct region *region, uint64_t *offset,
                     struct rtfit_error *error);

/* Adds the region as one image if it is the text of a PTX module, and else nothing. */
bool bare_ptx_read(struct catalog *catalog, const struct region *region, struct rtfit_error *error);

#endif
