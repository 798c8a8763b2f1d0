/*
 * The GPU code in a file: an executable, a shared library, an object, an archive, a fatbin, a
 * cubin, or any other file with fatbins or cubins inside it.
 *
 * Opening reads headers only. An image is read and decompressed when it is asked for, so memory
 * follows the images that are open and not the file.
 */
#ifndef RTFIT_GPU_BINARY_H
#define RTFIT_GPU_BINARY_H

#include <rtfit/cubin.h>

#ifdef __cplusplus
extern "C" {
#endif

enum rtfit_gpu_image_kind {
    RTFIT_GPU_IMAGE_OTHER,
    RTFIT_GPU_IMAGE_CUBIN,
    RTFIT_GPU_IMAGE_PTX,
    /* The input of link-time optimisation. */
    RTFIT_GPU_IMAGE_LTO,
};

enum rtfit_gpu_compression {
    RTFIT_GPU_COMPRESSION_NONE,
    RTFIT_GPU_COMPRESSION_LZ4,
    RTFIT_GPU_COMPRESSION_ZSTD,
    RTFIT_GPU_COMPRESSION_OTHER,
};

struct rtfit_gpu_binary;

/* The code for one architecture. It lives as long as its binary, and may gain members. */
struct rtfit_gpu_image {
    size_t index;
    enum rtfit_gpu_image_kind kind;
    /* 90 and "sm_90a". */
    unsigned sm;
    const char *arch;
    /* Images with the same number are forms of the same code, from which the driver picks one. */
    size_t module;
    /* The archive's member, the ELF section and the source file, each NULL where there is none. */
    const char *member;
    const char *section;
    const char *source;
    /* Where it is in the file, and its size there and once decompressed. */
    uint64_t file_offset;
    uint64_t stored_bytes;
    uint64_t bytes;
    enum rtfit_gpu_compression compression;
};

/* Both fail where there is no GPU code. The bytes must outlive the binary. */
RTFIT_API bool rtfit_gpu_binary_open(const char *path, struct rtfit_gpu_binary **binary,
                                     struct rtfit_error *error);
RTFIT_API bool rtfit_gpu_binary_open_memory(const void *bytes, size_t size,
                                            struct rtfit_gpu_binary **binary,
                                            struct rtfit_error *error);
/* Accepts NULL. */
RTFIT_API void rtfit_gpu_binary_close(struct rtfit_gpu_binary *binary);

/* Images are in the order of the file. NULL past the last. */
RTFIT_API size_t rtfit_gpu_binary_image_count(const struct rtfit_gpu_binary *binary);
RTFIT_API const struct rtfit_gpu_image *
rtfit_gpu_binary_image_at(const struct rtfit_gpu_binary *binary, size_t index);

/* A cubin's or PTX's decompressed bytes, followed by a NUL that `size` does not count. Free them.
 */
RTFIT_API bool rtfit_gpu_binary_read_image(const struct rtfit_gpu_binary *binary, size_t index,
                                           void **bytes, size_t *size, struct rtfit_error *error);

/* The cubin may outlive the binary. It may map the file, which must not shrink meanwhile. */
RTFIT_API bool rtfit_gpu_binary_open_cubin(const struct rtfit_gpu_binary *binary, size_t index,
                                           struct rtfit_cubin **cubin, struct rtfit_error *error);

#ifdef __cplusplus
}
#endif

#endif
