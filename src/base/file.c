#include "base/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "base/units.h"

#define CHUNK_BYTES 65536

struct reading {
    int fd;
    const char *path;
    size_t limit_bytes;
    size_t capacity;
    bool ended;
};

static bool fail_too_large(const struct reading *reading, struct rtfit_error *error)
{
    return FAIL(error, "%s is larger than the limit of %s for such a file", reading->path,
                format_bytes(reading->limit_bytes).text);
}

static bool read_until(struct reading *reading, size_t size, struct file_contents *contents,
                       struct rtfit_error *error)
{
    while (!reading->ended && contents->size < size) {
        size_t chunk = min_u64(size - contents->size, CHUNK_BYTES);
        size_t wanted = contents->size + chunk + 1;

        if (wanted > reading->capacity &&
            !array_grow(&contents->bytes, &reading->capacity, wanted, 1, error))
            return FAIL_AT(error, "cannot read %s", reading->path);
        ssize_t got =
            TEMP_FAILURE_RETRY(read(reading->fd, contents->bytes + contents->size, chunk));

        if (got < 0)
            return FAIL_ERRNO(error, "cannot read %s", reading->path);
        reading->ended = got == 0;
        contents->size += (size_t)got;
        contents->bytes[contents->size] = '\0';
        if (contents->size > reading->limit_bytes)
            return fail_too_large(reading, error);
    }
    return true;
}

/* A file with no blocks may be the kernel's, whose size says nothing. */
static bool check_size(const struct reading *reading, struct rtfit_error *error)
{
    struct stat status;

    return fstat(reading->fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_blocks == 0 ||
           (uint64_t)status.st_size <= reading->limit_bytes || fail_too_large(reading, error);
}

bool file_read_checked(const char *path, size_t limit_bytes, file_head_check *check, void *context,
                       struct file_contents *contents, struct rtfit_error *error)
{
    struct reading reading = {open(path, O_RDONLY | O_CLOEXEC), path, limit_bytes};

    *contents = (struct file_contents){0};
    if (reading.fd < 0)
        return FAIL_ERRNO(error, "cannot open %s", path);
    bool ok = check_size(&reading, error) &&
              read_until(&reading, FILE_HEAD_BYTES, contents, error) &&
              (!check || check(contents, context, error)) &&
              read_until(&reading, SIZE_MAX, contents, error);

    close(reading.fd);
    if (!ok) {
        free(contents->bytes);
        *contents = (struct file_contents){0};
    }
    return ok;
}

bool file_read(const char *path, size_t limit_bytes, struct file_contents *contents,
               struct rtfit_error *error)
{
    return file_read_checked(path, limit_bytes, NULL, NULL, contents, error);
}

static bool write_file(const char *path, const char *mode, const void *bytes, size_t size)
{
    FILE *file = fopen(path, mode);

    if (!file)
        return false;
    bool written = fwrite(bytes, 1, size, file) == size && fflush(file) == 0 &&
                   (fsync(fileno(file)) == 0 || errno == EINVAL);
    int cause = errno;

    if (fclose(file) != 0)
        return false;
    errno = cause;
    return written;
}

bool file_replace(const char *path, const void *bytes, size_t size, struct rtfit_error *error)
{
    char temporary[PATH_MAX + 32];
    struct stat status;

    /* Renaming over a device, a pipe or a link would replace the node, not what it leads to. */
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_file(path, "we", bytes, size) || FAIL_ERRNO(error, "cannot write %s", path);

    snprintf(temporary, sizeof(temporary), "%s.%d.tmp", path, getpid());
    if (write_file(temporary, "wxe", bytes, size) && rename(temporary, path) == 0)
        return true;
    error_set(error, errno, "cannot write %s", path);
    unlink(temporary);
    return false;
}

bool file_read_line(char *line, size_t line_size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof(path), path_format, arguments);
    va_end(arguments);

    int fd = open(path, O_RDONLY | O_CLOEXEC);

    line[0] = '\0';
    if (fd < 0)
        return false;
    ssize_t got = read(fd, line, line_size - 1);

    close(fd);
    if (got <= 0)
        return false;
    line[got] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return true;
}

bool file_is_same(const char *one, const char *other)
{
    struct stat a;
    struct stat b;

    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
