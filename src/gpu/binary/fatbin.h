/* Fatbins: a header, then one entry for each form in which the same code is shipped. */
#ifndef GPU_BINARY_FATBIN_H
#define GPU_BINARY_FATBIN_H

#include "gpu/binary/catalog.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define FATBIN_MAGIC_BYTES 4

/* Whether these bytes, which begin with the magic number, go on as a fatbin does. */
bool fatbin_is_plausible(const uint8_t *bytes, size_t size);

/* Adds the entries of the fatbin at `*offset`, and moves that past it. */
bool fatbin_read(struct catalog *catalog, const struct region *region, uint64_t *offset,
                 struct rtfit_error *error);

/* The same for a region that must be nothing but fatbins and the zeros between them. */
bool fatbin_read_all(struct catalog *catalog, const struct region *region,
                     struct rtfit_error *error);

#endif
