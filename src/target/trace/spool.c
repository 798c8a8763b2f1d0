#include "target/trace/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool spool_failed(const struct spool *spool, struct rtfit_error *error)
{
    error_set(error, errno, "cannot keep the allocation trace in %s", spool->folder);
    error_append(error, "; set TMPDIR to a folder with room");
    return false;
}

bool spool_open(struct spool *spool, struct rtfit_error *error)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];

    spool->folder = folder && folder[0] ? folder : "/tmp";
    snprintf(path, sizeof(path), "%s/rtfit-trace-XXXXXX", spool->folder);
    int fd = mkostemp(path, O_CLOEXEC);

    if (fd < 0)
        return spool_failed(spool, error);
    unlink(path);
    spool->file = fdopen(fd, "w+");
    if (spool->file)
        return true;
    close(fd);
    return FAIL_NO_MEMORY(error);
}

void spool_close(struct spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    spool->file = NULL;
}

void spool_add_records(struct spool *spool, const struct trace_record *records, size_t count)
{
    if (!ferror_unlocked(spool->file) &&
        fwrite_unlocked(records, sizeof(*records), count, spool->file) != count)
        spool->write_errno = errno;
}

void spool_add(struct spool *spool, struct trace_record record, const void *payload, size_t bytes)
{
    record.payload_bytes = (uint16_t)bytes;
    spool_add_records(spool, &record, 1);
    for (size_t at = 0; at < bytes; at += TRACE_PART_BYTES) {
        struct trace_record part = trace_part(payload, bytes, at);

        spool_add_records(spool, &part, 1);
    }
}

static bool read_message(FILE *file, struct trace_message *message)
{
    struct trace_record part;

    if (fread_unlocked(&message->record, sizeof(message->record), 1, file) != 1)
        return false;
    size_t bytes = min_u64(message->record.payload_bytes, TRACE_PAYLOAD_LIMIT);

    for (size_t at = 0; at < bytes; at += TRACE_PART_BYTES) {
        if (fread_unlocked(&part, sizeof(part), 1, file) != 1)
            return false;
        memcpy(message->payload + at, (const char *)&part + 1, TRACE_PART_BYTES);
    }
    message->payload[bytes] = '\0';
    return true;
}

bool spool_each(struct spool *spool, message_visitor *visit, void *context,
                struct rtfit_error *error)
{
    struct trace_message message = {0};

    errno = spool->write_errno;
    if (errno != 0 || fseek(spool->file, 0, SEEK_SET) != 0)
        return spool_failed(spool, error);
    while (read_message(spool->file, &message)) {
        if (!visit(&message, context, error))
            return false;
    }
    return !ferror(spool->file) || spool_failed(spool, error);
}
