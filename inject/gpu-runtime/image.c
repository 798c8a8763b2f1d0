#include "inject/gpu-runtime/image.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include <rtfit/gpu_binary.h>

#include "base/number.h"
#include "base/text.h"
#include "inject/gpu-runtime/driver.h"

/* What nvcc's runtime passes in place of a fatbin. */
struct fatbin_wrapper {
    uint32_t magic;
    uint32_t version;
    const void *fatbin;
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t content_bytes;
};

static bool is_fatbin(const void *image)
{
    return text_starts_with(image, "\x50\xed\x55\xba");
}

static bool is_cubin(const void *image)
{
    return text_starts_with(image, ELFMAG);
}

const void *image_unwrap(const void *image)
{
    struct fatbin_wrapper wrapper;

    if (!text_starts_with(image, "\xb1\x43\x62\x46"))
        return image;
    memcpy(&wrapper, image, sizeof(wrapper));
    return wrapper.fatbin;
}

static size_t cubin_size(const char *image)
{
    Elf64_Ehdr header;

    memcpy(&header, image, sizeof(header));
    uint64_t end = max_u64(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                           header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));

    /* Past the first of NVIDIA's own types, a section may have a size and no bytes. */
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;

        memcpy(&section, image + header.e_shoff + i * sizeof(section), sizeof(section));
        if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
            end = max_u64(end, section.sh_offset + section.sh_size);
    }
    return end;
}

size_t image_size(const void *image)
{
    struct fatbin_header header;

    if (is_cubin(image))
        return cubin_size(image);
    if (!is_fatbin(image))
        return strlen(image) + 1;
    memcpy(&header, image, sizeof(header));
    return header.header_bytes + header.content_bytes;
}

static bool copy_of(const void *bytes, size_t size, struct file_contents *copy,
                    struct rtfit_error *error)
{
    *copy = (struct file_contents){malloc(size), size};
    if (!copy->bytes)
        return FAIL_NO_MEMORY(error);
    memcpy(copy->bytes, bytes, size);
    return true;
}

static bool compile(const char *ptx, struct file_contents *cubin, struct rtfit_error *error)
{
    CUlinkState link = NULL;
    void *linked = NULL;
    size_t size = 0;
    bool ok = DRIVER_OK(error, cuLinkCreate_v2, 0, NULL, NULL, &link) &&
              DRIVER_OK(error, cuLinkAddData_v2, link, CU_JIT_INPUT_PTX, (void *)ptx,
                        strlen(ptx) + 1, "module.ptx", 0, NULL, NULL) &&
              DRIVER_OK(error, cuLinkComplete, link, &linked, &size) && linked &&
              copy_of(linked, size, cubin, error);

    if (link)
        DRIVER(cuLinkDestroy, link);
    return ok || FAIL_AT(error, "its module has only PTX, which the driver did not compile");
}

/* 0 where it cannot run. Machine code comes before PTX, then the newest, then sm_90a's kind. */
static unsigned rank(const struct rtfit_gpu_image *image, unsigned sm)
{
    bool is_specific = text_ends_with(image->arch, "a");
    unsigned newness = 2 * image->sm + is_specific;

    if (image->sm > sm || (is_specific && image->sm != sm))
        return 0;
    if (image->kind == RTFIT_GPU_IMAGE_CUBIN)
        return image->sm / 10 == sm / 10 ? 2 * (sm + 1) + newness : 0;
    return image->kind == RTFIT_GPU_IMAGE_PTX ? newness : 0;
}

static bool extract(const struct rtfit_gpu_binary *binary, unsigned sm, struct file_contents *cubin,
                    struct rtfit_error *error)
{
    const struct rtfit_gpu_image *best = NULL;
    void *bytes;
    size_t size;

    for (size_t i = 0; i < rtfit_gpu_binary_image_count(binary); i++) {
        const struct rtfit_gpu_image *image = rtfit_gpu_binary_image_at(binary, i);

        if (rank(image, sm) > (best ? rank(best, sm) : 0))
            best = image;
    }
    if (!best)
        return FAIL(error, "its module has neither machine code nor PTX for sm_%u", sm);
    if (!rtfit_gpu_binary_read_image(binary, best->index, &bytes, &size, error))
        return false;
    if (best->kind == RTFIT_GPU_IMAGE_CUBIN) {
        *cubin = (struct file_contents){bytes, size};
        return true;
    }
    bool ok = compile(bytes, cubin, error);

    free(bytes);
    return ok;
}

bool image_machine_code(const void *image, size_t image_bytes, unsigned sm,
                        struct file_contents *cubin, struct rtfit_error *error)
{
    struct rtfit_gpu_binary *binary;

    if (is_cubin(image))
        return copy_of(image, image_bytes, cubin, error);
    if (!is_fatbin(image))
        return compile(image, cubin, error);
    if (!rtfit_gpu_binary_open_memory(image, image_bytes, &binary, error))
        return false;
    bool ok = extract(binary, sm, cubin, error);

    rtfit_gpu_binary_close(binary);
    return ok;
}
