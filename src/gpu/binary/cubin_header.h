/* What a cubin is for and how long it is, found without reading its code. */
#ifndef GPU_BINARY_CUBIN_HEADER_H
#define GPU_BINARY_CUBIN_HEADER_H

#include "gpu/binary/arch.h"
#include "gpu/binary/input.h"

struct cubin_header {
    unsigned sm;
    struct arch_name arch;
    unsigned abi_version;
    bool relocatable;
    uint64_t bytes;
};

/* The cubin starts at `start`. It fails unless all its tables and sections end by `end`. */
bool cubin_header_read(const struct input *input, uint64_t start, uint64_t end,
                       struct cubin_header *header, struct rtfit_error *error);

/* Whether a section of this type takes no room in the file, whatever its size. */
bool cubin_section_is_empty(uint32_t type);

#endif
