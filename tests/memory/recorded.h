/* Recordings that a test writes by hand, a call at a time. */
#ifndef MEMORY_RECORDED_H
#define MEMORY_RECORDED_H

#include "recording/memory.h"
#include "support/test.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* What the next calls have in common. A run begins with pinned CUDA memory in process 1. */
extern struct allocation_event next_call;

/* Replaces `path` with a recording that is traced, and begins its first run. */
struct recording *begin_recording(const char *path);
/* Ends a run, with these flags, and begins another. */
void next_run(uint64_t flags);
void end_recording(void);

/* Returns the address, which no other allocation has had. Each call takes a microsecond. */
uint64_t allocated(uint64_t bytes);
void allocated_many(size_t count, uint64_t bytes);
void freed(uint64_t address);
void happened(enum allocation_action action, uint64_t address, uint64_t bytes);
void called_from(const char *stack);
/* A sample whose other parts are zero. */
void host_had(uint64_t heap_bytes, uint64_t library_bytes);
void lost(uint64_t events, const char *reason);

#endif
