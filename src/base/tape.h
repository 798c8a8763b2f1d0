/*
 * A list of equal-sized records that is written once and read through any number of times. All
 * but its last MiB is in a nameless file under $TMPDIR, so its length costs no memory.
 */
#ifndef BASE_TAPE_H
#define BASE_TAPE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* Start it as {.record_bytes = sizeof(...)}. */
struct tape {
    size_t record_bytes;
    uint64_t count;
    /* The records that are not in the file. */
    char *buffer;
    size_t buffered_bytes;
    FILE *file;
};

typedef bool tape_visitor(const void *record, void *context, struct rtfit_error *error);

bool tape_append(struct tape *tape, const void *record, struct rtfit_error *error);
/* Visits the records in order, until a visitor fails. */
bool tape_each(const struct tape *tape, tape_visitor *visit, void *context,
               struct rtfit_error *error);
void tape_release(struct tape *tape);

#endif
