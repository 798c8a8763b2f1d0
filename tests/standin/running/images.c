/* Finds or makes the cubin for this device in whatever a program loads, and the linker's calls. */
#include <elf.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rtfit/gpu_binary.h>

#include "base/file.h"
#include "running.h"

#define FATBIN_MAGIC 0xba55ed50U
/* What nvcc puts in a program: the magic number, a version, and a pointer to the fatbin. */
#define WRAPPER_MAGIC 0x466243b1U
#define FILE_LIMIT_BYTES ((size_t)1 << 30)

struct cuda_link {
    struct image cubin;
};

static bool run_ptxas(char *input, char *output)
{
    char *ptxas = getenv("STANDIN_CUDA_PTXAS");
    char arch[32];
    char *arguments[] = {ptxas ? ptxas : "ptxas", arch, input, "-o", output, NULL};
    pid_t child;
    int status;

    snprintf(arch, sizeof(arch), "-arch=sm_%u", (unsigned)settings.sm);
    return posix_spawnp(&child, arguments[0], NULL, NULL, arguments, (char *[]){NULL}) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static CUresult assemble(const struct image *ptx, struct image *cubin)
{
    char folder[] = "/tmp/standin-XXXXXX", input[64], output[64];
    struct file_contents contents = {0};
    struct rtfit_error error = {0, "ptxas failed or is missing: see STANDIN_CUDA_PTXAS"};

    if (!mkdtemp(folder))
        return refuse(CUDA_ERROR_INVALID_PTX, "cannot make a folder in /tmp");
    snprintf(input, sizeof(input), "%s/in.ptx", folder);
    snprintf(output, sizeof(output), "%s/out.cubin", folder);
    bool made = file_replace(input, ptx->bytes, strnlen(ptx->bytes, ptx->size), &error) &&
                run_ptxas(input, output) && file_read(output, FILE_LIMIT_BYTES, &contents, &error);

    unlink(input);
    unlink(output);
    rmdir(folder);
    *cubin = (struct image){contents.bytes, contents.size};
    return made ? CUDA_SUCCESS : refuse(CUDA_ERROR_INVALID_PTX, "%s", error.message);
}

/* Newer is better, and any cubin of this family is better than PTX. 0 cannot run. */
static unsigned fitness(const struct rtfit_gpu_image *image)
{
    if (image->sm > settings.sm)
        return 0;
    if (image->kind == RTFIT_GPU_IMAGE_CUBIN)
        return image->sm / 10 == settings.sm / 10 ? 1000 + image->sm : 0;
    return image->kind == RTFIT_GPU_IMAGE_PTX ? image->sm : 0;
}

static CUresult choose(const struct rtfit_gpu_binary *binary, struct image *cubin)
{
    const struct rtfit_gpu_image *best = rtfit_gpu_binary_image_at(binary, 0), *image;
    struct rtfit_error error;

    for (size_t i = 1; (image = rtfit_gpu_binary_image_at(binary, i)); i++)
        best = fitness(image) > fitness(best) ? image : best;
    if (fitness(best) == 0)
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (!rtfit_gpu_binary_read_image(binary, best->index, &cubin->bytes, &cubin->size, &error))
        return refuse(CUDA_ERROR_INVALID_IMAGE, "%s", error.message);
    if (best->kind == RTFIT_GPU_IMAGE_CUBIN)
        return CUDA_SUCCESS;
    struct image ptx = *cubin;
    CUresult result = assemble(&ptx, cubin);

    free(ptx.bytes);
    return result;
}

static CUresult from_bytes(const void *bytes, size_t size, struct image *cubin)
{
    struct rtfit_gpu_binary *binary;
    struct rtfit_error error;

    if (!rtfit_gpu_binary_open_memory(bytes, size, &binary, &error))
        return refuse(CUDA_ERROR_INVALID_IMAGE, "%s", error.message);
    CUresult result = choose(binary, cubin);

    rtfit_gpu_binary_close(binary);
    return result;
}

/* Section and program headers come last, in either order. */
static size_t elf_bytes(const void *source)
{
    Elf64_Ehdr header;

    memcpy(&header, source, sizeof(header));
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;

    return sections > segments ? sections : segments;
}

CUresult image_for_device(const void *source, struct image *cubin)
{
    struct {
        uint32_t magic;
        uint16_t version;
        uint16_t header_bytes;
        uint64_t rest;
    } start;

    if (!source)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(&start, source, sizeof(start));
    if (start.magic == WRAPPER_MAGIC)
        return image_for_device((const void *)(uintptr_t)start.rest, cubin);
    if (start.magic == FATBIN_MAGIC)
        return from_bytes(source, start.header_bytes + start.rest, cubin);
    return from_bytes(source, memcmp(source, ELFMAG, SELFMAG) ? strlen(source) : elf_bytes(source),
                      cubin);
}

CUresult image_from_file(const char *path, struct image *cubin)
{
    struct file_contents contents;
    struct rtfit_error error;

    if (!file_read(path, FILE_LIMIT_BYTES, &contents, &error))
        return CUDA_ERROR_FILE_NOT_FOUND;
    CUresult result = from_bytes(contents.bytes, contents.size, cubin);

    free(contents.bytes);
    return result;
}

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *link)
{
    if (count && (!options || !values))
        return CUDA_ERROR_INVALID_VALUE;
    *link = must_allocate(sizeof(**link));
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t bytes,
                          const char *name, unsigned count, CUjit_option *options, void **values)
{
    (void)name;
    if (type > CU_JIT_INPUT_FATBINARY || (count && (!options || !values)))
        return CUDA_ERROR_INVALID_VALUE;
    if (link->cubin.bytes)
        return refuse(CUDA_ERROR_NOT_SUPPORTED, "it links only one input");
    if (type == CU_JIT_INPUT_PTX)
        return assemble(&(struct image){data, bytes}, &link->cubin);
    return from_bytes(data, bytes, &link->cubin);
}

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *bytes)
{
    *cubin = link->cubin.bytes;
    if (bytes)
        *bytes = link->cubin.size;
    return *cubin ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLinkDestroy(CUlinkState link)
{
    free(link->cubin.bytes);
    free(link);
    return CUDA_SUCCESS;
}
