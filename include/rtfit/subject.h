/*
 * An allocator plug-in for `rtfit probe plugin:PATH`: a shared library that exports these three
 * functions. It links nothing of rtfit's. See docs/probe.md.
 *
 * Every experiment loads the library into a new process and calls it from one thread, so each
 * starts from a fresh allocator. The process ends without freeing what is still allocated.
 */
#ifndef RTFIT_SUBJECT_H
#define RTFIT_SUBJECT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * Allocates at least one byte, and returns 0 on success. The address is never dereferenced, so it
 * may be a device address or an offset, zero included.
 */
int rtfit_subject_alloc(uint64_t bytes, uint64_t *address);

/* Frees an address that rtfit_subject_alloc gave, and returns 0 on success. */
int rtfit_subject_free(uint64_t address);

/* The bytes now taken from the system, in use or not. It may be the first call. */
uint64_t rtfit_subject_reserved(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
