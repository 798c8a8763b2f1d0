/* Reads what cuobjdump, nvdisasm and rtfit print, for the tests to compare. */
#ifndef GPU_SASS_LISTING_H
#define GPU_SASS_LISTING_H

#include <rtfit/sass.h>

#include "base/array.h"

#define CORPUS_DIR BUILD_DIR "/corpus"
#define NVDISASM CORPUS_DIR "/bin/nvdisasm"

struct word {
    uint64_t bits[2];
};

struct listed {
    const char *function;
    uint64_t offset;
    /* Without white space and the semicolon. */
    const char *text;
    /* Zero where the listing does not show them. */
    struct word word;
};

/* Its strings are in `storage`. */
struct listing {
    char *storage;
    ARRAY_OF(struct listed) lines;
};

struct listing listing_read(const char *path);
void listing_free(struct listing *listing);

/* In place. Returns `text`. */
char *without_spaces(char *text);

const struct rtfit_sass_isa *isa_of(unsigned sm);

#endif
