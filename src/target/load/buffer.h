/* Memory that is too large for the caches, and the ways of walking it that make known traffic. */
#ifndef TARGET_LOAD_BUFFER_H
#define TARGET_LOAD_BUFFER_H

#include "target/load/published.h"

enum load_pattern {
    LOAD_READ,
    /* Ordinary stores: each line is fetched, and later written back. */
    LOAD_WRITE,
    /* Stores that go past the caches. */
    LOAD_NON_TEMPORAL,
    /* Each load waits for the one before it, in an order that no prefetcher follows. */
    LOAD_CHASE,
    LOAD_PATTERNS,
};

const char *load_pattern_name(enum load_pattern pattern);
/* Whether each line is one event of `channel`. If not, it is none. */
bool load_pattern_causes(enum load_pattern pattern, enum channel channel);

/* Zero is a buffer that was never mapped, which may be released. */
struct load_buffer {
    struct load_line *lines;
    uint64_t line_count;
    /* The line that is next. */
    uint64_t position;
    /* How many lines have been given their link to another. A store to one undoes all of that. */
    uint64_t linked;
};

#define MIN_LOAD_BYTES 4096

/* Four times the last-level cache of `cpu`, and at least 32 MiB. */
uint64_t load_default_bytes(int cpu);
/* Returns whether it warned. */
bool load_warn_if_cached(uint64_t buffer_bytes, int cpu);

bool load_buffer_map(struct load_buffer *buffer, uint64_t bytes, struct rtfit_error *error);
void load_buffer_release(struct load_buffer *buffer);

/* Writes the next lines' links. Until all are written, the pages are not real and nothing runs. */
void load_buffer_link(struct load_buffer *buffer, uint64_t lines);
/* Touches the next lines, going round the buffer. */
void load_buffer_walk(struct load_buffer *buffer, enum load_pattern pattern, uint64_t lines);

#endif
