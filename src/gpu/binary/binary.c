/* The public face of the container readers: see rtfit/gpu_binary.h. */
#include <rtfit/gpu_binary.h>

#include <stdlib.h>
#include <string.h>

#include "gpu/binary/cubin.h"
#include "gpu/binary/host.h"
#include "gpu/binary/unpack.h"

struct rtfit_gpu_binary {
    struct catalog catalog;
    /* What messages call it. */
    char name[];
};

static bool search(struct catalog *catalog, struct rtfit_error *error)
{
    if (catalog->input.size == 0)
        return FAIL(error, "no GPU code: it is empty");
    if (!host_search(catalog, error))
        return false;
    if (catalog->images.count == 0)
        return FAIL(error, "no GPU code: there is no fatbin or cubin in it. A program's kernels "
                           "may be in a library that it loads, or be compiled as it runs");
    return true;
}

/* Takes over the input. */
static bool open_input(struct input input, const char *name, struct rtfit_gpu_binary **binary,
                       struct rtfit_error *error)
{
    size_t name_size = strlen(name) + 1;
    struct rtfit_gpu_binary *opened = calloc(1, sizeof(*opened) + name_size);

    if (!opened) {
        input_close(&input);
        return FAIL_NO_MEMORY(error);
    }
    memcpy(opened->name, name, name_size);
    opened->catalog.input = input;
    if (!search(&opened->catalog, error)) {
        rtfit_gpu_binary_close(opened);
        return FAIL_AT(error, "%s", name);
    }
    *binary = opened;
    return true;
}

bool rtfit_gpu_binary_open(const char *path, struct rtfit_gpu_binary **binary,
                           struct rtfit_error *error)
{
    struct input input;

    *binary = NULL;
    if (!input_open(path, &input, error))
        return FAIL_AT(error, "%s", path);
    return open_input(input, path, binary, error);
}

bool rtfit_gpu_binary_open_memory(const void *bytes, size_t size, struct rtfit_gpu_binary **binary,
                                  struct rtfit_error *error)
{
    *binary = NULL;
    return open_input((struct input){.fd = -1, .bytes = bytes, .size = size}, "binary in memory",
                      binary, error);
}

void rtfit_gpu_binary_close(struct rtfit_gpu_binary *binary)
{
    if (binary)
        catalog_release(&binary->catalog);
    free(binary);
}

size_t rtfit_gpu_binary_image_count(const struct rtfit_gpu_binary *binary)
{
    return binary->catalog.images.count;
}

const struct rtfit_gpu_image *rtfit_gpu_binary_image_at(const struct rtfit_gpu_binary *binary,
                                                        size_t index)
{
    return index < binary->catalog.images.count ? &binary->catalog.images.items[index] : NULL;
}

static bool read_image(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                       void **bytes, size_t *size, struct rtfit_error *error)
{
    uint8_t *unpacked = NULL;

    if (!image)
        return FAIL(error, "there are only %zu images, counted from 0",
                    binary->catalog.images.count);
    if (image->kind != RTFIT_GPU_IMAGE_CUBIN && image->kind != RTFIT_GPU_IMAGE_PTX)
        return FAIL(error, "it is neither a cubin nor PTX, so rtfit cannot read it");
    if (!unpack_image(&binary->catalog.input, image, &unpacked, error))
        return false;
    *bytes = unpacked;
    *size = image->bytes;
    /* A fatbin pads text with NULs. */
    while (image->kind == RTFIT_GPU_IMAGE_PTX && *size > 0 && unpacked[*size - 1] == '\0')
        --*size;
    return true;
}

bool rtfit_gpu_binary_read_image(const struct rtfit_gpu_binary *binary, size_t index, void **bytes,
                                 size_t *size, struct rtfit_error *error)
{
    *bytes = NULL;
    return read_image(binary, rtfit_gpu_binary_image_at(binary, index), bytes, size, error) ||
           FAIL_AT(error, "%s: image %zu", binary->name, index);
}

static bool hold_cubin(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                       struct held_bytes *held, struct rtfit_error *error)
{
    size_t size = 0;

    if (image && image->kind != RTFIT_GPU_IMAGE_CUBIN)
        return FAIL(error, "it is not a cubin, so it has no machine code");
    if (image && image->compression == RTFIT_GPU_COMPRESSION_NONE &&
        image->bytes <= IMAGE_LIMIT_BYTES &&
        input_map(&binary->catalog.input, image->file_offset, image->bytes, held))
        return true;
    if (!read_image(binary, image, &held->base, &size, error))
        return false;
    held->bytes = held->base;
    return true;
}

static bool open_cubin(const struct rtfit_gpu_binary *binary, const struct rtfit_gpu_image *image,
                       struct rtfit_cubin **cubin, struct rtfit_error *error)
{
    struct held_bytes held = {0};

    if (!hold_cubin(binary, image, &held, error))
        return false;
    if (!rtfit_cubin_open(held.bytes, image->bytes, cubin, error)) {
        held_bytes_release(&held);
        return false;
    }
    (*cubin)->held = held;
    if ((*cubin)->info.sm == image->sm)
        return true;
    error_set(error, 0, "corrupt: it is labelled %s but holds code for %s", image->arch,
              (*cubin)->info.arch);
    rtfit_cubin_close(*cubin);
    *cubin = NULL;
    return false;
}

bool rtfit_gpu_binary_open_cubin(const struct rtfit_gpu_binary *binary, size_t index,
                                 struct rtfit_cubin **cubin, struct rtfit_error *error)
{
    *cubin = NULL;
    return open_cubin(binary, rtfit_gpu_binary_image_at(binary, index), cubin, error) ||
           FAIL_AT(error, "%s: image %zu", binary->name, index);
}
