#include "base/tape.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)1 << 20)

static size_t chunk_bytes(const struct tape *tape)
{
    return BUFFER_BYTES / tape->record_bytes * tape->record_bytes;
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

static bool write_out(struct tape *tape, struct rtfit_error *error)
{
    if (!tape->file)
        tape->file = open_nameless();
    if (!tape->file || fwrite(tape->buffer, tape->buffered_bytes, 1, tape->file) != 1 ||
        fflush(tape->file) != 0)
        return FAIL_ERRNO(error, "cannot write a temporary file in %s (TMPDIR names the folder)",
                          temporary_folder());
    tape->buffered_bytes = 0;
    return true;
}

bool tape_append(struct tape *tape, const void *record, struct rtfit_error *error)
{
    if (!tape->buffer)
        tape->buffer = malloc(BUFFER_BYTES);
    if (!tape->buffer)
        return FAIL_NO_MEMORY(error);
    if (tape->buffered_bytes + tape->record_bytes > BUFFER_BYTES && !write_out(tape, error))
        return false;
    memcpy(tape->buffer + tape->buffered_bytes, record, tape->record_bytes);
    tape->buffered_bytes += tape->record_bytes;
    tape->count++;
    return true;
}

static bool visit_chunk(const struct tape *tape, const char *chunk, size_t size,
                        tape_visitor *visit, void *context, struct rtfit_error *error)
{
    for (size_t at = 0; at < size; at += tape->record_bytes) {
        if (!visit(chunk + at, context, error))
            return false;
    }
    return true;
}

static bool visit_file(const struct tape *tape, tape_visitor *visit, void *context,
                       struct rtfit_error *error)
{
    uint64_t file_bytes = tape->count * tape->record_bytes - tape->buffered_bytes;
    size_t size = chunk_bytes(tape);
    char *chunk = malloc(size);
    bool ok = chunk || FAIL_NO_MEMORY(error);

    for (uint64_t at = 0; ok && at < file_bytes; at += size) {
        if (pread(fileno(tape->file), chunk, size, (off_t)at) == (ssize_t)size)
            ok = visit_chunk(tape, chunk, size, visit, context, error);
        else
            ok = FAIL_ERRNO(error, "cannot read back a temporary file in %s", temporary_folder());
    }
    free(chunk);
    return ok;
}

bool tape_each(const struct tape *tape, tape_visitor *visit, void *context,
               struct rtfit_error *error)
{
    return (!tape->file || visit_file(tape, visit, context, error)) &&
           visit_chunk(tape, tape->buffer, tape->buffered_bytes, visit, context, error);
}

void tape_release(struct tape *tape)
{
    if (tape->file)
        fclose(tape->file);
    free(tape->buffer);
    *tape = (struct tape){.record_bytes = tape->record_bytes};
}
