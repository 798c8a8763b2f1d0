/*
 * A list of equal-sized records that is written once and read through any number of times. All
 * but its last MiB is in a nameless file under $TMPDIR, so its length costs no memory.
 */
#ifndef BASE_SPOOL_H
#define BASE_SPOOL_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* Start it as {.record_bytes = sizeof(...)}. */
struct spool {
    size_t record_bytes;
    uint64_t count;
    /* The records that are not in the file. */
    char *buffer;
    size_t buffered_bytes;
    FILE *file;
};

typedef bool spool_visitor(const void *record, void *context, struct rtfit_error *error);

bool spool_append(struct spool *spool, const void *record, struct rtfit_error *error);
/* Visits the records in order, until a visitor fails. */
bool spool_each(const struct spool *spool, spool_visitor *visit, void *context,
                struct rtfit_error *error);
void spool_release(struct spool *spool);

#endif
