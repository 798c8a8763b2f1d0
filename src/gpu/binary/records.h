/* The records that a cubin's .nv.info and .nv.compat sections are made of. */
#ifndef GPU_BINARY_RECORDS_H
#define GPU_BINARY_RECORDS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* What is left of a section. */
struct records {
    const uint8_t *bytes;
    size_t size;
};

/* It has a small `value`, or `size` bytes of `data`. */
struct record {
    uint8_t name;
    uint16_t value;
    const uint8_t *data;
    size_t size;
};

bool records_next(struct records *records, struct record *record, struct rtfit_error *error);

#endif
