/* Uncached windows on physical memory, through /dev/mem or a file that stands for it. */
#ifndef TARGET_DDR_PHYSICAL_H
#define TARGET_DDR_PHYSICAL_H

#include <stddef.h>

#include "base/error.h"
#include "firmware/ring.h"

/* Zero is memory that was never opened, which may be closed. */
struct physical_memory {
    /* Borrowed. */
    const char *path;
    int fd;
    struct {
        void *start;
        size_t bytes;
    } windows[RING_MAX_CONTROLLERS];
    size_t window_count;
};

/* Refuses where another rtfit samples through the same file. Close it either way. */
bool physical_open(struct physical_memory *memory, const char *path, struct rtfit_error *error);
/* The window lasts until the memory is closed. */
bool physical_map(struct physical_memory *memory, uint64_t address, uint64_t bytes, void **window,
                  struct rtfit_error *error);
void physical_close(struct physical_memory *memory);

#endif
