/*
 * A process reports that it is leaving from a destructor, after which others may still free memory.
 * Looking ahead through the spool finds what really is its last message.
 */
#ifndef TARGET_TRACE_ENDINGS_H
#define TARGET_TRACE_ENDINGS_H

#include "base/array.h"
#include "target/trace/spool.h"

/* The sorted numbers, from 1, of the last message of each process that left in good order. */
typedef ARRAY_OF(uint64_t) endings;

bool endings_find(struct spool *spool, endings *found, struct rtfit_error *error);

#endif
