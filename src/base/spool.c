#include "base/spool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)1 << 20)

static size_t chunk_bytes(const struct spool *spool)
{
    return BUFFER_BYTES / spool->record_bytes * spool->record_bytes;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

static FILE *open_nameless(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/rtfit-XXXXXX", temporary_folder());
    int fd = mkstemp(path);

    if (fd < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(fd, "w+");

    if (!file)
        close(fd);
    return file;
}

static bool write_out(struct spool *spool, struct rtfit_error *error)
{
    if (!spool->file)
        spool->file = open_nameless();
    if (!spool->file || fwrite(spool->buffer, spool->buffered_bytes, 1, spool->file) != 1 ||
        fflush(spool->file) != 0)
        return FAIL_ERRNO(error, "cannot write a temporary file in %s (TMPDIR names the folder)",
                          temporary_folder());
    spool->buffered_bytes = 0;
    return true;
}

bool spool_append(struct spool *spool, const void *record, struct rtfit_error *error)
{
    if (!spool->buffer)
        spool->buffer = malloc(BUFFER_BYTES);
    if (!spool->buffer)
        return FAIL_NO_MEMORY(error);
    if (spool->buffered_bytes + spool->record_bytes > BUFFER_BYTES && !write_out(spool, error))
        return false;
    memcpy(spool->buffer + spool->buffered_bytes, record, spool->record_bytes);
    spool->buffered_bytes += spool->record_bytes;
    spool->count++;
    return true;
}

static bool visit_chunk(const struct spool *spool, const char *chunk, size_t size,
                        spool_visitor *visit, void *context, struct rtfit_error *error)
{
    for (size_t at = 0; at < size; at += spool->record_bytes) {
        if (!visit(chunk + at, context, error))
            return false;
    }
    return true;
}

static bool visit_file(const struct spool *spool, spool_visitor *visit, void *context,
                       struct rtfit_error *error)
{
    uint64_t file_bytes = spool->count * spool->record_bytes - spool->buffered_bytes;
    size_t size = chunk_bytes(spool);
    char *chunk = malloc(size);
    bool ok = chunk || FAIL_NO_MEMORY(error);

    for (uint64_t at = 0; ok && at < file_bytes; at += size) {
        if (pread(fileno(spool->file), chunk, size, (off_t)at) == (ssize_t)size)
            ok = visit_chunk(spool, chunk, size, visit, context, error);
        else
            ok = FAIL_ERRNO(error, "cannot read back a temporary file in %s", temporary_folder());
    }
    free(chunk);
    return ok;
}

bool spool_each(const struct spool *spool, spool_visitor *visit, void *context,
                struct rtfit_error *error)
{
    return (!spool->file || visit_file(spool, visit, context, error)) &&
           visit_chunk(spool, spool->buffer, spool->buffered_bytes, visit, context, error);
}

void spool_release(struct spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    free(spool->buffer);
    *spool = (struct spool){.record_bytes = spool->record_bytes};
}
