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
#include "base/units.h"

#define CHUNK_BYTES 65536

static bool read_all(int fd, const char *path, size_t limit_bytes, struct file_contents *contents,
                     struct rtfit_error *error)
{
    size_t capacity = 0;

    for (;;) {
        size_t wanted = contents->size + CHUNK_BYTES + 1;

        if (wanted > capacity && !array_grow(&contents->bytes, &capacity, wanted, 1, error))
            return false;
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, contents->bytes + contents->size, CHUNK_BYTES));

        if (got < 0)
            return FAIL_ERRNO(error, "cannot read %s", path);
        if (got == 0)
            break;
        contents->size += (size_t)got;
        if (contents->size > limit_bytes)
            return FAIL(error, "%s is larger than the limit of %s for such a file", path,
                        format_bytes(limit_bytes).text);
    }
    contents->bytes[contents->size] = '\0';
    return true;
}

bool file_read(const char *path, size_t limit_bytes, struct file_contents *contents,
               struct rtfit_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    *contents = (struct file_contents){0};
    if (fd < 0)
        return FAIL_ERRNO(error, "cannot open %s", path);
    bool ok = read_all(fd, path, limit_bytes, contents, error);

    close(fd);
    if (!ok) {
        free(contents->bytes);
        *contents = (struct file_contents){0};
    }
    return ok;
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
