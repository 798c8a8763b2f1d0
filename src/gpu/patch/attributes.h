/* What a rewrite must know of the attributes in .nv.info sections, and do to them. */
#ifndef GPU_PATCH_ATTRIBUTES_H
#define GPU_PATCH_ATTRIBUTES_H

#include "gpu/binary/cubin.h"
#include "gpu/patch/patch.h"

/* What a function's own attributes say. */
struct attribute_facts {
    /* The most registers that it was compiled for. */
    uint32_t register_limit;
    bool reads_block_z;
    /* The name of one that may hold offsets in a form that is not known, or 0. */
    uint8_t unknown;
    /* The number of its section, or 0. */
    size_t section;
};

/* One for each function. */
void attributes_read(const struct rtfit_cubin *cubin, struct attribute_facts *facts);

/* The frames of the function and its subroutines, without those of other functions. */
uint32_t attributes_frame_bytes(const struct rtfit_cubin_function *function);

/* Brings a copy of an attribute section up to date. There is a result for each function. */
void attributes_update(const struct rtfit_cubin *cubin, const struct section *section,
                       const struct patched_code *results, uint8_t *copy);

bool is_attribute_section(const struct section *section);

#define BLOCK_Z_RECORD_BYTES 4
/* The record that says that a kernel reads its block's third coordinate. */
extern const uint8_t block_z_record[BLOCK_Z_RECORD_BYTES];

#endif
