#include "gpu/binary/fatbin.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "gpu/binary/arch.h"
#include "gpu/binary/bytes.h"

/* Where the fields of the two headers are. */
enum {
    FATBIN_VERSION_AT = 4,
    FATBIN_HEADER_BYTES_AT = 6,
    FATBIN_ENTRIES_BYTES_AT = 8,
    FATBIN_HEADER_BYTES = 16,

    ENTRY_KIND_AT = 0,
    ENTRY_VERSION_AT = 2,
    ENTRY_HEADER_BYTES_AT = 4,
    ENTRY_PADDED_BYTES_AT = 8,
    ENTRY_COMPRESSED_BYTES_AT = 16,
    ENTRY_SM_AT = 28,
    ENTRY_SOURCE_OFFSET_AT = 32,
    ENTRY_SOURCE_BYTES_AT = 36,
    ENTRY_FLAGS_AT = 40,
    ENTRY_DECOMPRESSED_BYTES_AT = 56,
    ENTRY_HEADER_BYTES = 64,
};

enum {
    FATBIN_VERSION = 1,
    ENTRY_VERSION = 0x101,
    SOURCE_NAME_CAPACITY = 4096,
};

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_LTO = 8,
};

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ONE_CHIP = 0x100000,
    FLAG_ONE_FAMILY = 0x200000,
};

bool fatbin_is_plausible(const uint8_t *bytes, size_t size)
{
    return size >= FATBIN_HEADER_BYTES + ENTRY_HEADER_BYTES_AT &&
           load_u16(bytes + FATBIN_VERSION_AT) == FATBIN_VERSION &&
           load_u16(bytes + FATBIN_HEADER_BYTES_AT) == FATBIN_HEADER_BYTES &&
           load_u16(bytes + FATBIN_HEADER_BYTES + ENTRY_VERSION_AT) == ENTRY_VERSION;
}

static enum rtfit_gpu_image_kind kind_of(const uint8_t *header)
{
    switch (load_u16(header + ENTRY_KIND_AT)) {
    case KIND_PTX:
        return RTFIT_GPU_IMAGE_PTX;
    case KIND_CUBIN:
        return RTFIT_GPU_IMAGE_CUBIN;
    case KIND_LTO:
        return RTFIT_GPU_IMAGE_LTO;
    default:
        return RTFIT_GPU_IMAGE_OTHER;
    }
}

static enum rtfit_gpu_compression compression_of(const uint8_t *header)
{
    switch (load_u64(header + ENTRY_FLAGS_AT) & (FLAG_LZ4 | FLAG_ZSTD)) {
    case FLAG_LZ4:
        return RTFIT_GPU_COMPRESSION_LZ4;
    case FLAG_ZSTD:
        return RTFIT_GPU_COMPRESSION_ZSTD;
    default:
        return load_u32(header + ENTRY_COMPRESSED_BYTES_AT) == 0 ? RTFIT_GPU_COMPRESSION_NONE
                                                                 : RTFIT_GPU_COMPRESSION_OTHER;
    }
}

static const char *arch_suffix_of(const uint8_t *header)
{
    uint64_t flags = load_u64(header + ENTRY_FLAGS_AT);

    if (flags & FLAG_ONE_CHIP)
        return "a";
    return flags & FLAG_ONE_FAMILY ? "f" : "";
}

static struct rtfit_gpu_image describe(const uint8_t *header, uint64_t offset)
{
    struct rtfit_gpu_image image = {
        .kind = kind_of(header),
        .sm = load_u32(header + ENTRY_SM_AT),
        .file_offset = offset + load_u32(header + ENTRY_HEADER_BYTES_AT),
        .stored_bytes = load_u64(header + ENTRY_PADDED_BYTES_AT),
        .bytes = load_u64(header + ENTRY_PADDED_BYTES_AT),
        .compression = compression_of(header),
    };

    if (image.compression != RTFIT_GPU_COMPRESSION_NONE) {
        image.stored_bytes = load_u32(header + ENTRY_COMPRESSED_BYTES_AT);
        image.bytes = load_u64(header + ENTRY_DECOMPRESSED_BYTES_AT);
    }
    return image;
}

static bool check_entry(const uint8_t *header, const struct rtfit_gpu_image *image, uint64_t end,
                        struct rtfit_error *error)
{
    uint32_t header_bytes = load_u32(header + ENTRY_HEADER_BYTES_AT);
    uint64_t padded_bytes = load_u64(header + ENTRY_PADDED_BYTES_AT);
    uint32_t source_bytes = load_u32(header + ENTRY_SOURCE_BYTES_AT);

