/* A file or a buffer, read by offset. A file is never mapped whole, so that it costs no memory. */
#ifndef GPU_BINARY_INPUT_H
#define GPU_BINARY_INPUT_H

#include <libelf.h>
#include <stdint.h>

#include "base/error.h"

struct input {
    /* -1 where the bytes are in memory. */
    int fd;
    const uint8_t *bytes;
    uint64_t size;
};

bool input_open(const char *path, struct input *input, struct rtfit_error *error);
void input_close(struct input *input);

bool input_read(const struct input *input, uint64_t offset, void *to, size_t bytes,
                struct rtfit_error *error);

/* Bytes that are held in memory: a mapping, where `mapped_bytes` is not 0, or else the heap's. */
struct held_bytes {
    const uint8_t *bytes;
    void *base;
    size_t mapped_bytes;
};

/* Maps part of a file, which is several times faster than a read. False where it cannot. */
bool input_map(const struct input *input, uint64_t offset, size_t bytes, struct held_bytes *held);
void held_bytes_release(struct held_bytes *held);

/* libelf's view of the whole input, to be ended with elf_end, or NULL. */
Elf *input_begin_elf(const struct input *input);

#endif
