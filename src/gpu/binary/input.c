#include "gpu/binary/input.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/binary/bytes.h"

static bool measure(struct input *input, struct rtfit_error *error)
{
    struct stat status;

    if (fstat(input->fd, &status) != 0)
        return FAIL_ERRNO(error, "cannot examine it");
    if (S_ISDIR(status.st_mode))
        return FAIL(error, "it is a folder; name a file in it");
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "it is a pipe or a device; copy it to a file first");
    input->size = (uint64_t)status.st_size;
    return true;
}

bool input_open(const char *path, struct input *input, struct rtfit_error *error)
{
    /* Without O_NONBLOCK, a FIFO would wait for a writer before it could be refused. */
    *input = (struct input){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (input->fd < 0)
        return FAIL_ERRNO(error, "cannot open it");
    if (measure(input, error))
        return true;
    input_close(input);
    return false;
}

void input_close(struct input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
}

static bool read_file(int fd, uint64_t offset, uint8_t *to, size_t bytes, struct rtfit_error *error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(fd, to + done, bytes - done, (off_t)(offset + done));

        if (got == 0)
            return FAIL(error, "the file shrank while it was being read");
        if (got < 0 && errno != EINTR)
            return FAIL_ERRNO(error, "cannot read it");
        if (got > 0)
            done += (size_t)got;
    }
    return true;
}

bool input_read(const struct input *input, uint64_t offset, void *to, size_t bytes,
                struct rtfit_error *error)
{
    if (!range_fits(offset, bytes, input->size))
        return FAIL(error, "truncated: %zu bytes are wanted at offset %" PRIu64 " of %" PRIu64,
                    bytes, offset, input->size);
    if (input->fd >= 0)
        return read_file(input->fd, offset, to, bytes, error);
    memcpy(to, input->bytes + offset, bytes);
    return true;
}

bool input_map(const struct input *input, uint64_t offset, size_t bytes, struct held_bytes *held)
{
    uint64_t lead_bytes = offset % (uint64_t)sysconf(_SC_PAGESIZE);
    struct stat status;

    /* Touching a mapping past the end of a file that has shrunk would raise SIGBUS. */
    if (input->fd < 0 || fstat(input->fd, &status) != 0 ||
        !range_fits(offset, bytes, (uint64_t)status.st_size))
        return false;
    uint8_t *base = mmap(NULL, lead_bytes + bytes, PROT_READ, MAP_PRIVATE, input->fd,
                         (off_t)(offset - lead_bytes));

    if (base == MAP_FAILED)
        return false;
    *held = (struct held_bytes){base + lead_bytes, base, lead_bytes + bytes};
    return true;
}

void held_bytes_release(struct held_bytes *held)
{
    if (held->mapped_bytes > 0)
        munmap(held->base, held->mapped_bytes);
    else
        free(held->base);
    *held = (struct held_bytes){0};
}

Elf *input_begin_elf(const struct input *input)
{
    elf_version(EV_CURRENT);
    if (input->fd >= 0)
        return elf_begin(input->fd, ELF_C_READ, NULL);
    /* libelf writes to an image only when it is asked to change it. */
    return elf_memory((char *)input->bytes, input->size);
}
