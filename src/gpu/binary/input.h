/* A file or a buffer, read by offset. A file is not mapped, so that it costs no memory. */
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

/* libelf's view of the whole input, to be ended with elf_end, or NULL. */
Elf *input_begin_elf(const struct input *input);

#endif
