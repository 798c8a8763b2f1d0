/* Finds fatbins and cubins among other data, where nothing says that they are there. */
#ifndef GPU_BINARY_SCAN_H
#define GPU_BINARY_SCAN_H

#include "gpu/binary/catalog.h"

bool scan_region(struct catalog *catalog, const struct region *region, struct rtfit_error *error);

#endif
