/*
 * The gauge for allocators that keep no figure of their own: how much of this process's address
 * space can be written. Resident size would miss memory that is taken but not yet touched.
 * Nothing here calls malloc, which the subject may be built on.
 */
#ifndef TARGET_PROBE_MAPPINGS_H
#define TARGET_PROBE_MAPPINGS_H

#include <stdint.h>

#include "base/error.h"

#define MAPPINGS_GAUGE "the process's writable mappings"
#define MAPPINGS_UNSEEN "Memory that the driver takes and never maps into the process is not seen."

/* From now on, what is mapped at this moment is not counted. */
bool mappings_set_origin(struct rtfit_error *error);

struct mapped {
    uint64_t writable_bytes;
    /* The part of that which is shared, as a driver's memory is and malloc's is not. */
    uint64_t shared_bytes;
};

/* Sees everything, at a cost that grows with the number of mappings. */
bool mappings_read(struct mapped *mapped, struct rtfit_error *error);

/* Quicker, but it misses a shared mapping laid over address space that was already held. */
bool mappings_writable_bytes(uint64_t *bytes, struct rtfit_error *error);

#endif
