/*
 * An allocator of GMAI's family, for the probe to study. It is the reference against which probed
 * models are judged, so it includes nothing of the product's and is written the slow, plain way.
 * There is one in a process.
 */
#ifndef PROBE_POOL_ALLOCATOR_H
#define PROBE_POOL_ALLOCATOR_H

#include "pool_rules.h"

/* Forgets everything and begins again. */
void pools_start(const struct pool_rules *new_rules);

uint64_t pools_allocate(uint64_t bytes);
/* False for an address that is not allocated. */
bool pools_free(uint64_t address);
uint64_t pools_reserved(void);

#endif
