#include "gpu/binary/bare.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "gpu/binary/bytes.h"
#include "gpu/binary/cubin_header.h"
#include "gpu/binary/ptx.h"

/* The directives that open a PTX module come after no more than a comment. */
#define PTX_OPENING_BYTES 8192

bool bare_cubin_is_plausible(const uint8_t *bytes, size_t size)
{
    return size >= offsetof(Elf64_Ehdr, e_entry) && memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
           bytes[EI_DATA] == ELFDATA2LSB && bytes[EI_VERSION] == EV_CURRENT &&
           load_u16(bytes + offsetof(Elf64_Ehdr, e_machine)) == EM_CUDA;
}

static bool add_image(struct catalog *catalog, const struct region *region,
                      struct rtfit_gpu_image image, struct rtfit_error *error)
{
    image.stored_bytes = image.bytes;
    if (!catalog_add(catalog, region, image, error))
        return false;
    catalog_end_module(catalog);
    return true;
}

bool bare_cubin_read(struct catalog *catalog, const struct region *region, uint64_t *offset,
                     struct rtfit_error *error)
{
    struct cubin_header header;

    if (!cubin_header_read(&catalog->input, *offset, region->end, &header, error))
        return FAIL_AT(error, "cubin at offset %" PRIu64, *offset);
    struct rtfit_gpu_image image = {
        .kind = RTFIT_GPU_IMAGE_CUBIN,
        .sm = header.sm,
        .arch = header.arch.text,
        .file_offset = *offset,
        .bytes = header.bytes,
    };

    *offset += header.bytes;
    return add_image(catalog, region, image, error);
}

bool bare_ptx_read(struct catalog *catalog, const struct region *region, struct rtfit_error *error)
{
    char opening[PTX_OPENING_BYTES + 1];
    size_t size = min_u64(PTX_OPENING_BYTES, region->end - region->start);
    struct arch_name arch;
    struct rtfit_gpu_image image = {
        .kind = RTFIT_GPU_IMAGE_PTX,
        .arch = arch.text,
        .file_offset = region->start,
        .bytes = region->end - region->start,
    };

    if (!input_read(&catalog->input, region->start, opening, size, error))
        return false;
    opening[size] = '\0';
    return !ptx_read_target(opening, &image.sm, &arch) || add_image(catalog, region, image, error);
}
