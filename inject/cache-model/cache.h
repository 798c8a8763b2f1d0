/*
 * The last-level cache: set-associative, least recently used, write-back, allocating on a write,
 * indexed by virtual address and with no prefetcher. Threads use it without a lock; a race can
 * only misplace a line.
 */
#ifndef CACHE_MODEL_CACHE_H
#define CACHE_MODEL_CACHE_H

#include "target/counter/cache_model.h"

/* Maps the run's shared memory. NULL, with errno, where it cannot. */
struct cache_model *cache_attach(int segment);

/* For a new process, whose lines are not its parent's. */
void cache_new_address_space(void);

void cache_access(uint64_t address, uint64_t bytes, bool is_store);

#endif