    if (header_bytes < ENTRY_HEADER_BYTES)
        return FAIL(error, "its header claims to be only %" PRIu32 " bytes long", header_bytes);
    if (!range_fits(image->file_offset, padded_bytes, end))
        return FAIL(error, "its %" PRIu64 " bytes run past the end of the fatbin", padded_bytes);
    if (image->stored_bytes > padded_bytes)
        return FAIL(error, "it claims %" PRIu64 " compressed bytes but has room for %" PRIu64,
                    image->stored_bytes, padded_bytes);
    if (!range_fits(load_u32(header + ENTRY_SOURCE_OFFSET_AT), source_bytes, header_bytes))
        return FAIL(error, "the name of its source file lies outside its header");
    return true;
}

static bool read_entry(struct catalog *catalog, const struct region *region, uint64_t *offset,
                       uint64_t end, struct rtfit_error *error)
{
    uint8_t header[ENTRY_HEADER_BYTES];
    char source[SOURCE_NAME_CAPACITY];

    if (!range_fits(*offset, sizeof(header), end))
        return FAIL(error, "its header runs past the end of the fatbin");
    if (!input_read(&catalog->input, *offset, header, sizeof(header), error))
        return false;
    struct rtfit_gpu_image image = describe(header, *offset);
    struct arch_name arch = arch_name(image.sm, arch_suffix_of(header));
    size_t source_bytes = min_u64(load_u32(header + ENTRY_SOURCE_BYTES_AT), sizeof(source) - 1);

    if (!check_entry(header, &image, end, error) ||
        !input_read(&catalog->input, *offset + load_u32(header + ENTRY_SOURCE_OFFSET_AT), source,
                    source_bytes, error))
        return false;
    source[source_bytes] = '\0';
    image.source = source[0] ? source : NULL;
    image.arch = arch.text;
    if (!catalog_add(catalog, region, image, error))
        return false;
    *offset = image.file_offset + load_u64(header + ENTRY_PADDED_BYTES_AT);
    return true;
}

static bool read_header(const struct catalog *catalog, const struct region *region, uint64_t offset,
                        uint64_t *end, struct rtfit_error *error)
{
    uint8_t header[FATBIN_HEADER_BYTES];

    if (!range_fits(offset, sizeof(header), region->end))
        return FAIL(error, "truncated in its header");
    if (!input_read(&catalog->input, offset, header, sizeof(header), error))
        return false;
    uint64_t entries_bytes = load_u64(header + FATBIN_ENTRIES_BYTES_AT);
    uint64_t room_bytes = region->end - offset - sizeof(header);

    if (memcmp(header, FATBIN_MAGIC, FATBIN_MAGIC_BYTES) != 0)
        return FAIL(error, "corrupt: it does not begin with a fatbin's magic number");
    if (load_u16(header + FATBIN_VERSION_AT) != FATBIN_VERSION ||
        load_u16(header + FATBIN_HEADER_BYTES_AT) != FATBIN_HEADER_BYTES)
        return FAIL(error, "corrupt, or newer than this rtfit: version %u with a %u-byte header",
                    load_u16(header + FATBIN_VERSION_AT),
                    load_u16(header + FATBIN_HEADER_BYTES_AT));
    if (entries_bytes > room_bytes)
        return FAIL(error, "truncated: it claims %" PRIu64 " bytes but only %" PRIu64 " follow",
                    entries_bytes, room_bytes);
    *end = offset + sizeof(header) + entries_bytes;
    return true;
}

bool fatbin_read(struct catalog *catalog, const struct region *region, uint64_t *offset,
                 struct rtfit_error *error)
{
    uint64_t end = 0;

    if (!read_header(catalog, region, *offset, &end, error))
        return FAIL_AT(error, "fatbin at offset %" PRIu64, *offset);
    for (*offset += FATBIN_HEADER_BYTES; *offset < end;) {
        if (!read_entry(catalog, region, offset, end, error))
            return FAIL_AT(error, "corrupt fatbin entry at offset %" PRIu64, *offset);
    }
    catalog_end_module(catalog);
    return true;
}

static bool skip_zeros(const struct input *input, uint64_t *offset, uint64_t end,
                       struct rtfit_error *error)
{
    uint8_t bytes[512];

    while (*offset < end) {
        size_t count = min_u64(sizeof(bytes), end - *offset);

        if (!input_read(input, *offset, bytes, count, error))
            return false;
        for (size_t i = 0; i < count; i++, ++*offset) {
            if (bytes[i] != 0)
                return true;
        }
    }
    return true;
}

bool fatbin_read_all(struct catalog *catalog, const struct region *region,
                     struct rtfit_error *error)
{
    uint64_t offset = region->start;

    while (skip_zeros(&catalog->input, &offset, region->end, error)) {
        if (offset == region->end)
            return true;
        if (!fatbin_read(catalog, region, &offset, error))
            return false;
    }
    return false;
}
