#include "gpu/binary/unpack.h"

#include <inttypes.h>
#include <lz4.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/units.h"

/* The most that each format can expand, which exposes a false size before memory is taken. */
enum {
    LZ4_BEST_RATIO = 255,
    ZSTD_BEST_RATIO = 32768,
};

static bool wrong_size(const struct rtfit_gpu_image *image, uint64_t true_bytes,
                       struct rtfit_error *error)
{
    return FAIL(error, "corrupt: it claims to decompress to %" PRIu64 " bytes, but holds %" PRIu64,
                image->bytes, true_bytes);
}

static bool check_sizes(const struct rtfit_gpu_image *image, struct rtfit_error *error)
{
    uint64_t ratio =
        image->compression == RTFIT_GPU_COMPRESSION_LZ4 ? LZ4_BEST_RATIO : ZSTD_BEST_RATIO;

    if (image->compression == RTFIT_GPU_COMPRESSION_OTHER)
        return FAIL(error, "it is compressed with neither LZ4 nor zstd, which rtfit can read");
    if (image->bytes / ratio > image->stored_bytes)
        return FAIL(error,
                    "corrupt: it claims to decompress to %" PRIu64 " bytes, which its %" PRIu64
                    " cannot hold",
                    image->bytes, image->stored_bytes);
    if (image->bytes > IMAGE_LIMIT_BYTES || image->stored_bytes > IMAGE_LIMIT_BYTES)
        return FAIL(error, "too large: it is %s, and rtfit reads images of under 2 GiB",
                    format_bytes(image->bytes).text);
    return true;
}

static bool expand_lz4(const struct rtfit_gpu_image *image, const uint8_t *stored, uint8_t *bytes,
                       struct rtfit_error *error)
{
    int size = LZ4_decompress_safe((const char *)stored, (char *)bytes, (int)image->stored_bytes,
                                   (int)image->bytes);

    if (size < 0)
        return FAIL(error,
                    "corrupt: its LZ4 data is damaged, or holds more than the %" PRIu64
                    " bytes that it claims",
                    image->bytes);
    return (uint64_t)size == image->bytes || wrong_size(image, (uint64_t)size, error);
}

static bool expand_zstd(const struct rtfit_gpu_image *image, const uint8_t *stored, uint8_t *bytes,
                        struct rtfit_error *error)
{
    unsigned long long framed = ZSTD_getFrameContentSize(stored, image->stored_bytes);

    if (framed != ZSTD_CONTENTSIZE_UNKNOWN && framed != ZSTD_CONTENTSIZE_ERROR &&
        framed > image->bytes)
        return wrong_size(image, framed, error);
    size_t size = ZSTD_decompress(bytes, image->bytes, stored, image->stored_bytes);

    if (ZSTD_isError(size))
        return FAIL(error, "corrupt: its zstd data is damaged (%s)", ZSTD_getErrorName(size));
    return size == image->bytes || wrong_size(image, size, error);
}

static bool expand(const struct input *input, const struct rtfit_gpu_image *image, uint8_t *bytes,
                   struct rtfit_error *error)
{
    if (image->compression == RTFIT_GPU_COMPRESSION_NONE)
        return input_read(input, image->file_offset, bytes, image->bytes, error);
    uint8_t *stored = malloc(image->stored_bytes + 1);

    if (!stored)
        return FAIL_NO_MEMORY(error);
    bool ok = input_read(input, image->file_offset, stored, image->stored_bytes, error) &&
              (image->compression == RTFIT_GPU_COMPRESSION_LZ4
                   ? expand_lz4(image, stored, bytes, error)
                   : expand_zstd(image, stored, bytes, error));

    free(stored);
    return ok;
}

bool unpack_image(const struct input *input, const struct rtfit_gpu_image *image, uint8_t **bytes,
                  struct rtfit_error *error)
{
    if (!check_sizes(image, error))
        return false;
    uint8_t *unpacked = malloc(image->bytes + 1);

    if (!unpacked)
        return FAIL_NO_MEMORY(error);
    if (!expand(input, image, unpacked, error)) {
        free(unpacked);
        return false;
    }
    unpacked[image->bytes] = '\0';
    *bytes = unpacked;
    return true;
}
